// What the names in one file mean: its symbols, and where each is mentioned. It is built from the
// tree that error recovery leaves, so it works on a file that is still being typed.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <memory_resource>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "syntax/ast.h"

namespace ember::analysis {

class Document;

enum class SymbolKind : std::uint8_t {
  global,
  local,
  parameter,
  field,
  label,
  // The rest are values that the source gives no name.
  module,   // What `require` gives for `name`.
  result,   // What a call of `owner` gives.
  literal,  // A constructor, or a returned string, that is not stored anywhere.
};

// A field is known by its path, so every `Stack.push` is one symbol. The path sees through a local
// that is never assigned to, and through `self`. tracer.h follows it further, and across files.
struct Symbol {
  SymbolKind kind = SymbolKind::global;
  bool defined = false;
  // Its value went where it cannot be followed, or was given a computed key or a metatable. So it
  // may have fields that no source names.
  bool is_open = false;
  bool is_set_through_table = false;  // Of a global: as in `_G.name = 1`.
  bool tells_version = false;         // Its value depends on which Lua this is.
  std::string_view name{};
  const Document* document = nullptr;
  const Symbol* owner = nullptr;            // Of a field or result; null if it has no name.
  const ast::Variable* variable = nullptr;  // Of a local or parameter.
  const Symbol* outer_local = nullptr;      // Of those too: the next one that is visible.
  const Symbol* first_field = nullptr;
  const Symbol* next_field = nullptr;  // Of the same owner.
  const Symbol* metatable = nullptr;
  Symbol* result = nullptr;  // Of calling it.

  // Of its first definition:
  Span span{};                              // The name.
  Span extent{};                            // The whole statement or table item.
  const ast::Function* function = nullptr;  // The one that it is in.
  // Of the first value other than `nil` that it is given. Each may be null.
  const ast::Expression* value = nullptr;
  Symbol* alias = nullptr;           // The symbol that the value names.
  const Symbol* returned = nullptr;  // What the value, a function, first returns.
};

enum class Access : std::uint8_t {
  read,
  test,    // A read that only asks whether there is a value.
  mutate,  // A read on the way to a field that is written.
  write,
};

struct Mention {
  Span span;
  const Symbol* symbol;
  const Symbol* innermost_local;  // The first of those that are visible here. May be null.
  Access access = Access::read;
  // It is reached through `_G`, or under an `_ENV` of the file's own, so any name is in order.
  bool is_explicit = false;
  bool depends_on_version = false;  // It runs only after a test of which Lua this is.
  bool is_in_main_chunk = false;
  bool is_method_call = false;
};

// It points into the tree, which must outlive it.
struct Symbols {
  using FieldKey = std::pair<const Symbol*, std::string_view>;
  struct FieldHash {
    std::size_t operator()(const FieldKey& key) const {
      return std::hash<const Symbol*>()(key.first) ^ std::hash<std::string_view>()(key.second);
    }
  };

  std::unique_ptr<std::pmr::memory_resource> memory =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
  std::pmr::deque<Symbol> all{memory.get()};
  std::pmr::unordered_map<std::string_view, Symbol*> globals{memory.get()};
  std::pmr::unordered_map<std::string_view, Symbol*> modules{memory.get()};
  std::pmr::unordered_map<FieldKey, Symbol*, FieldHash> fields{memory.get()};
  std::vector<Mention> mentions;     // In source order.
  const Symbol* exported = nullptr;  // What the file returns, if that is always one thing.
};

Symbols find_symbols(const ast::Chunk& chunk, const Document& document);

// The global that the symbol is, or is reached from by a few fields. Otherwise null.
const Symbol* global_root_of(const Symbol& symbol);

// Null unless the symbol's value is written as a function.
inline const ast::Function* function_of(const Symbol& symbol) {
  return symbol.value != nullptr ? symbol.value->try_as<ast::Function>() : nullptr;
}

inline bool takes_self(const ast::Function& function) {
  return !function.parameters.empty() && function.parameters.front().name == "self";
}

}  // namespace ember::analysis

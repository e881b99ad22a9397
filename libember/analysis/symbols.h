// What the names in one file mean: its symbols, and where each is mentioned. It is built from the
// tree that error recovery leaves, so it works on a file that is still being typed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "syntax/ast.h"

namespace ember::analysis {

enum class SymbolKind : std::uint8_t { global, local, parameter, field, label };

// A field is known by its path, so every `Stack.push` is one symbol. In a method, `self` stands for
// the table that the method is defined in.
struct Symbol {
  SymbolKind kind = SymbolKind::global;
  std::string_view name;
  const Symbol* owner = nullptr;            // Of a field; null if it has no name.
  const ast::Variable* variable = nullptr;  // Of a local or parameter.
  bool defined = false;                     // If so, the rest tells of its first definition.
  Span span{};                              // Of the name.
  Span extent{};                            // Of the whole statement or table item.
  const ast::Expression* value = nullptr;   // May be null.
  const ast::Function* function = nullptr;  // The one that it is defined in.
};

struct Mention {
  Span span;
  const Symbol* symbol;
};

struct GlobalRead {
  const ast::Name* name;
  const Symbol* symbol;
  std::int32_t innermost_local;  // An index into `Symbols::locals`, or -1.
};

// Following `outer` from any one gives all the locals that were visible there.
struct VisibleLocal {
  std::string_view name;
  std::int32_t outer;
};

// It points into the tree, which must outlive it.
struct Symbols {
  std::deque<Symbol> all;
  std::map<std::string_view, Symbol*> globals;
  std::vector<Mention> mentions;         // In source order.
  std::vector<GlobalRead> global_reads;  // Only of the standard environment.
  std::vector<VisibleLocal> locals;
};

Symbols find_symbols(const ast::Chunk& chunk);

}  // namespace ember::analysis

// One file, parsed and indexed, and the questions that `ember check` and `ember lsp` ask about it.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/symbols.h"
#include "support/diagnostic.h"
#include "syntax/parser.h"

namespace ember::analysis {

using Names = std::set<std::string, std::less<>>;

// The globals that every script starts with.
Names standard_globals();

// A function, or a definition at the top of the file. Functions hold the ones defined inside them.
struct OutlineEntry {
  const Symbol* symbol;
  std::string name;
  std::vector<OutlineEntry> children{};
};

class Document {
public:
  explicit Document(const SourcePointer& source);

  std::string_view text() const { return *parsed_.chunk.source->text; }

  // In check.cpp.
  void add_defined_globals(Names& names) const;
  // Whether `check` is sure to find nothing.
  bool is_clean(const Names& known) const;
  // Syntax errors, and reads of globals that are neither `known` nor defined here; in source order.
  std::vector<Diagnostic> check(const Names& known) const;

  // In navigation.cpp.
  // The name at, or ending at, this offset. Null if there is none.
  const Mention* mention_at(std::uint32_t offset) const;
  // More than one where a field belongs to a table that has no name: then any of its name may be
  // it.
  std::vector<const Symbol*> definitions_of(const Symbol& symbol) const;
  // Its declaration in one line, and the comment above it.
  std::string describe(const Symbol& symbol, const Names& known) const;
  std::vector<OutlineEntry> outline() const;

private:
  static bool is_undefined(const GlobalRead& read, const Names& known);
  Names skipped_names() const;
  Diagnostic undefined_global(const GlobalRead& read, const Names& known) const;

  RecoveredChunk parsed_;
  Symbols symbols_;
};

}  // namespace ember::analysis

// Follows a value back to where it was made: through variables, fields, calls and `require`. Two
// symbols with one origin hold the same table, so their fields are the same fields.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/workspace.h"

namespace ember::analysis {

// It remembers its answers, so it must not outlive a change to the workspace.
class Tracer {
public:
  using SymbolList = std::vector<const Symbol*>;

  explicit Tracer(const Workspace& workspace) : workspace_(workspace) {}

  const Workspace& workspace() const { return workspace_; }

  // The symbol itself, if its value can be followed no further.
  const Symbol& origin_of(const Symbol& symbol);
  // The origin, and then each table that it inherits from through `__index`.
  SymbolList ancestry_of(const Symbol& symbol);
  // The symbols in any file that have this origin, and that have fields or are open. The first call
  // reads the whole workspace.
  std::span<const Symbol* const> holders_of(const Symbol& origin);
  // The nearest definition of a field of the symbol's value, in any file. Null if there is none.
  const Symbol* find_field(const Symbol& owner, std::string_view name);
  // What `require` gives. Null if that is unknown.
  const Symbol* export_of(const Symbol& module) const;
  // The first definition: Ember's own, or else a file's. Null if there is none.
  const Symbol* find_global(const Document& from, std::string_view name) const;

private:
  const Symbol* source_of(const Symbol& symbol);
  const Symbol* own_field(const Symbol& origin, std::string_view name) const;
  const Symbol* parent_of(const Symbol& origin);

  const Workspace& workspace_;
  std::unordered_map<const Symbol*, const Symbol*> origins_;
  std::optional<std::unordered_map<const Symbol*, SymbolList>> holders_;
  int depth_ = 0;
};

}  // namespace ember::analysis

// The names that a stripped tree has in place of its own. Only the binding of a local variable or a
// label matters, so each such name is written as a number: `(1)`, `(2)`. Globals and fields are
// keys, and keep their names.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "syntax/ast.h"

namespace ember {

class Aliases {
public:
  Aliases() = default;
  // The names in the body must be resolved. Without `strip`, every name stays as it is.
  Aliases(const ast::Block& body, bool strip);

  // What to write for the node's name.
  std::string_view of(const ast::Node& node, std::string_view name) const {
    return by_name_.empty() ? name : look_up(node, name);
  }

private:
  std::string_view look_up(const ast::Node& node, std::string_view name) const;

  std::unordered_map<std::string_view, std::string> by_name_;
};

// An alias says nothing to a person, so messages leave it out.
bool is_alias(std::string_view name);

}  // namespace ember

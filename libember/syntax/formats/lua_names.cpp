// A replacement keeps the letters of a name, and adds a number.
#include "syntax/formats/lua_names.h"

#include "support/format.h"
#include "syntax/ast_description.h"
#include "syntax/lexer.h"

namespace ember {

void LuaNames::collect(const ast::Node& node) {
  if (const auto* name = node.try_as<ast::Name>()) taken_.insert(name->name);
  if (const auto* variable = node.try_as<ast::Variable>()) taken_.insert(variable->name);
  if (const auto* label = node.try_as<ast::Label>()) taken_.insert(label->name);
  for_each_child(node, [&](const ast::Role&, const ast::Node& child) { collect(child); });
}

std::string_view LuaNames::of(std::string_view name) {
  if (is_name(name)) return name;
  std::string& replacement = replacements_[name];
  if (!replacement.empty()) return replacement;
  std::string letters;
  for (const char& byte : name) {
    if (is_name({&byte, 1})) letters += byte;
  }
  do {
    replacement = formatted("{}_{}", letters.empty() ? "v" : letters, ++last_number_);
  } while (taken_.contains(replacement));
  return replacement;
}

}  // namespace ember

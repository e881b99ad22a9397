// Numbers the names. One name gets one alias throughout, so what shadowed what still does.
#include "syntax/aliases.h"

#include <unordered_set>
#include <vector>

#include "support/characters.h"
#include "support/format.h"
#include "syntax/ast_description.h"

namespace ember {

using namespace ast;

namespace {

struct NameCollector : IgnoringVisitor {
  void name(std::string_view, std::string_view name) {
    // No source can spell such a name, so it gives nothing away, and it may have a meaning.
    if (name.starts_with('(')) {
      taken.insert(name);
    } else if ((current->is<Variable>() || current->is<Label>()) && name != "_ENV") {
      declared.push_back(name);
    }
  }
  void child(const Role&, const Node* node) {
    if (node == nullptr) return;
    current = node;
    describe(*node, *this);
  }
  void children(const Role& role, const NodeList& list) {
    for (std::size_t index = 0; index < list.count; ++index) child(role, list.nodes[index]);
  }

  const Node* current = nullptr;
  std::vector<std::string_view> declared;
  std::unordered_set<std::string_view> taken;
};

}  // namespace

Aliases::Aliases(const Block& body, bool strip) {
  if (!strip) return;
  NameCollector names;
  names.child({}, &body);
  std::size_t number = 0;
  for (const std::string_view name : names.declared) {
    std::string& alias = by_name_[name];
    while (alias.empty() || names.taken.contains(alias)) alias = formatted("({})", ++number);
  }
}

std::string_view Aliases::look_up(const Node& node, std::string_view name) const {
  const bool is_key =
      node.is<Field>() || node.is<MethodCall>() || (node.is<Name>() && node.as<Name>().global);
  const auto found = is_key ? by_name_.end() : by_name_.find(name);
  return found == by_name_.end() ? name : found->second;
}

bool is_alias(std::string_view name) {
  return name.size() > 2 && name[0] == '(' && characters::is_digit(name[1]);
}

}  // namespace ember

// kubectl takes any object that has `items` for a list, whatever its kind, so this does too.
#include "document/kubernetes_lists.h"

#include <optional>
#include <utility>

namespace ember::document {
namespace {

constexpr std::string_view list_suffix = "List";

// A copy, since the tree's nodes move as it grows.
std::optional<Node> member_of_kind(const Tree& tree, const Node& object, std::string_view key,
                                   Kind kind) {
  const Node* member = object.kind == Kind::object ? tree.member(object, key) : nullptr;
  const bool counts = member != nullptr && member->kind == kind &&
                      (kind != Kind::string || member->range.count > 0);
  return counts ? std::optional(*member) : std::nullopt;
}

bool is_only_a_wrapper(const Tree& tree, const Node& list) {
  const std::span<const Node> members = tree.children(list);
  for (std::size_t index = 0; index < members.size(); index += 2) {
    const std::string_view key = tree.text(members[index]);
    if (key != "apiVersion" && key != "kind" && key != "metadata" && key != "items") return false;
  }
  return true;
}

// The items of a PodList are Pods, and need not say so.
Node with_type_of_list(Tree& tree, Node item, const Node& list) {
  const auto is_type_key = [&](const Node& key) {
    return tree.text(key) == "apiVersion" || tree.text(key) == "kind";
  };
  const auto first = static_cast<std::uint32_t>(tree.nodes.size());
  for (const bool is_from_list : {true, false}) {
    const Node::Range range = (is_from_list ? list : item).range;
    for (std::uint32_t index = range.first; index < range.first + range.count; index += 2) {
      const Node key = tree.nodes[index];
      Node value = tree.nodes[index + 1];
      if (is_type_key(key) != is_from_list) continue;
      if (tree.text(key) == "kind" && tree.text(value).ends_with(list_suffix)) {
        value.range.count -= static_cast<std::uint32_t>(list_suffix.size());
      }
      tree.nodes.insert(tree.nodes.end(), {key, value});
    }
  }
  item.range = {first, static_cast<std::uint32_t>(tree.nodes.size()) - first};
  return item;
}

bool add_documents(Tree& tree, const Node& root, std::size_t& room) {
  if (room-- == 0) return false;
  const auto items = member_of_kind(tree, root, "items", Kind::array);
  const auto kind = member_of_kind(tree, root, "kind", Kind::string);
  const bool is_named_list = items && kind && tree.text(*kind).ends_with(list_suffix);
  const bool is_list = is_named_list || (items && kind && tree.member(root, "apiVersion"));
  bool is_wrapper = is_named_list && is_only_a_wrapper(tree, root);
  if (is_wrapper) {
    for (const Node& item : tree.children(*items)) {
      is_wrapper = is_wrapper && (item.kind == Kind::object || item.kind == Kind::null);
    }
  }
  if (!is_wrapper) tree.roots.push_back(root);
  for (std::uint32_t index = 0; is_list && index < items->range.count; ++index) {
    Node item = tree.children(*items)[index];
    if (item.kind != Kind::object) continue;
    const bool has_type = member_of_kind(tree, item, "kind", Kind::string) ||
                          member_of_kind(tree, item, "apiVersion", Kind::string);
    if (!has_type && tree.text(*kind) != list_suffix) item = with_type_of_list(tree, item, root);
    if (!add_documents(tree, item, room)) return false;
  }
  return true;
}

}  // namespace

bool expand_kubernetes_lists(Tree& tree, std::size_t most_roots) {
  for (const Node& root : std::exchange(tree.roots, {})) {
    if (!add_documents(tree, root, most_roots)) return false;
  }
  return true;
}

}  // namespace ember::document

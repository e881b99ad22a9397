// A collection's children wait on a stack until it closes, and then go into the tree side by side.
#include "document/tree_builder.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "support/characters.h"
#include "support/format.h"
#include "support/json_parser.h"
#include "support/limit.h"
#include "support/text.h"

namespace ember::document {

TreeBuilder::TreeBuilder(SourcePointer source, Section section, Format format,
                         std::size_t most_bytes)
    : tree_{std::move(source)},
      section_(section),
      text_(std::string_view(*tree_.source->text).substr(section.begin, section.size())),
      format_(format),
      most_bytes_(most_bytes) {
  // Enough for most documents. Growing would copy the nodes, and spare pages are never touched.
  constexpr std::size_t bytes_per_node = 8;
  tree_.nodes.reserve(std::min(text_.size() / bytes_per_node, most_bytes / sizeof(Node)));
}

Node TreeBuilder::string(std::string_view bytes, std::size_t begin, std::size_t end) {
  Node result = node(begin, end);
  result.kind = Kind::string;
  result.is_decoded = std::less()(bytes.data(), text_.data()) ||
                      std::greater_equal()(bytes.data(), text_.data() + text_.size());
  const std::size_t first =
      result.is_decoded ? tree_.decoded.size() : bytes.data() - tree_.source->text->data();
  if (result.is_decoded) {
    check_room(bytes.size(), result);
    tree_.decoded += bytes;
  }
  result.range = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(bytes.size())};
  return result;
}

void TreeBuilder::open(Kind kind, std::size_t begin) {
  Node collection = node(begin, begin + 1);
  check_depth(1, collection);
  collection.kind = kind;
  collection.range = {static_cast<std::uint32_t>(pending_.size()), 0};
  open_.push_back(collection);
}

Node TreeBuilder::close() {
  Node collection = open_.back();
  const std::span<const Node> children = added();
  check_room(children.size_bytes(), collection);
  if (collection.kind == Kind::object) refuse_repeated_keys(children);
  collection.range = {static_cast<std::uint32_t>(tree_.nodes.size()),
                      static_cast<std::uint32_t>(children.size())};
  tree_.nodes.insert(tree_.nodes.end(), children.begin(), children.end());
  pending_.resize(open_.back().range.first);
  open_.pop_back();
  return collection;
}

Tree TreeBuilder::finish() && {
  assert(open_.empty());
  tree_.roots.assign(pending_.begin(), pending_.end());
  return std::move(tree_);
}

// A policy and the program that acts on its verdict could each take a different value.
void TreeBuilder::refuse_repeated_keys(std::span<const Node> members) const {
  constexpr std::size_t most_compared_in_pairs = 64;
  constexpr std::size_t longest_shown = 100;
  const auto refuse = [&](const Node& key) {
    fail(key, formatted("the key {} is repeated",
                        quoted_string(tree_.text(key).substr(0, longest_shown))));
  };
  if (members.size() > most_compared_in_pairs) {
    std::unordered_set<std::string_view> seen(members.size());
    for (std::size_t index = 0; index < members.size(); index += 2) {
      if (!seen.insert(tree_.text(members[index])).second) refuse(members[index]);
    }
    return;
  }
  for (std::size_t index = 2; index < members.size(); index += 2) {
    const Node& key = members[index];
    for (std::size_t earlier = 0; earlier < index; earlier += 2) {
      const Node& other = members[earlier];
      if (other.range.count == key.range.count && tree_.text(other) == tree_.text(key)) refuse(key);
    }
  }
}

std::uint32_t TreeBuilder::line_of(std::size_t offset) const {
  const auto breaks = std::ranges::count(text_.substr(0, offset), '\n');
  return section_.line + static_cast<std::uint32_t>(breaks);
}

Location TreeBuilder::locate(const Node& node) const {
  // What follows the section's end belongs to the next document.
  const Node shown = offset_of(node) < text_.size()
                         ? node
                         : this->node(text_.find_last_not_of(" \t\r\n") + 1, text_.size());
  const std::uint32_t end = shown.begin + std::max<std::uint32_t>(node.width, 1);
  return {tree_.source, {shown.begin, end, line_of(offset_of(shown))}};
}

void TreeBuilder::fail(const Node& where, std::string_view message, std::string help) const {
  throw DiagnosticError({.kind = DiagnosticKind::syntax,
                         .message = formatted("invalid {}: {}", format_title(format_), message),
                         .location = locate(where),
                         .help = std::move(help)});
}

void TreeBuilder::check_depth(std::size_t levels, const Node& where) const {
  if (depth() + levels <= max_json_depth) return;
  fail(where, formatted("nested more than {} levels deep", max_json_depth));
}

void TreeBuilder::check_room(std::size_t bytes, const Node& where) const {
  // Ranges have 32 bits, whatever the budget is.
  if (tree_.size() + bytes <= std::min<std::size_t>(most_bytes_, UINT32_MAX)) return;
  Diagnostic diagnostic = memory_budget_error().diagnostic;
  diagnostic.location = locate(where);
  throw DiagnosticError(std::move(diagnostic));
}

ByteOffsets::ByteOffsets(std::string_view text) : size_(text.size()) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (!characters::is_continuation(text[offset])) continue;
    continued_.push_back(static_cast<std::uint32_t>(offset - continued_.size() - 1));
  }
}

std::size_t ByteOffsets::of_character(std::size_t index) const {
  const auto continuations = std::ranges::lower_bound(continued_, index) - continued_.begin();
  return std::min(index + static_cast<std::size_t>(continuations), size_);
}

}  // namespace ember::document

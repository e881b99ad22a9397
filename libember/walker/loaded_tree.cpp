// Makes the string and code objects of a tree.
#include "walker/loaded_tree.h"

#include <bit>
#include <optional>
#include <unordered_map>

#include "runtime/heap/marker.h"
#include "runtime/state.h"
#include "walker/dump.h"
#include "walker/outline.h"
#include "walker/tree_code.h"

namespace ember {
namespace {

std::optional<std::string_view> text_of(const ast::Node& node) {
  if (const auto* literal = node.try_as<ast::String>()) return literal->value;
  if (const auto* field = node.try_as<ast::Field>()) return field->name;
  if (const auto* method = node.try_as<ast::MethodCall>()) return method->name;
  if (const auto* name = node.try_as<ast::Name>(); name != nullptr && name->global) {
    return name->name;
  }
  return std::nullopt;
}

}  // namespace

std::size_t tree_bytes(const ast::Chunk& chunk) {
  const Source& source = *chunk.source;
  return chunk.arena.size() + source.name.size() + (source.text ? source.text->size() : 0);
}

LoadedTree::LoadedTree(State& state, Backend& backend, std::shared_ptr<const ast::Chunk> tree)
    : state(state), chunk(std::move(tree)), stripped(is_stripped_dump(*chunk)), backend_(backend) {}

void LoadedTree::make_strings() {
  std::vector<const ast::Node*> nodes_with_text;
  std::size_t node_count = 0;
  for (const ast::Function* function : chunk->functions) {
    for (const OutlineEntry& entry : list_nodes(*function)) {
      if (text_of(*entry.node)) nodes_with_text.push_back(entry.node);
      ++node_count;
    }
  }

  // Outlines are made later, where nothing may allocate, so they are paid for now.
  const std::size_t capacity = std::bit_ceil(2 * nodes_with_text.size() + 1);
  state.heap.resize_resource(
      *this, charged_bytes + capacity * sizeof(Literal) + node_count * sizeof(OutlineEntry));
  literals_.resize(capacity);
  mask_ = capacity - 1;
  codes_.resize(chunk->functions.size());

  // Equal literals are one object, even long ones, which are not interned.
  std::unordered_map<std::string_view, String*> made;
  for (const ast::Node* node : nodes_with_text) {
    const std::string_view text = *text_of(*node);
    String*& string = made[text];
    if (string == nullptr) {
      string = new_string(state, text);
      strings_.push_back(string);
      state.heap.remember(this);
    }
    std::size_t place = first_place(*node);
    while (literals_[place].node != nullptr) place = (place + 1) & mask_;
    literals_[place] = {node, string};
  }
}

TreeCode* LoadedTree::code_of(const ast::Function& function) {
  if (codes_[function.ordinal] == nullptr) {
    codes_[function.ordinal] = state.heap.make_resource<TreeCode>(0, backend_, *this, function);
    state.heap.remember(this);
  }
  return codes_[function.ordinal];
}

void LoadedTree::trace(Marker& marker) {
  for (String* string : strings_) marker.mark_object(string);
  for (TreeCode* code : codes_) marker.mark_object(code);
}

}  // namespace ember

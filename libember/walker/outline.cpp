// Lists a function's nodes, breadth first.
#include "walker/outline.h"

#include <algorithm>
#include <functional>

#include "syntax/ast_description.h"

namespace ember {

using namespace ast;

namespace {

struct ChildAdder : IgnoringVisitor {
  void child(const Role&, const Node* node) {
    if (node != nullptr) entries.push_back({node, parent, 0});
  }
  void children(const Role&, const NodeList& list) {
    for (std::size_t index = 0; index < list.count; ++index) {
      entries.push_back({list.nodes[index], parent, index});
    }
  }

  std::vector<OutlineEntry> entries;
  const Node* parent = nullptr;
};

bool comes_before(const OutlineEntry& entry, const Node* node) {
  return std::less<>()(entry.node, node);
}

}  // namespace

std::vector<OutlineEntry> list_nodes(const Function& function) {
  ChildAdder adder;
  adder.child({}, &function);
  for (std::size_t next = 0; next < adder.entries.size(); ++next) {
    const Node& node = *adder.entries[next].node;
    adder.parent = &node;
    if (next == 0 || !node.is<Function>()) describe(node, adder);
    if (const auto* variable = node.try_as<Variable>()) adder.child({}, variable->constant);
  }
  return std::move(adder.entries);
}

Outline::Outline(const Function& function) : entries_(list_nodes(function)) {
  entries_.shrink_to_fit();
  std::sort(entries_.begin(), entries_.end(),
            [](const auto& left, const auto& right) { return comes_before(left, right.node); });
}

const OutlineEntry& Outline::find(const Node& node) const {
  return *std::lower_bound(entries_.begin(), entries_.end(), &node, comes_before);
}

}  // namespace ember

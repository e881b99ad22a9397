// Replacing nodes by others, wherever they are used.
#pragma once

#include <numeric>

#include "jit/ir/graph.h"

namespace ember::jit {

// For the nodes that the graph has when this is made.
class Replacements {
public:
  explicit Replacements(Ref node_count) : by_node_(node_count) {
    std::iota(by_node_.begin(), by_node_.end(), 0);
  }

  bool has(Ref ref) const { return by_node_[ref] != ref; }
  void add(Ref ref, Ref replacement) {
    by_node_[ref] = replacement;
    is_empty_ = false;
  }
  void apply(Ref& ref) const {
    for (; has(ref); Budget::spend(1)) ref = by_node_[ref];
  }
  void apply_everywhere(Graph& graph) const {
    if (is_empty_) return;
    for (Ref ref = 0; ref < graph.node_count(); ++ref) {
      for (Ref& input : graph[ref].inputs) apply(input);
    }
    for (const BlockIndex block : graph.order) {
      for (Ref& argument : graph.block(block).arguments) apply(argument);
    }
    for (Snapshot& snapshot : graph.snapshots) {
      for (Snapshot::Slot& slot : snapshot.slots) {
        apply(slot.tag);
        apply(slot.payload);
      }
    }
  }

private:
  Vector<Ref> by_node_;
  bool is_empty_ = true;
};

}  // namespace ember::jit

// Sinks allocations into exits, after an escape analysis.
#include <algorithm>
#include <boost/range/algorithm_ext/erase.hpp>

#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

struct Initialization {
  Ref object;
  Ref store;
};

// Which values are used for more than being filled in, or being held by a newer allocation.
class Escapes {
public:
  explicit Escapes(const Graph& graph) : graph_(graph), escapes_(graph.node_count()) {
    for (const BlockIndex block : graph.order) {
      for (const Ref ref : graph.block(block).nodes) note_uses(ref);
    }
    // The newest first, since an object that escapes takes its contents with it.
    std::sort(stores_.begin(), stores_.end(), [](const auto& left, const auto& right) {
      return left.object != right.object ? left.object > right.object : left.store < right.store;
    });
    for (const auto [object, store] : stores_) {
      if (escapes(object)) escapes_[graph[store].inputs[2]] = 1;
    }
  }

  bool escapes(Ref ref) const { return escapes_[ref] != 0; }
  // Each object's are together, in their order.
  const Vector<Initialization>& initializations() const { return stores_; }

private:
  bool is_allocation(Ref ref) const { return graph_[ref].operation == Operation::allocate; }

  void escape(Ref ref) {
    escapes_[ref] = 1;
    const Ref object = graph_[ref].inputs[0];
    if (graph_.is_offset_from(ref, object)) escapes_[object] = 1;
  }

  void note_uses(Ref ref) {
    const Node& node = graph_[ref];
    const Ref object = node.inputs[0];
    // A pointer into an object counts only where it is used.
    if (is_allocation(object) && graph_.is_offset_from(ref, object)) return;
    const bool initializes = is_allocation(object) && node.operation == Operation::store &&
                             node.inputs[1] == no_input && graph_[object].block == node.block;
    if (!initializes) return graph_.visit_inputs(ref, [&](Ref input) { escape(input); });
    stores_.push_back({object, ref});
    // Only an older object may stay sunk inside this one, which rules out cycles.
    const Ref value = node.inputs[2];
    if (!graph_.is_offset_from(value, object) && (!is_allocation(value) || value >= object))
      escape(value);
  }

  const Graph& graph_;
  Vector<std::uint8_t> escapes_;
  Vector<Initialization> stores_;
};

}  // namespace

void sink_allocations(Graph& graph) {
  const Escapes analysis(graph);
  for (const auto [object, store] : analysis.initializations()) {
    if (analysis.escapes(object)) continue;
    if (Node& node = graph[object]; node.operation == Operation::allocate) {
      graph.sunk_objects.push_back({.size = static_cast<std::size_t>(node.immediate)});
      node.operation = Operation::sunk;
      node.immediate = std::ssize(graph.sunk_objects) - 1;
    }
    graph.sunk_objects.back().stores.push_back(store);
  }
  if (graph.sunk_objects.empty()) return;
  // The objects leave their blocks, and so do the stores to them and the pointers into them.
  for (const BlockIndex block : graph.order) {
    boost::remove_erase_if(graph.block(block).nodes, [&](Ref ref) {
      return graph.sunk_object(ref) != nullptr ||
             graph.sunk_object(graph[ref].inputs[0]) != nullptr;
    });
  }
}

}  // namespace ember::jit

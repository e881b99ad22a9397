// Sinks allocations into exits, after an escape analysis.
#include <algorithm>
#include <span>
#include <utility>

#include "jit/ir/initializers.h"
#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

struct Initialization {
  friend auto operator<=>(const Initialization&, const Initialization&) = default;
  Ref object;
  Ref store;
};

bool by_object(const Initialization& left, const Initialization& right) {
  return left.object < right.object;
}

// Which allocations are used for more than being filled in, or being held by another allocation.
class Escapes {
public:
  explicit Escapes(const Graph& graph)
      : graph_(graph), initializers_(graph), escapes_(graph.node_count()) {
    for (const BlockIndex block : graph.order) {
      for (const Ref ref : graph.block(block).nodes) note_uses(ref);
    }
    std::sort(stores_.begin(), stores_.end());
    // An object that escapes takes its contents with it.
    while (!unvisited_.empty()) {
      const Initialization wanted{unvisited_.back(), no_input};
      unvisited_.pop_back();
      const auto [first, end] = std::equal_range(stores_.begin(), stores_.end(), wanted, by_object);
      for (const auto [object, store] : std::span(first, end)) escape(graph[store].inputs[2]);
    }
  }

  bool escapes(Ref ref) const { return escapes_[ref] != 0; }
  // Each object's are together, in their order.
  const Vector<Initialization>& initializations() const { return stores_; }

private:
  bool is_allocation(Ref ref) const { return graph_[ref].operation == Operation::allocate; }

  void escape(Ref ref) {
    const Ref base = graph_[ref].inputs[0];
    const Ref object = graph_.is_offset_from(ref, base) ? base : ref;
    if (is_allocation(object) && std::exchange(escapes_[object], 1) == 0)
      unvisited_.push_back(object);
  }

  void note_uses(Ref ref) {
    const Node& node = graph_[ref];
    const Ref object = node.inputs[0];
    // A pointer into an object counts only where it is used.
    if (is_allocation(object) && graph_.is_offset_from(ref, object)) return;
    if (!initializers_.fills_in(node))
      return graph_.visit_inputs(ref, [&](Ref input) { escape(input); });
    stores_.push_back({object, ref});
    // An exit can make objects that hold each other, or pointers into themselves, and no more.
    const Ref value = node.inputs[2];
    if (!is_allocation(value) && !graph_.is_offset_from(value, object)) escape(value);
  }

  const Graph& graph_;
  Initializers initializers_;
  Vector<std::uint8_t> escapes_;
  Vector<Ref> unvisited_;
  Vector<Initialization> stores_;
};

}  // namespace

void sink_allocations(Graph& graph) {
  const Escapes analysis(graph);
  for (const auto [object, store] : analysis.initializations()) {
    if (analysis.escapes(object)) continue;
    if (const Node& node = graph[object]; node.operation == Operation::allocate)
      graph.sink(object, {.size = static_cast<std::size_t>(node.immediate)});
    graph.sunk_objects.back().stores.push_back(store);
  }
  if (graph.sunk_objects.empty()) return;
  graph.remove_sunk_nodes();
  // The values that were stored may go too, where no exit needs them.
  remove_dead_code(graph);
}

}  // namespace ember::jit

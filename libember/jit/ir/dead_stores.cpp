// Removes dead stores within each block.
#include <boost/range/algorithm_ext/erase.hpp>

#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

constexpr std::size_t max_pending = 32;

bool overwrites(const Node& store, const Node& earlier) {
  return earlier.inputs[0] == store.inputs[0] && earlier.inputs[1] == no_input &&
         store.inputs[1] == no_input && earlier.immediate == store.immediate &&
         earlier.width == store.width;
}

}  // namespace

void remove_dead_stores(Graph& graph) {
  for (const BlockIndex block : graph.order) {
    List<Ref, max_pending> unobserved;
    auto& nodes = graph.block(block).nodes;
    for (const Ref ref : nodes) {
      const Node& node = graph[ref];
      if (node.operation != Operation::store) {
        if (effect_of(node.operation) != Effect::pure) unobserved.clear();
        continue;
      }
      for (const Ref earlier : unobserved) {
        if (overwrites(node, graph[earlier])) graph[earlier] = {.block = block};
      }
      if (unobserved.size() == max_pending) unobserved.clear();
      unobserved.push_back(ref);
    }
    boost::remove_erase_if(nodes,
                           [&](Ref ref) { return graph[ref].operation == Operation::removed; });
  }
}

}  // namespace ember::jit

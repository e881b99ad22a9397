// Makes sure that every block that is not cold can be reached without passing through a cold one.
#include <algorithm>

#include "jit/ir/passes.h"

namespace ember::jit {

void warm_paths_to_hot_blocks(Graph& graph) {
  const auto is_hot = [&](BlockIndex index) { return !graph.block(index).is_cold; };
  graph.block(graph.order.front()).is_cold = false;
  for (auto index = graph.order.rbegin(); index != graph.order.rend(); ++index) {
    const Block& block = graph.block(*index);
    if (block.is_cold || block.predecessors.empty()) continue;
    // A header's first predecessor is the only one outside its loop.
    const auto end = block.kind == Block::Kind::plain ? block.predecessors.end()
                                                      : block.predecessors.begin() + 1;
    if (std::none_of(block.predecessors.begin(), end, is_hot))
      graph.block(block.predecessors.front()).is_cold = false;
  }
}

}  // namespace ember::jit

// Following the paths from an allocation until they have all met again.
#include "jit/ir/initializers.h"

namespace ember::jit {

bool Initializers::fills_in(const Node& store) {
  const Node& object = graph_[store.inputs[0]];
  if (store.operation != Operation::store || object.operation != Operation::allocate ||
      store.inputs[1] != no_input) {
    return false;
  }
  if (object.block == store.block) return true;
  if (object.block != from_ || store.block != to_) {
    from_ = object.block;
    to_ = store.block;
    leads_there_ = always_leads_to(from_, to_);
  }
  return leads_there_;
}

bool Initializers::always_leads_to(BlockIndex from, BlockIndex to) const {
  // The target of each edge that has left the blocks seen so far.
  List<BlockIndex, 8> ahead(graph_.block(from).successors.begin(),
                            graph_.block(from).successors.end());
  Budget::spend(graph_.order.size());
  for (auto index = std::find(graph_.order.begin(), graph_.order.end(), from) + 1;
       index != graph_.order.end(); ++index) {
    const Block& block = graph_.block(*index);
    const auto others = std::remove(ahead.begin(), ahead.end(), *index);
    const auto arriving = static_cast<std::size_t>(ahead.end() - others);
    ahead.erase(others, ahead.end());
    // A loop, or a path that has not passed the allocation, joins in.
    if (arriving != 0 && arriving != block.predecessors.size()) return false;
    if (*index == to) return arriving != 0 && ahead.empty();
    if (arriving != 0) ahead.insert(ahead.end(), block.successors.begin(), block.successors.end());
  }
  return false;
}

}  // namespace ember::jit

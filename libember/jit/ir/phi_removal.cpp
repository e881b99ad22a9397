// Removes trivial phis, by iterating until no more are found.
#include <algorithm>

#include "jit/ir/passes.h"
#include "jit/ir/replacements.h"

namespace ember::jit {
namespace {

OptionalRef only_value(const Graph& graph, const Block& block, std::size_t position) {
  OptionalRef only;
  for (const BlockIndex from : block.predecessors) {
    const Ref argument = graph.block(from).arguments[position];
    if (argument == block.phis[position]) continue;
    if (only && *only != argument) return {};
    only = argument;
  }
  return only;
}

OptionalRef earlier_twin(const Graph& graph, const Block& block, std::size_t position) {
  for (std::size_t twin = 0; twin < position; ++twin) {
    const auto passes_same = [&](BlockIndex from) {
      const List<Ref>& arguments = graph.block(from).arguments;
      return arguments[twin] == arguments[position];
    };
    if (std::all_of(block.predecessors.begin(), block.predecessors.end(), passes_same))
      return block.phis[twin];
  }
  return {};
}

// Says whether it found any.
bool find_trivial_phis(Graph& graph, const Block& block, Replacements& replacements) {
  bool found = false;
  for (std::size_t position = 0; position < block.phis.size(); ++position) {
    for (const BlockIndex from : block.predecessors)
      replacements.apply(graph.block(from).arguments[position]);
    if (replacements.has(block.phis[position])) continue;
    OptionalRef same = only_value(graph, block, position);
    if (!same) same = earlier_twin(graph, block, position);
    if (!same) continue;
    graph[*same].is_evidence |= graph[block.phis[position]].is_evidence;
    replacements.add(block.phis[position], *same);
    found = true;
  }
  return found;
}

}  // namespace

// The phis themselves stay, unused, for remove_dead_code.
void remove_trivial_phis(Graph& graph) {
  Replacements replacements(graph.node_count());
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockIndex index : graph.order)
      changed |= find_trivial_phis(graph, graph.block(index), replacements);
  }
  replacements.apply_everywhere(graph);
}

}  // namespace ember::jit

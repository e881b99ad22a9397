// Removes dead code, by marking what the nodes with effects need and sweeping the rest.
#include <algorithm>
#include <boost/range/algorithm_ext/erase.hpp>
#include <utility>

#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

Vector<std::uint8_t> find_needed(const Graph& graph) {
  Vector<std::uint8_t> is_needed(graph.node_count());
  // Each node is listed once. With a place to spare, listing one needs no branch.
  Vector<Ref> unvisited(graph.node_count() + 1);
  std::size_t count = 0;
  const auto need = [&](Ref ref) {
    unvisited[count] = ref;
    count += 1 - std::exchange(is_needed[ref], 1);
  };
  for (const BlockIndex block : graph.order) {
    for (const Ref ref : graph.block(block).nodes) {
      const Effect effect = effect_of(graph[ref].operation);
      if (effect == Effect::observable || effect == Effect::ends_block) need(ref);
    }
  }
  while (count > 0) {
    const Ref ref = unvisited[--count];
    const Node& node = graph[ref];
    std::for_each(node.inputs.begin(), node.inputs.end(), need);
    graph.visit_exit_inputs(ref, need);
    if (node.operation != Operation::phi) continue;
    // A jump's argument is needed only if its phi is.
    const Block& block = graph.block(node.block);
    const auto position = std::find(block.phis.begin(), block.phis.end(), ref) - block.phis.begin();
    for (const BlockIndex from : block.predecessors) need(graph.block(from).arguments[position]);
  }
  return is_needed;
}

}  // namespace

void remove_dead_code(Graph& graph) {
  const Vector<std::uint8_t> is_needed = find_needed(graph);
  for (const BlockIndex index : graph.order) {
    Block& block = graph.block(index);
    boost::remove_erase_if(block.nodes, [&](Ref ref) { return is_needed[ref] == 0; });
    for (auto position = std::ssize(block.phis); position-- > 0;) {
      if (is_needed[block.phis[position]] == 0) graph.remove_phi(block, position);
    }
  }
}

void remove_placeholders(Graph& graph) {
  for (const BlockIndex index : graph.order) {
    boost::remove_erase_if(graph.block(index).nodes, [&](Ref ref) {
      const Operation operation = graph[ref].operation;
      return operation == Operation::removed || operation == Operation::reserved_guard;
    });
  }
}

Vector<std::uint32_t> count_uses(const Graph& graph) {
  Vector<std::uint32_t> uses(graph.node_count());
  const auto count = [&](Ref value) { ++uses[value]; };
  for (const BlockIndex block : graph.order) {
    for (const Ref ref : graph.block(block).nodes) {
      graph.visit_inputs(ref, count);
      graph.visit_exit_inputs(ref, count);
    }
  }
  return uses;
}

}  // namespace ember::jit

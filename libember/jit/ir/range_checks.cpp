// Range analysis for a loop's counter, which takes bounds checks out of the loop.
//
// An index that moves by a small constant in each of fewer than 2^32 passes cannot wrap around. So
// if it is within bounds in the first pass and in the last, it is in all of them.
#include <boost/range/algorithm_ext/erase.hpp>

#include "jit/ir/loop.h"
#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

constexpr std::int64_t max_passes = std::int64_t{1} << 31;

// Whether a word is surely far below 2^63, as a length is.
bool is_small(const Graph& graph, Ref ref) {
  const Node& node = graph[ref];
  if (node.operation == Operation::constant)
    return node.immediate >= 0 && node.immediate < max_passes;
  if (node.operation == Operation::add)
    return is_small(graph, node.inputs[1]) && is_small(graph, node.inputs[0]);
  return node.operation == Operation::load && node.width == 4;
}

// Those that every pass runs: no path jumps over them.
List<BlockIndex> unconditional_blocks(const Graph& graph, const Loop& loop) {
  List<BlockIndex> found;
  std::size_t jumps_ahead = 0;
  for (const BlockIndex index : loop.blocks) {
    const Block& block = graph.block(index);
    if (index != loop.entry.header) jumps_ahead -= block.predecessors.size();
    // The count is wrong from an inner loop on, whose passes would gain more anyway.
    if (index != loop.entry.header && block.kind != Block::Kind::plain) break;
    if (jumps_ahead == 0) found.push_back(index);
    jumps_ahead += std::count_if(block.successors.begin(), block.successors.end(),
                                 [&](BlockIndex next) { return loop.contains(next); });
  }
  return found;
}

List<Ref> find_range_checks(const Graph& graph, const Loop& loop, const Loop::Counter& counter) {
  List<Ref> checks;
  for (const BlockIndex block : unconditional_blocks(graph, loop)) {
    for (const Ref ref : graph.block(block).nodes) {
      const Node& node = graph[ref];
      if (node.operation == Operation::guard && node.condition == Condition::below &&
          graph.exits[node.exit].may_be_hoisted && loop.is_invariant(node.inputs[1]) &&
          is_small(graph, node.inputs[1]) && loop.stride_of(node.inputs[0], counter)) {
        checks.push_back(ref);
      }
    }
  }
  return checks;
}

void hoist_checks(Graph& graph, const Loop& loop, const Loop::Counter& counter,
                  const List<Ref>& checks) {
  Builder ir = Builder::for_editing(graph);
  const auto require_below = [&](Ref value, Ref bound, Ref original) {
    if (ir.decide({Condition::below, value, bound}) == true) return;
    ir.append({.operation = Operation::guard,
               .condition = Condition::below,
               .inputs = {value, bound},
               .exit = loop.exit_in_place_of(original)});
  };
  ir.extend(loop.preheader, [&] {
    ir.origin = graph[checks.front()].origin;
    const auto [low, high] = counter.step > 0 ? std::pair(counter.first, counter.last)
                                              : std::pair(counter.last, counter.first);
    require_below(ir.binary(Operation::subtract, high, low), ir.word(max_passes - 1),
                  checks.front());
    for (const Ref check : checks) {
      const Node node = graph[check];
      ir.origin = node.origin;
      for (const Ref extreme : {counter.first, counter.last})
        require_below(loop.evaluate_at(ir, node.inputs[0], counter, extreme), node.inputs[1],
                      check);
    }
  });
  for (const Ref check : checks) boost::remove_erase(graph.block(graph[check].block).nodes, check);
}

}  // namespace

void hoist_range_checks(Graph& graph) {
  bool has_changed = false;
  for (const LoopEntry& entry : graph.loops) {
    const auto loop = Loop::find(graph, entry);
    const auto counter = loop ? loop->find_counter() : std::nullopt;
    if (!counter) continue;
    const List<Ref> checks = find_range_checks(graph, *loop, *counter);
    if (checks.empty()) continue;
    hoist_checks(graph, *loop, *counter, checks);
    has_changed = true;
  }
  if (has_changed) remove_dead_code(graph);
}

}  // namespace ember::jit

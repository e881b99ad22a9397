// Finding a loop's blocks and its induction variables.
#include "jit/ir/loop.h"

#include <utility>

namespace ember::jit {
namespace {

constexpr std::int64_t max_stride = 1 << 16;
constexpr int max_expression_depth = 6;

}  // namespace

Loop::Loop(Graph& graph, const LoopEntry& entry)
    : entry(entry),
      preheader(graph.block(entry.header).predecessors.front()),
      graph_(graph),
      members_(graph.block_count()) {}

std::optional<Loop> Loop::find(Graph& graph, const LoopEntry& entry) {
  Loop loop(graph, entry);
  const auto& into_header = graph.block(entry.header).predecessors;
  List<BlockIndex, 16> unvisited(into_header.begin() + 1, into_header.end());
  if (unvisited.empty()) return std::nullopt;
  loop.members_[entry.header] = 1;
  while (!unvisited.empty()) {
    const BlockIndex block = unvisited.back();
    unvisited.pop_back();
    if (std::exchange(loop.members_[block], 1) != 0) continue;
    const auto& predecessors = graph.block(block).predecessors;
    if (predecessors.empty()) return std::nullopt;
    unvisited.insert(unvisited.end(), predecessors.begin(), predecessors.end());
  }
  Budget::spend(graph.order.size());
  std::copy_if(graph.order.begin(), graph.order.end(), std::back_inserter(loop.blocks),
               [&](BlockIndex block) { return loop.contains(block); });
  return loop;
}

std::optional<Loop::Counter> Loop::find_counter() const {
  const Block& header = graph_.block(entry.header);
  if (header.predecessors.size() != 2) return std::nullopt;
  const BlockIndex latch = header.predecessors[1];
  if (graph_.block(latch).predecessors.size() != 1) return std::nullopt;
  const Block& testing = graph_.block(graph_.block(latch).predecessors[0]);
  const Node& test = graph_[testing.nodes.back()];
  const Ref phi = test.inputs[0];
  if (test.operation != Operation::branch || test.condition != Condition::equal ||
      testing.successors[1] != latch || graph_[phi].operation != Operation::phi ||
      graph_[phi].block != entry.header || graph_[phi].type != Type::word ||
      !is_invariant(test.inputs[1])) {
    return std::nullopt;
  }
  const Ref next = graph_.argument_for(phi, latch);
  if (!graph_.is_offset_from(next, phi)) return std::nullopt;
  const std::int64_t step = graph_[graph_[next].inputs[1]].immediate;
  if (step != 1 && step != -1) return std::nullopt;
  return Counter{phi, graph_.argument_for(phi, preheader), test.inputs[1], next,
                 static_cast<int>(step)};
}

std::optional<std::int64_t> Loop::stride_of(Ref ref, const Counter& counter, int depth) const {
  if (ref == counter.phi) return 1;
  if (is_invariant(ref)) return 0;
  const Node& node = graph_[ref];
  const bool adds = node.operation == Operation::add || node.operation == Operation::subtract;
  const bool scales =
      (node.operation == Operation::multiply || node.operation == Operation::shift_left) &&
      graph_.is_constant(node.inputs[1]);
  if ((!adds && !scales) || depth == max_expression_depth) return std::nullopt;
  const auto left = stride_of(node.inputs[0], counter, depth + 1);
  const auto right =
      adds ? stride_of(node.inputs[1], counter, depth + 1) : graph_[node.inputs[1]].immediate;
  const auto is_small = [](std::int64_t value) {
    return value > -max_stride && value < max_stride;
  };
  if (!left || !right || !is_small(*right)) return std::nullopt;
  const std::int64_t stride = node.operation == Operation::add        ? *left + *right
                              : node.operation == Operation::subtract ? *left - *right
                              : node.operation == Operation::multiply ? *left * *right
                              : *right >= 0 && *right < 16            ? *left * (1 << *right)
                                                                      : max_stride;
  return is_small(stride) ? std::optional(stride) : std::nullopt;
}

Ref Loop::evaluate_at(Builder& ir, Ref ref, const Counter& counter, Ref value) const {
  if (ref == counter.phi) return value;
  if (is_invariant(ref)) return ref;
  const Node node = graph_[ref];
  const Ref left = evaluate_at(ir, node.inputs[0], counter, value);
  return ir.binary(node.operation, left, evaluate_at(ir, node.inputs[1], counter, value));
}

std::uint32_t Loop::exit_in_place_of(Ref guard) const {
  ExitPoint point = graph_.exits[graph_[guard].exit];
  assert(point.may_be_hoisted);
  point.snapshot = graph_.exits[graph_[entry.fuel_check].exit].snapshot;
  point.unreached_probes = {};
  point.cause.speculation = Speculation::hoisting;
  graph_.exits.push_back(point);
  return static_cast<std::uint32_t>(graph_.exits.size() - 1);
}

}  // namespace ember::jit

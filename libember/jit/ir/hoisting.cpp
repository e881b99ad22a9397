// Loop-invariant code motion.
//
// A load is safe only because of the tests before it, and the IR does not say which. But a test of
// something that varies says nothing about what does not, with one exception: an *unstable* value,
// which is read anew in each pass from one place, or is a tag that paths have merged. So loads and
// guards move only until a test of an invariant or unstable value has had to stay.
#include <boost/range/algorithm_ext/erase.hpp>
#include <limits>

#include "jit/ir/loop.h"
#include "jit/ir/passes.h"
#include "jit/ir/replacements.h"

namespace ember::jit {
namespace {

// The part of the stack that a loop writes.
class StackWrites {
public:
  StackWrites(const Graph& graph, const Loop& loop) {
    if (loop.entry.writes_variables) all_from_ = std::numeric_limits<std::int64_t>::min();
    for (const BlockIndex block : loop.blocks) {
      for (const Ref ref : graph.block(block).nodes) note(graph, graph[ref]);
    }
  }

  bool include(std::int64_t offset) const {
    Budget::spend(slots_.size());
    return offset >= all_from_ ||
           std::find(slots_.begin(), slots_.end(), slot_at(offset)) != slots_.end();
  }

private:
  static std::int64_t slot_at(std::int64_t offset) { return offset >> 4; }

  // A helper may write anything above a slot whose address it is given.
  void note(const Graph& graph, const Node& node) {
    if (node.operation == Operation::store && node.inputs[0] == frame_base)
      slots_.push_back(slot_at(node.immediate));
    if (node.operation != Operation::call) return;
    for (const Ref input : node.inputs) {
      if (input == frame_base) all_from_ = std::min<std::int64_t>(all_from_, 0);
      if (graph.is_offset_from(input, frame_base))
        all_from_ = std::min(all_from_, graph[graph[input].inputs[1]].immediate);
    }
  }

  List<std::int64_t, 16> slots_;
  std::int64_t all_from_ = std::numeric_limits<std::int64_t>::max();
};

bool are_equal(const Node& first, const Node& second) {
  return first.operation == second.operation && first.inputs == second.inputs &&
         first.immediate == second.immediate && first.type == second.type &&
         first.condition == second.condition && first.width == second.width &&
         first.scale == second.scale;
}

class Hoister {
public:
  Hoister(Graph& graph, const Loop& loop, Replacements& replacements)
      : graph_(graph),
        loop_(loop),
        replacements_(replacements),
        stack_writes_(graph, loop),
        is_unstable_(graph.node_count()),
        is_unchecked_(graph.block_count()) {}

  void run() {
    for (const BlockIndex block : loop_.blocks) hoist_from(block);
    auto& nodes = graph_.block(loop_.preheader).nodes;
    nodes.insert(nodes.end() - 1, hoisted_.begin(), hoisted_.end());
  }

private:
  // One path on which no such test has stayed is enough to show that a load is safe.
  bool begins_unchecked(const Block& block) const {
    if (block.kind != Block::Kind::plain) {
      return block.predecessors[0] != loop_.preheader && is_unchecked_[block.predecessors[0]] != 0;
    }
    return std::all_of(block.predecessors.begin(), block.predecessors.end(),
                       [&](BlockIndex from) { return is_unchecked_[from] != 0; });
  }

  void hoist_from(BlockIndex index) {
    Block& block = graph_.block(index);
    bool is_unchecked = begins_unchecked(block);
    for (const Ref phi : block.phis) is_unstable_[phi] = graph_[phi].is_evidence ? 1 : 0;
    for (const Ref ref : block.nodes) {
      Node& node = graph_[ref];
      bool is_invariant = true;
      bool is_unstable = false;
      for (Ref& input : node.inputs) {
        if (input == no_input) continue;
        replacements_.apply(input);
        is_invariant &= loop_.is_invariant(input);
        is_unstable |= is_unstable_[input] != 0;
      }
      if (is_invariant && !block.is_cold && can_move(ref, is_unchecked)) {
        hoist(ref);
      } else if (is_invariant || is_unstable) {
        is_unstable_[ref] = node.operation != Operation::allocate ? 1 : 0;
        is_unchecked |= node.operation == Operation::guard || node.operation == Operation::branch;
      }
    }
    is_unchecked_[index] = is_unchecked ? 1 : 0;
    boost::remove_erase_if(block.nodes, [&](Ref ref) { return graph_[ref].block != index; });
  }

  // For a node whose inputs are invariant.
  bool can_move(Ref ref, bool is_unchecked) const {
    const Node& node = graph_[ref];
    if (node.operation == Operation::guard)
      return !is_unchecked && graph_.exits[node.exit].may_be_hoisted;
    if (node.operation == Operation::load && node.inputs[0] == frame_base)
      return node.inputs[1] == no_input && !stack_writes_.include(node.immediate);
    if (node.operation == Operation::load) {
      return !is_unchecked && node.alias_class != Node::no_alias_class &&
             (loop_.entry.written >> node.alias_class & 1) == 0;
    }
    if (node.operation == Operation::divide && node.type == Type::word) return !is_unchecked;
    // The address of a slot is not worth a register.
    return effect_of(node.operation) == Effect::pure && !graph_.is_offset_from(ref, frame_base);
  }

  void hoist(Ref ref) {
    Node& node = graph_[ref];
    node.block = loop_.preheader;
    for (const Ref earlier : hoisted_) {
      if (are_equal(graph_[earlier], node)) return replacements_.add(ref, earlier);
    }
    if (node.operation == Operation::guard) node.exit = loop_.exit_in_place_of(ref);
    hoisted_.push_back(ref);
  }

  Graph& graph_;
  const Loop& loop_;
  Replacements& replacements_;
  const StackWrites stack_writes_;
  Vector<std::uint8_t> is_unstable_;   // By node.
  Vector<std::uint8_t> is_unchecked_;  // By block: at its end, such a test has stayed.
  Vector<Ref> hoisted_;
};

}  // namespace

void hoist_invariants(Graph& graph) {
  if (graph.loops.empty()) return;
  Replacements replacements(graph.node_count());
  for (const LoopEntry& entry : graph.loops) {
    if (const auto loop = Loop::find(graph, entry)) Hoister(graph, *loop, replacements).run();
  }
  replacements.apply_everywhere(graph);
}

}  // namespace ember::jit

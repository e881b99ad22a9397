// Fits comparisons to the forms that x86-64 has: a constant on the right, and on the left a load or
// an addition that the comparison does itself.
#include <boost/range/algorithm_ext/erase.hpp>
#include <utility>

#include "jit/compiler.h"
#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

bool compares_words(const Graph& graph, const Node& node) {
  return (node.operation == Operation::guard || node.operation == Operation::branch) &&
         graph[node.inputs[0]].type == Type::word;
}

// The same test, with its operands exchanged.
Condition mirrored(Condition condition) {
  if (is_negation(condition)) return opposite(mirrored(opposite(condition)));
  switch (condition) {
    case Condition::less: return Condition::not_at_most;
    case Condition::at_most: return Condition::not_less;
    case Condition::below: return Condition::above;
    case Condition::above: return Condition::below;
    default: return condition;
  }
}

// A narrow load has no sign, but a narrow comparison would give it one.
Condition without_sign(Condition condition) {
  if (is_negation(condition)) return opposite(without_sign(opposite(condition)));
  if (condition == Condition::less) return Condition::below;
  return condition == Condition::at_most ? Condition::not_above : condition;
}

class Fuser {
public:
  explicit Fuser(Graph& graph)
      : graph_(graph),
        uses_(count_uses(graph)),
        compared_(graph.node_count()),
        is_fresh_(graph.node_count()) {}

  void fuse_in(const Block& block) {
    List<Ref, 16> fresh_loads;
    const auto forget_loads = [&] {
      for (const Ref load : std::exchange(fresh_loads, {})) is_fresh_[load] = 0;
    };
    for (const Ref ref : block.nodes) {
      Node& node = graph_[ref];
      if (compares_words(graph_, node)) {
        fuse_into_comparison(node);
      } else if (node.operation == Operation::load) {
        fresh_loads.push_back(ref);
        is_fresh_[ref] = 1;
      } else if (node.operation == Operation::reinterpret && node.type == Type::floating) {
        load_as_float(node);
      } else if (effect_of(node.operation) == Effect::observable &&
                 node.operation != Operation::guard) {
        forget_loads();
      }
    }
    forget_loads();
  }

private:
  // Whether its one user can do it instead: nothing has been written since.
  bool can_be_put_off(Ref load) const { return is_fresh_[load] != 0 && uses_[load] == 1; }

  void load_as_float(Node& node) {
    const Ref load = node.inputs[0];
    if (!can_be_put_off(load) || graph_[load].width != 8) return;
    node = std::exchange(graph_[load], {.block = node.block});
    node.type = Type::floating;
  }

  void fuse_into_comparison(Node& node) {
    if (graph_.is_constant(node.inputs[0])) {
      std::swap(node.inputs[0], node.inputs[1]);
      node.condition = mirrored(node.condition);
    }
    const Ref first = node.inputs[0];
    Node& left = graph_[first];
    const Node& right = graph_[node.inputs[1]];
    const bool against_constant = right.operation == Operation::constant;
    if (can_be_put_off(first)) {
      const bool fits =
          against_constant && right.immediate >= 0 && right.immediate < 128 && left.width != 2;
      left.fused = left.width == 8 || fits;
      if (left.fused && left.width != 8) node.condition = without_sign(node.condition);
    } else if (graph_.is_offset_from(first, left.inputs[0]) && !against_constant &&
               !tests_bits(node.condition)) {
      // A bounds check subtracts one from the index. If only comparisons need the result, doing
      // that again each time is cheaper than keeping it in a register.
      left.fused = ++compared_[first] == uses_[first] &&
                   std::in_range<std::int32_t>(graph_[left.inputs[1]].immediate);
    }
  }

  Graph& graph_;
  // All by node.
  const Vector<std::uint32_t> uses_;
  Vector<std::uint32_t> compared_;
  Vector<std::uint8_t> is_fresh_;
};

}  // namespace

void fuse_operands(Graph& graph) {
  Fuser fuser(graph);
  for (const BlockIndex block : graph.order) fuser.fuse_in(graph.block(block));
  for (const BlockIndex block : graph.order) {
    boost::remove_erase_if(graph.block(block).nodes, [&](Ref ref) {
      return graph[ref].fused || graph[ref].operation == Operation::removed;
    });
  }
}

}  // namespace ember::jit

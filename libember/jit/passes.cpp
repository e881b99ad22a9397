// Clean-up once the graph is whole. Most optimisation has already happened while it was built.
#include <algorithm>
#include <boost/range/algorithm_ext/erase.hpp>
#include <numeric>
#include <utility>

#include "jit/ir.h"

namespace ember::jit {
namespace {

// A phi that only ever receives one value, or itself, is that value. One that receives the same
// values as another, as a loop's variable does with its hidden counter, is that other.
void remove_trivial_phis(Graph& graph) {
  std::vector<Ref> replacement(graph.nodes.size());
  std::iota(replacement.begin(), replacement.end(), 0);
  const auto replace = [&](Ref& ref) {
    while (replacement[ref] != ref) ref = replacement[ref];
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockIndex index : graph.order) {
      const Block& block = graph.blocks[index];
      for (std::size_t position = 0; position < block.phis.size(); ++position) {
        const Ref phi = block.phis[position];
        Ref only = 0;
        for (const BlockIndex predecessor : block.predecessors) {
          Ref& argument = graph.blocks[predecessor].arguments[position];
          replace(argument);
          if (argument != phi) only = only == 0 || only == argument ? argument : phi;
        }
        for (std::size_t twin = 0; twin < position && only == phi && block.is_loop; ++twin) {
          const auto passes_same = [&](BlockIndex from) {
            return graph.blocks[from].arguments[twin] == graph.blocks[from].arguments[position];
          };
          if (std::all_of(block.predecessors.begin(), block.predecessors.end(), passes_same))
            only = block.phis[twin];
        }
        if (only == phi || replacement[phi] != phi) continue;
        replacement[phi] = only;
        changed = true;
      }
    }
  }
  for (Node& node : graph.nodes) std::for_each(node.inputs.begin(), node.inputs.end(), replace);
  for (Snapshot& snapshot : graph.snapshots) {
    for (Snapshot::Slot& slot : snapshot.slots) {
      replace(slot.tag);
      replace(slot.payload);
    }
  }
}

// Drops what nothing needs, and gives the number of uses of each node that is left.
std::vector<std::uint32_t> remove_dead_nodes(Graph& graph) {
  std::vector<std::uint32_t> uses(graph.nodes.size());
  std::vector<Ref> work;
  const auto use = [&](Ref ref) {
    if (uses[ref]++ == 0) work.push_back(ref);
  };
  for (const BlockIndex block : graph.order) {
    for (const Ref ref : graph.blocks[block].nodes) {
      if (effect_of(graph[ref].operation) >= Effect::kept) use(ref);
    }
  }
  while (!work.empty()) {
    const Ref ref = work.back();
    work.pop_back();
    for (const Ref input : graph[ref].inputs) use(input);
    graph.visit_exit_inputs(ref, use);
    if (graph[ref].operation != Operation::phi) continue;
    const Block& block = graph.blocks[graph[ref].block];
    const auto position = std::find(block.phis.begin(), block.phis.end(), ref) - block.phis.begin();
    for (const BlockIndex from : block.predecessors) use(graph.blocks[from].arguments[position]);
  }

  for (const BlockIndex index : graph.order) {
    Block& block = graph.blocks[index];
    boost::remove_erase_if(block.nodes, [&](Ref ref) { return uses[ref] == 0; });
    for (auto position = static_cast<std::ptrdiff_t>(block.phis.size()); position-- > 0;) {
      if (uses[block.phis[position]] != 0) continue;
      block.phis.erase(block.phis.begin() + position);
      for (const BlockIndex predecessor : block.predecessors) {
        List<Ref>& arguments = graph.blocks[predecessor].arguments;
        arguments.erase(arguments.begin() + position);
      }
    }
  }
  return uses;
}

// An object that is filled in where it is made, and whose address then goes nowhere but into others
// like it, need not be made: its fields were already forwarded to their readers, and an exit can
// make it if it must.
void sink_allocations(Graph& graph) {
  std::vector<bool> escapes(graph.nodes.size());
  std::vector<std::pair<Ref, Ref>> stores;  // Each with its object.
  const auto escape = [&](Ref ref) {
    escapes[ref] = true;
    if (graph.points_into(ref, graph[ref].inputs[0])) escapes[graph[ref].inputs[0]] = true;
  };
  const auto is_allocation = [&](Ref ref) { return graph[ref].operation == Operation::allocate; };
  for (const BlockIndex block : graph.order) {
    for (const Ref ref : graph.blocks[block].nodes) {
      const Node& node = graph[ref];
      const Ref object = node.inputs[0];
      if (is_allocation(object) && graph.points_into(ref, object)) continue;
      if (!is_allocation(object) || node.operation != Operation::store || node.inputs[1] != 0 ||
          graph[object].block != block) {
        graph.visit_inputs(ref, escape);
        continue;
      }
      stores.emplace_back(object, ref);
      // Only an older object is held as sunk, which rules out cycles.
      const Ref value = node.inputs[2];
      if (!graph.points_into(value, object) && (!is_allocation(value) || value >= object))
        escape(value);
    }
  }
  // The newest first, since what escapes takes its contents with it.
  std::sort(stores.begin(), stores.end(), [](const auto& left, const auto& right) {
    return left.first != right.first ? left.first > right.first : left.second < right.second;
  });
  for (const auto& [object, store] : stores) {
    if (escapes[object]) {
      escapes[graph[store].inputs[2]] = true;
      continue;
    }
    if (std::exchange(graph[object].operation, Operation::sunk) != Operation::sunk) {
      graph[object].place = static_cast<std::uint32_t>(graph.sunk_objects.size());
      graph.sunk_objects.emplace_back();
    }
    graph.sunk_objects.back().stores.push_back(store);
    graph[store].operation = Operation::removed;
  }
}

// A constructor writes an object's shape once for each field, and only the last one matters.
void remove_overwritten_stores(Graph& graph, const Block& block) {
  List<Ref, 32> unobserved;
  for (const Ref ref : block.nodes) {
    const Node& node = graph[ref];
    if (node.operation != Operation::store) {
      if (effect_of(node.operation) != Effect::pure) unobserved.clear();
      continue;
    }
    for (const Ref earlier : unobserved) {
      Node& old = graph[earlier];
      if (old.inputs[0] == node.inputs[0] && old.inputs[1] == 0 && node.inputs[1] == 0 &&
          old.immediate == node.immediate && old.width == node.width) {
        old.operation = Operation::removed;
      }
    }
    if (unobserved.size() == 32) unobserved.clear();
    unobserved.push_back(ref);
  }
}

// The same test, with its operands exchanged.
Condition mirrored(Condition condition) {
  switch (condition) {
    case Condition::less: return Condition::not_at_most;
    case Condition::not_less: return Condition::at_most;
    case Condition::at_most: return Condition::not_less;
    case Condition::not_at_most: return Condition::less;
    case Condition::below: return Condition::above;
    case Condition::not_below: return Condition::not_above;
    default: return condition;
  }
}

// A narrow load has no sign, but a narrow comparison would give it one.
Condition without_sign(Condition condition) {
  switch (condition) {
    case Condition::less: return Condition::below;
    case Condition::not_less: return Condition::not_below;
    case Condition::at_most: return Condition::not_above;
    case Condition::not_at_most: return Condition::above;
    default: return condition;
  }
}

// The processor can compare with a constant only on the right.
void move_constants_right(Graph& graph, const Block& block) {
  for (const Ref ref : block.nodes) {
    Node& node = graph[ref];
    const Ref left = node.inputs[0];
    if ((node.operation != Operation::guard && node.operation != Operation::branch) ||
        !graph.is_constant(left) || graph[left].type != Type::word) {
      continue;
    }
    std::swap(node.inputs[0], node.inputs[1]);
    node.condition = mirrored(node.condition);
  }
}

// A bounds check subtracts one from the index. Doing that again each time is cheaper than keeping
// the result in a register.
void fuse_additions(Graph& graph, const std::vector<std::uint32_t>& uses) {
  std::vector<std::uint32_t> comparisons(graph.nodes.size());
  for (const BlockIndex block : graph.order) {
    for (const Ref ref : graph.blocks[block].nodes) {
      const Node& node = graph[ref];
      const Ref sum = node.inputs[0];
      if ((node.operation != Operation::guard && node.operation != Operation::branch) ||
          graph[sum].type != Type::word || !graph.points_into(sum, graph[sum].inputs[0]) ||
          graph.is_constant(node.inputs[1]) || node.condition >= Condition::shares_bits) {
        continue;
      }
      const std::int64_t offset = graph[graph[sum].inputs[1]].immediate;
      graph[sum].fused =
          ++comparisons[sum] == uses[sum] && offset == static_cast<std::int32_t>(offset);
    }
  }
}

void fuse_loads(Graph& graph, Block& block, const std::vector<std::uint32_t>& uses) {
  std::size_t last_effect = 0;
  for (std::size_t position = 0; position < block.nodes.size(); ++position) {
    Node& node = graph[block.nodes[position]];
    // Reading later is safe as long as nothing was written in between.
    const auto is_private_load = [&](Ref ref) {
      return graph[ref].operation == Operation::load && uses[ref] == 1 &&
             graph[ref].block == node.block && ref >= block.nodes[last_effect];
    };
    const Ref first = node.inputs[0];
    if (node.operation == Operation::reinterpret && node.type == Type::real &&
        is_private_load(first)) {
      node = graph[first];
      node.type = Type::real;
      graph[first].operation = Operation::removed;
    } else if (node.operation == Operation::guard || node.operation == Operation::branch) {
      const Ref second = node.inputs[1];
      const std::int64_t bound = graph[second].immediate;
      if (is_private_load(first) && graph[first].type == Type::word &&
          (graph[first].width == 8 ||
           (graph.is_constant(second) && bound >= 0 && bound < 128 && graph[first].width != 2))) {
        graph[first].fused = true;
        if (graph[first].width != 8) node.condition = without_sign(node.condition);
      }
    } else if (effect_of(node.operation) == Effect::kept) {
      last_effect = position;
    }
  }
  boost::remove_erase_if(block.nodes, [&](Ref ref) {
    return graph[ref].fused || graph[ref].operation == Operation::removed;
  });
}

}  // namespace

void Graph::clear() {
  nodes.assign(1, {});
  blocks.assign(1, {});
  exits.assign(1, {});
  places.assign(1, {});
  order.clear();
  snapshots.clear();
  frames.clear();
  sunk_objects.clear();
}

void optimize(Graph& graph) {
  remove_trivial_phis(graph);
  remove_dead_nodes(graph);
  sink_allocations(graph);
  for (const BlockIndex block : graph.order) remove_overwritten_stores(graph, graph.blocks[block]);
  const std::vector<std::uint32_t> uses = remove_dead_nodes(graph);
  for (const BlockIndex block : graph.order) move_constants_right(graph, graph.blocks[block]);
  fuse_additions(graph, uses);
  for (const BlockIndex block : graph.order) fuse_loads(graph, graph.blocks[block], uses);
}

}  // namespace ember::jit

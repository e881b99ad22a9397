// Clean-up once the graph is whole. Most optimisation has already happened while it was built.
#include <algorithm>
#include <numeric>

#include "jit/ir.h"

namespace ember::jit {
namespace {

// A phi that only ever receives one value, or itself, is that value.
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
    std::erase_if(block.nodes, [&](Ref ref) { return uses[ref] == 0; });
    for (auto position = static_cast<std::ptrdiff_t>(block.phis.size()); position-- > 0;) {
      if (uses[block.phis[position]] != 0) continue;
      block.phis.erase(block.phis.begin() + position);
      for (const BlockIndex predecessor : block.predecessors) {
        std::vector<Ref>& arguments = graph.blocks[predecessor].arguments;
        arguments.erase(arguments.begin() + position);
      }
    }
  }
  return uses;
}

// An object that is filled in where it is made, and whose address then goes nowhere, need not be
// made: its fields were already forwarded to their readers, and an exit can make it if it must.
void sink_allocations(Graph& graph) {
  std::vector<bool> escapes(graph.nodes.size());
  std::vector<std::vector<Ref>> stores(graph.nodes.size());
  const auto escape = [&](Ref ref) {
    escapes[ref] = true;
    if (graph.points_into(ref, graph[ref].inputs[0])) escapes[graph[ref].inputs[0]] = true;
  };
  for (const BlockIndex block : graph.order) {
    for (const Ref ref : graph.blocks[block].nodes) {
      const Node& node = graph[ref];
      const Ref object = node.inputs[0];
      const bool uses_object = graph[object].operation == Operation::allocate;
      if (uses_object && graph.points_into(ref, object)) continue;
      if (uses_object && node.operation == Operation::store && node.inputs[1] == 0 &&
          graph[object].block == block) {
        stores[object].push_back(ref);
        if (!graph.points_into(node.inputs[2], object)) escape(node.inputs[2]);
      } else {
        graph.visit_inputs(ref, escape);
      }
    }
  }
  for (Ref ref = 1; ref < graph.nodes.size(); ++ref) {
    if (stores[ref].empty() || escapes[ref]) continue;
    for (const Ref store : stores[ref]) graph[store].operation = Operation::removed;
    graph.sunk_objects.push_back({ref, std::move(stores[ref])});
  }
}

// A constructor writes an object's shape once for each field, and only the last one matters.
void remove_overwritten_stores(Graph& graph, const Block& block) {
  std::vector<Ref> unobserved;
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
           (graph.is_constant(second) && bound >= 0 && bound < 128 && graph[first].width == 1))) {
        graph[first].fused = true;
      }
    } else if (effect_of(node.operation) == Effect::kept) {
      last_effect = position;
    }
  }
  std::erase_if(block.nodes, [&](Ref ref) {
    return graph[ref].fused || graph[ref].operation == Operation::removed;
  });
}

}  // namespace

const SunkObject* Graph::sunk_object(Ref ref) const {
  if (nodes[ref].operation != Operation::allocate) return nullptr;
  const auto found = std::partition_point(sunk_objects.begin(), sunk_objects.end(),
                                          [&](const auto& each) { return each.allocation < ref; });
  return found != sunk_objects.end() && found->allocation == ref ? &*found : nullptr;
}

void optimize(Graph& graph) {
  remove_trivial_phis(graph);
  remove_dead_nodes(graph);
  sink_allocations(graph);
  for (const BlockIndex block : graph.order) remove_overwritten_stores(graph, graph.blocks[block]);
  const std::vector<std::uint32_t> uses = remove_dead_nodes(graph);
  for (const BlockIndex block : graph.order) fuse_loads(graph, graph.blocks[block], uses);
}

}  // namespace ember::jit

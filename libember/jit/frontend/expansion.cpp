// The pass that expands the nodes which know the runtime's layout, and the write barrier.
#include "jit/frontend/expansion.h"

#include <algorithm>
#include <utility>

#include "jit/compiler.h"
#include "jit/frontend/state/tagged.h"
#include "jit/helpers.h"

namespace ember::jit {
namespace {

// As Heap::barrier and its other forms do.
void expand_barrier(Expansion& expansion, const Node& node) {
  Builder& ir = expansion.ir;
  const auto [owner, tag, payload] = std::tuple(node.inputs[0], node.inputs[1], node.inputs[2]);
  const auto done = [&] { expansion.done(); };
  const Test is_object{Condition::not_below, tag, tag_node(Tag::string)};
  const auto call = [&, owner = owner](auto* helper, Ref argument) {
    ir.append({.operation = Operation::call,
               .inputs = {owner, argument},
               .immediate = reinterpret_cast<std::int64_t>(helper)});
  };
  const auto remember_if_unmarked = [&, owner = owner, payload = payload] {
    if (!ir.decide(is_object)) expansion.unless(is_object, done);
    expansion.unless({Condition::not_equal, ir.load({payload, offsetof(Object, mark)}, 1),
                      ir.load({owner, offsetof(Object, mark)}, 1)},
                     done);
    if (node.inputs[3] != no_input) {
      call(helpers::item_barrier, node.inputs[3]);
    } else if (node.inputs[4] != no_input) {
      call(helpers::barrier_at, node.inputs[4]);
    } else {
      call(helpers::barrier, payload);
    }
    done();
  };
  expansion.unless(is_zero(ir.load({owner, offsetof(Object, needs_barrier)}, 1)),
                   remember_if_unmarked);
  done();
}

using Expander = void (*)(Expansion& expansion, const Node& node);

Expander expander_for(Operation operation) {
  switch (operation) {
    case Operation::find_entry: return expand_find_entry;
    case Operation::find_name: return expand_find_name;
    case Operation::find_key: return expand_find_key;
    case Operation::barrier: return expand_barrier;
    default: return nullptr;
  }
}

// A type that was checked at its load may have become known after the barrier was made.
bool is_needless_barrier(const Builder& ir, const Node& node) {
  if (node.operation != Operation::barrier) return false;
  const auto tag = known_tag(ir, node.inputs[1]);
  return tag && !Value(*tag, 0).is_object();
}

// The block may become a chain of them, whose last one takes over its edges.
void expand_block(Builder& ir, BlockIndex first) {
  Graph& graph = ir.graph;
  graph.order.push_back(first);
  const auto needs_expanding = [&](Ref ref) {
    return expander_for(graph[ref].operation) != nullptr;
  };
  if (std::none_of(graph.block(first).nodes.begin(), graph.block(first).nodes.end(),
                   needs_expanding))
    return;
  const auto nodes = std::exchange(graph.block(first).nodes, {});
  auto successors = std::exchange(graph.block(first).successors, {});
  auto arguments = std::exchange(graph.block(first).arguments, {});
  ir.switch_to(first);
  for (const Ref ref : nodes) {
    const Node node = graph[ref];
    if (!needs_expanding(ref)) {
      graph[ref].block = ir.current_block();
      graph.block(ir.current_block()).nodes.push_back(ref);
    } else if (!is_needless_barrier(ir, node)) {
      ir.origin = node.origin;
      Expansion expansion(ir, ref);
      expander_for(node.operation)(expansion, node);
      expansion.finish();
    }
  }
  const BlockIndex last = ir.current_block();
  for (const BlockIndex successor : successors) {
    auto& predecessors = graph.block(successor).predecessors;
    std::replace(predecessors.begin(), predecessors.end(), first, last);
  }
  graph.block(last).successors = std::move(successors);
  graph.block(last).arguments = std::move(arguments);
}

}  // namespace

// A node with a value becomes the phi that receives it, so that its users need not change.
Expansion::Expansion(Builder& ir, Ref node)
    : ir(ir), after_(ir.new_block(root_block)), began_cold_(is_cold()) {
  const Type type = ir.graph[node].type;
  if (type == Type::none) return;
  ir.graph[node] = {.operation = Operation::phi, .type = type, .block = after_};
  ir.graph.block(after_).phis.push_back(node);
}

void Expansion::begin(BlockIndex block, bool cold) {
  ir.graph.block(block).is_cold = cold;
  ir.graph.order.push_back(block);
  ir.switch_to(block);
}

Ref Expansion::loop(Ref first_value) {
  const BlockIndex header = ir.new_block(root_block);
  ir.graph.block(header).kind = Block::Kind::probe_header;
  ir.jump(header, {first_value});
  begin(header, is_cold());
  return ir.phi(header, Type::word);
}

void expand_runtime_operations(Graph& graph) {
  Builder ir = Builder::for_editing(graph);
  for (const BlockIndex block : std::exchange(graph.order, {})) expand_block(ir, block);
}

}  // namespace ember::jit

// Sinks the virtual objects of escape_paths.h, and makes their copies where they escape.
#include <utility>

#include "jit/ir/builder.h"
#include "jit/ir/escape_paths.h"
#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

class Sinker {
public:
  Sinker(Graph& graph, Vector<VirtualObject> objects)
      : graph_(graph), ir_(Builder::for_editing(graph)), objects_(std::move(objects)) {}

  void run() {
    for (const VirtualObject& each : objects_)
      fields_[each.object] = final_stores(graph_, each.stores);
    for (VirtualObject& each : objects_) {
      if (is_phi(each)) split_into_fields(each);
    }
    for (const VirtualObject& each : objects_) {
      if (is_phi(each)) pass_fields(each);
    }
    for (const VirtualObject& each : objects_) use_copies(each);
    for (const Copy& copy : copies_) make(copy);
    for (const VirtualObject& each : objects_) sink(each);
  }

private:
  struct Copy {
    Ref object;
    Ref original;
  };

  bool is_phi(const VirtualObject& object) const { return object.sources.front() != object.object; }
  Ref field_value(Ref object, std::size_t number) {
    return graph_[fields_[object][number]].inputs[2];
  }

  // Gives the phi stores like those of an allocation. They are in no block.
  void split_into_fields(VirtualObject& phi) {
    const Ref model = phi.sources.front();
    const BlockIndex block = graph_[phi.object].block;
    for (std::size_t number = 0; number < fields_[model].size(); ++number) {
      Node store = graph_[fields_[model][number]];
      Ref& value = store.inputs[2];
      const auto agrees = [&](Ref source) { return field_value(source, number) == value; };
      if (graph_.is_offset_from(value, model)) {
        Node pointer = graph_[value];
        pointer.inputs[0] = phi.object;
        value = graph_.add_node(pointer);
      } else if (!graph_.is_constant(value) || !std::ranges::all_of(phi.sources, agrees)) {
        value = ir_.phi(block, graph_[value].type);
        graph_[value].is_evidence = store.width < 8;
      }
      store.inputs[0] = phi.object;
      phi.stores.push_back(graph_.add_node(store));
    }
    fields_[phi.object] = phi.stores;
  }

  // The phis of a block get their arguments in the order in which they were added.
  void pass_fields(const VirtualObject& phi) {
    for (const BlockIndex from : graph_.block(graph_[phi.object].block).predecessors) {
      const Ref passed = graph_.argument_for(phi.object, from);
      for (std::size_t number = 0; number < phi.stores.size(); ++number) {
        if (graph_[field_value(phi.object, number)].operation == Operation::phi)
          graph_.block(from).arguments.push_back(field_value(passed, number));
      }
    }
  }

  void use_copies(const VirtualObject& virtual_object) {
    const Ref original = virtual_object.object;
    Map<BlockIndex, Ref> copies;
    for (const BlockIndex index : graph_.order) {
      const BlockIndex home = virtual_object.made_in[index];
      if (home == root_block) continue;
      if (home == index) {
        Node allocation = graph_[virtual_object.sources.front()];
        allocation.block = home;
        copies_.push_back({copies[home] = graph_.add_node(allocation), original});
      }
      Block& block = graph_.block(index);
      const Ref copy = copies[home];
      std::replace(block.arguments.begin(), block.arguments.end(), original, copy);
      for (const Ref ref : block.nodes) {
        Node& node = graph_[ref];
        std::replace(node.inputs.begin(), node.inputs.end(), original, copy);
        if (node.exit != Node::no_exit) replace_in_exit(ref, original, copy);
      }
    }
  }

  // A snapshot may be shared with a node that comes before the copy.
  void replace_in_exit(Ref ref, Ref original, Ref copy) {
    const auto holds_it = [&](const Snapshot::Slot& slot) { return slot.payload == original; };
    if (std::ranges::none_of(graph_.snapshot_of(ref).slots, holds_it)) return;
    Snapshot snapshot = graph_.snapshot_of(ref);
    for (Snapshot::Slot& slot : snapshot.slots) {
      if (holds_it(slot)) slot.payload = copy;
    }
    graph_[ref].exit = graph_.add_exit_like(graph_[ref].exit, std::move(snapshot));
  }

  void make(const Copy& copy) {
    const BlockIndex block = graph_[copy.object].block;
    const Ref branch = graph_.block(graph_.block(block).predecessors[0]).nodes.back();
    graph_[copy.object].exit = graph_[branch].exit;
    const auto rest = std::exchange(graph_.block(block).nodes, {copy.object});
    ir_.switch_to(block);
    ir_.origin = graph_[copy.object].origin;
    for (const Ref field : fields_[copy.original]) {
      const Node store = graph_[field];
      Ref value = store.inputs[2];
      if (graph_.is_offset_from(value, copy.original))
        value = ir_.binary(Operation::add, copy.object, graph_[value].inputs[1]);
      ir_.store({copy.object, store.immediate}, value, store.width);
    }
    auto& nodes = graph_.block(block).nodes;
    nodes.insert(nodes.end(), rest.begin(), rest.end());
  }

  void sink(const VirtualObject& object) {
    if (is_phi(object)) {
      Block& block = graph_.block(graph_[object.object].block);
      graph_.remove_phi(block, std::ranges::find(block.phis, object.object) - block.phis.begin());
    }
    graph_.sink(object.object, {.size = object.size,
                                .stores = {object.stores.begin(), object.stores.end()},
                                .is_merged = is_phi(object)});
  }

  Graph& graph_;
  Builder ir_;
  Vector<VirtualObject> objects_;
  Map<Ref, List<Ref, 16>> fields_;  // By object: a store for each.
  Vector<Copy> copies_;
};

}  // namespace

void sink_partial_escapes(Graph& graph) {
  Vector<VirtualObject> objects = find_virtual_objects(graph);
  bool has_changed = !objects.empty();
  if (has_changed) {
    Sinker(graph, std::move(objects)).run();
    graph.remove_sunk_nodes();
    remove_trivial_phis(graph);
  }
  for (const BlockIndex block : graph.order) {
    Node& terminator = graph[graph.block(block).nodes.back()];
    if (terminator.operation == Operation::branch)
      has_changed |= std::exchange(terminator.exit, Node::no_exit) != Node::no_exit;
  }
  if (has_changed) remove_dead_code(graph);
}

}  // namespace ember::jit

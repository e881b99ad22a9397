// The nodes that every graph starts with, and the search for sunk objects.
#include "jit/ir/graph.h"

#include <algorithm>
#include <boost/range/algorithm_ext/erase.hpp>

namespace ember::jit {

void Graph::clear() {
  nodes_.assign(1, {});
  for (int value = 0; value < small_constant_count; ++value)
    add_node({.operation = Operation::constant, .type = Type::word, .immediate = value});
  add_node({.operation = Operation::base, .type = Type::word});
  add_node({.operation = Operation::thread, .type = Type::word});
  assert(nodes_[frame_base].operation == Operation::base && current_thread == node_count() - 1);
  blocks_.assign(1, {});
  exits.assign(1, {});
  origins.assign(1, {});
  order.clear();
  snapshots.clear();
  frames.clear();
  sunk_objects.clear();
  loops.clear();
}

void Graph::remove_phi(Block& owner, std::ptrdiff_t position) {
  owner.phis.erase(owner.phis.begin() + position);
  for (const BlockIndex from : owner.predecessors) {
    List<Ref>& arguments = block(from).arguments;
    arguments.erase(arguments.begin() + position);
  }
}

void Graph::sink(Ref ref, SunkObject object) {
  (*this)[ref].operation = Operation::sunk;
  (*this)[ref].immediate = std::ssize(sunk_objects);
  sunk_objects.push_back(std::move(object));
}

void Graph::remove_sunk_nodes() {
  for (const BlockIndex index : order) {
    boost::remove_erase_if(block(index).nodes, [&](Ref ref) {
      return sunk_object(ref) != nullptr || sunk_object((*this)[ref].inputs[0]) != nullptr;
    });
  }
}

std::uint32_t Graph::add_exit_like(std::uint32_t exit, Snapshot snapshot) {
  ExitPoint point = exits[exit];
  point.snapshot = static_cast<std::uint32_t>(snapshots.size());
  snapshots.push_back(std::move(snapshot));
  exits.push_back(point);
  return static_cast<std::uint32_t>(exits.size() - 1);
}

List<Ref> Graph::sunk_objects_at(Ref ref) const {
  List<Ref> objects;
  const auto add = [&](Ref value) {
    if (sunk_object(value) == nullptr) return;
    Budget::spend(objects.size());
    if (std::find(objects.begin(), objects.end(), value) == objects.end()) objects.push_back(value);
  };
  for (const Snapshot::Slot& slot : snapshot_of(ref).slots) add(slot.payload);
  // The list grows as its objects turn out to hold others.
  for (std::size_t index = 0; index < objects.size(); ++index)
    visit_stores_before(objects[index], ref, [&](const Node& store) { add(store.inputs[2]); });
  return objects;
}

}  // namespace ember::jit

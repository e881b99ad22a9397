// Making guards and exits, and moving a check of a type up to the load.
#include "jit/frontend/state/guards.h"

#include <algorithm>
#include <utility>

namespace ember::jit {
namespace {

// load_for_checking makes three nodes in a row, and the first is the tag.
constexpr Ref reserved_guard_after(Ref tag) { return tag + 1; }
constexpr Ref payload_after(Ref tag) { return tag + 2; }

}  // namespace

void Guards::fill_in(Snapshot& snapshot, int offset) {
  flow_.frame().fill_in(snapshot);
  snapshot.frame = here_.activation().frame;
  snapshot.pc = &here_.function().code[offset];
  snapshot.next_node = ir_.graph.node_count();
  snapshot.uncharged_fuel = flow_.fuel().uncharged;
}

void Guards::take_snapshot() {
  fill_in(snapshot_, here_.offset());
  snapshot_index_.reset();
}

void Guards::restore_snapshot(const Snapshot& snapshot) {
  snapshot_ = snapshot;
  snapshot_index_.reset();
}

std::uint32_t Guards::add_exit(std::size_t snapshot, Speculation speculation) {
  Vector<ExitPoint>& exits = ir_.graph.exits;
  exits.push_back({static_cast<std::uint32_t>(snapshot),
                   {&here_.function(), static_cast<std::uint32_t>(here_.offset()), speculation},
                   !here_.has_failed(Speculation::hoisting)});
  return static_cast<std::uint32_t>(exits.size() - 1);
}

std::uint32_t Guards::new_exit(Speculation speculation) {
  if (!flow_.is_reachable()) return Node::no_exit;
  assert(snapshot_.pc == &here_.feedback() && snapshot_.frame == here_.activation().frame);
  if (!snapshot_index_) {
    snapshot_index_ = ir_.graph.snapshots.size();
    ir_.graph.snapshots.push_back(snapshot_);
  }
  return add_exit(*snapshot_index_, speculation);
}

// Only an object that the frame holds can be needed after the branch.
std::uint32_t Guards::offer_exit() {
  const Graph& graph = ir_.graph;
  const auto holds_new_object = [&](const Snapshot::Slot& slot) {
    return may_be_new_object(graph, slot.payload);
  };
  if (!ir_.optimizations.has(Optimization::partial_escapes) ||
      std::none_of(snapshot_.slots.begin(), snapshot_.slots.end(), holds_new_object) ||
      snapshot_.pc != &here_.feedback() || snapshot_.frame != here_.activation().frame) {
    return Node::no_exit;
  }
  for (Ref ref = snapshot_.next_node; ref < graph.node_count(); ++ref) {
    const Operation operation = graph[ref].operation;
    const bool is_test = operation == Operation::guard || operation == Operation::branch;
    if (effect_of(operation) >= Effect::observable && !is_test) return Node::no_exit;
  }
  return new_exit(Speculation::none);
}

void Guards::require(Test test, Speculation speculation) {
  if (const auto known = ir_.decide(test); known || !flow_.is_reachable()) {
    if (known == false) exit(speculation);
    return;
  }
  ir_.append({.operation = Operation::guard,
              .condition = test.condition,
              .inputs = {ir_.resolve(test.left), ir_.resolve(test.right)},
              .exit = new_exit(speculation)});
  ir_.assume(test);
}

void Guards::exit(Speculation speculation) {
  ir_.append({.operation = Operation::exit, .exit = new_exit(speculation)});
  flow_.end_path();
}

void Guards::check_fuel(int offset) {
  if (!flow_.is_reachable()) return;
  const int amount = std::exchange(flow_.fuel(), {}).uncharged;
  Vector<Snapshot>& snapshots = ir_.graph.snapshots;
  fill_in(snapshots.emplace_back(), offset);
  ir_.append({.operation = Operation::charge_fuel,
              .exit = add_exit(snapshots.size() - 1, Speculation::none),
              .immediate = amount});
}

Ref Guards::expect(Tagged value, Tag tag, Speculation speculation) {
  can_check_at_load(value, tag) ? check_at_load(value, tag) : require(is(value, tag), speculation);
  return ir_.as_type(payload_type(tag), value.payload);
}

Tagged Guards::load_for_checking(Address tag_address, Address payload_address) {
  const Ref tag = ir_.load(tag_address, 1);
  if (here_.has_failed(Speculation::loaded_type) ||
      !ir_.optimizations.has(Optimization::early_type_checks)) {
    return {tag, ir_.load(payload_address)};
  }
  ir_.append({.operation = Operation::reserved_guard, .exit = new_exit(Speculation::loaded_type)});
  const Ref payload = ir_.load(payload_address);
  assert(payload == payload_after(tag));
  return {tag, payload};
}

// With no branch in between, every way from the load would have come to this check.
bool Guards::can_check_at_load(Tagged value, Tag tag) const {
  const Ref reserved = reserved_guard_after(value.tag);
  return flow_.is_reachable() && reserved < ir_.graph.node_count() &&
         ir_.graph[reserved].operation == Operation::reserved_guard &&
         ir_.graph[reserved].block == ir_.current_block() && !ir_.decide(is(value, tag));
}

// Checked where it is loaded, a value needs one register rather than two, and of the right type.
void Guards::check_at_load(Tagged value, Tag tag) {
  Graph& graph = ir_.graph;
  const Ref payload = payload_after(value.tag);
  Node& guard = graph[reserved_guard_after(value.tag)];
  guard.operation = Operation::guard;
  guard.inputs = {value.tag, tag_node(tag)};
  ir_.substitute(value.tag, tag_node(tag), payload);
  ir_.assume(is(value, tag));

  const auto correct = [&](Snapshot& snapshot) {
    Budget::spend(snapshot.slots.size());
    for (Snapshot::Slot& slot : snapshot.slots) {
      if (slot.tag == value.tag) slot.tag = tag_node(tag);
    }
  };
  std::for_each(graph.snapshots.begin() + graph.exits[guard.exit].snapshot, graph.snapshots.end(),
                correct);
  correct(snapshot_);

  if (tag != Tag::floating) return;
  for (Ref ref = payload; ref < graph.node_count(); ++ref) {
    const Node& node = graph[ref];
    const bool takes_either =
        node.operation == Operation::store || node.operation == Operation::barrier;
    if (!takes_either && std::count(node.inputs.begin(), node.inputs.end(), payload) != 0) return;
  }
  graph[payload].type = Type::floating;
}

}  // namespace ember::jit

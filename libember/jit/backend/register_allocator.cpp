// Choosing registers and spill slots.
#include "jit/backend/register_allocator.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace ember::jit {
namespace {

constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();
// What a loop's invariants leave free of each kind, for the values that a pass computes.
constexpr int kept_for_temporaries = 2;

constexpr RegisterMask bit(int number) { return RegisterMask{1} << number; }

}  // namespace

std::optional<int> RegisterAllocator::Assignment::find(Ref ref) const {
  // With no early way out, this becomes a few vector instructions.
  int found = 0;
  for (int number = 0; number < max_machine_registers; ++number)
    found |= values[number] == ref ? number + 1 : 0;
  return found != 0 ? std::optional(found - 1) : std::nullopt;
}

void RegisterAllocator::Assignment::put(int number, Ref ref, bool is_in_slot) {
  assert(is_free(number));
  values[number] = ref;
  occupied |= bit(number);
  if (is_in_slot) spilled |= bit(number);
}

void RegisterAllocator::Assignment::clear(int number) {
  values[number] = no_input;
  occupied &= ~bit(number);
  spilled &= ~bit(number);
}

RegisterAllocator::RegisterAllocator(const Graph& graph, const RegisterModel& model, Mover& mover)
    : graph_(graph),
      model_(model),
      mover_(mover),
      liveness_(graph),
      spill_slots_(graph.node_count()),
      entries_(graph.block_count()),
      last_use_(graph.node_count()) {}

void RegisterAllocator::begin_block(BlockIndex index) {
  const Block& block = graph_.block(index);
  assert(entries_[index].has_value() != block.predecessors.empty());
  block_ = index;
  now_ = entries_[index].value_or(Assignment{});
  if (block.predecessors.empty()) {
    now_.put(model_.base, frame_base, false);
    now_.put(model_.thread, current_thread, false);
  }
  // Only a jump has already left out the values that this block has no use for.
  if (block.predecessors.size() <= 1 && block.phis.empty()) {
    visit_registers(now_.occupied, [&](int number) {
      if (!liveness_.is_live_into(index, now_.values[number])) now_.clear(number);
    });
  }
  for (const Ref ref : block.nodes) {
    for (const Ref input : liveness_.needed_by(ref)) last_use_[input] = liveness_.position(ref);
  }
}

void RegisterAllocator::begin_node(Ref ref) {
  Budget::spend(16 + 2 * liveness_.needed_by(ref).size());
  node_ = ref;
  locked_ = 0;
  has_released_inputs_ = false;
}

ValueLocation RegisterAllocator::spill_slot(Ref ref) {
  if (!spill_slots_[ref]) {
    if (spill_slot_count_ == std::tuple_size_v<decltype(Workspace::spill_slots)>)
      throw OverBudget{};
    spill_slots_[ref] = static_cast<std::uint16_t>(spill_slot_count_++);
  }
  return {ValueLocation::Kind::spill_slot, *spill_slots_[ref]};
}

ValueLocation RegisterAllocator::locate(Ref ref) {
  if (const Node& node = graph_[ref]; node.operation == Operation::constant)
    return ValueLocation::constant(node.immediate);
  const auto number = now_.find(ref);
  assert(number || spill_slots_[ref]);
  return number ? ValueLocation::in_register(*number) : spill_slot(ref);
}

// Inside a loop, a use in its next pass is nearer than any use after it.
std::uint32_t RegisterAllocator::distance_to_next_use(Ref ref) const {
  const std::uint32_t now = liveness_.position(node_);
  const auto loop = liveness_.loop_around(block_);
  const auto next = liveness_.next_use(ref, now);
  if (next && (!loop || *next <= loop->last)) return *next - now;
  if (loop && liveness_.is_used_in(ref, *loop) && liveness_.is_live_into(loop->header, ref))
    return loop->last - now + *liveness_.next_use(ref, loop->first) - loop->first;
  return next ? never / 2 + *next : never;
}

std::optional<int> RegisterAllocator::free_register(const Assignment& assignment, Ref ref) const {
  for (const int number : registers_for(ref)) {
    if (assignment.is_free(number)) return number;
  }
  return std::nullopt;
}

void RegisterAllocator::evict(RegisterMask registers) {
  visit_registers(registers & now_.occupied, [&](int number) {
    if (!now_.is_spilled(number))
      mover_.move(spill_slot(now_.values[number]), ValueLocation::in_register(number));
    now_.clear(number);
  });
}

int RegisterAllocator::take_register(Ref ref) {
  if (const auto number = free_register(now_, ref)) return *number;
  std::optional<int> victim;
  std::uint64_t furthest = 0;
  for (const int number : registers_for(ref)) {
    // A vector would not fit a spill slot.
    if ((locked_ & bit(number)) != 0 || graph_[now_.values[number]].is_vector()) continue;
    // One that needs no store costs half as much to evict.
    const std::uint64_t distance = std::uint64_t{distance_to_next_use(now_.values[number])}
                                   << (now_.is_spilled(number) ? 1 : 0);
    if (distance < furthest) continue;
    furthest = distance;
    victim = number;
  }
  assert(victim.has_value());
  evict(bit(*victim));
  return *victim;
}

int RegisterAllocator::use(Ref ref) {
  auto number = now_.find(ref);
  if (!number) {
    const ValueLocation source = locate(ref);
    number = take_register(ref);
    mover_.move(ValueLocation::in_register(*number), source);
    now_.put(*number, ref, true);
  }
  locked_ |= bit(*number);
  return *number;
}

// Positions only grow, so a last use in an earlier block is never taken for one still to come.
void RegisterAllocator::release_if_dead(Ref ref) {
  if (last_use_[ref] > liveness_.position(node_) || liveness_.is_live_out_of(block_, ref)) return;
  if (const auto number = now_.find(ref)) now_.clear(*number);
}

void RegisterAllocator::release_inputs() {
  if (std::exchange(has_released_inputs_, true)) return;
  for (const Ref input : liveness_.needed_by(node_)) release_if_dead(input);
  // A constant has a register only for the node that asked for one.
  visit_registers(locked_, [&](int number) {
    if (graph_.is_constant(now_.values[number])) now_.clear(number);
  });
}

int RegisterAllocator::define(std::optional<int> preferred) {
  const auto is_available = [&, choices = registers_for(node_)](std::optional<int> number) {
    return number && now_.is_free(*number) &&
           std::find(choices.begin(), choices.end(), *number) != choices.end();
  };
  // A value on its way to a phi is best made where that lives.
  if (const OptionalRef phi = liveness_.phi_fed_by(node_); phi && entries_[graph_[*phi].block]) {
    const auto home = entries_[graph_[*phi].block]->find(*phi);
    if (is_available(home)) preferred = home;
  }
  const int number = is_available(preferred) ? *preferred : take_register(node_);
  now_.put(number, node_, false);
  locked_ |= bit(number);
  return number;
}

void RegisterAllocator::end_node() {
  release_inputs();
  if (graph_[node_].type != Type::none) release_if_dead(node_);
}

// Each is spilled on the way in, so that no pass of the loop has to store it.
void RegisterAllocator::seat_invariants(Assignment& entry, BlockIndex header,
                                        Liveness::Range loop) const {
  Budget::spend(liveness_.long_lived().size());
  List<std::pair<std::size_t, Ref>, 16> by_uses;
  for (const Ref ref : liveness_.long_lived()) {
    const std::size_t uses = liveness_.is_live_into(header, ref) ? liveness_.uses_in(ref, loop) : 0;
    if (uses > 0) by_uses.emplace_back(uses, ref);
  }
  std::sort(by_uses.begin(), by_uses.end(), std::greater<>());

  List<Ref, 16> homeless;
  for (const std::span<const int> kind : {model_.for_words, model_.for_doubles}) {
    auto room =
        std::count_if(kind.begin(), kind.end(), [&](int each) { return entry.is_free(each); });
    for (const auto& [uses, ref] : by_uses) {
      if (registers_for(ref).data() != kind.data() || room-- <= kept_for_temporaries) continue;
      const auto number = now_.find(ref);
      number&& entry.is_free(*number) ? entry.put(*number, ref, true) : homeless.push_back(ref);
    }
  }
  for (const Ref ref : homeless) entry.put(*free_register(entry, ref), ref, true);
}

// Values stay where they are. A loop gives its registers to its phis, then to what it uses most.
RegisterAllocator::Assignment RegisterAllocator::choose_entry(BlockIndex target) const {
  const Block& block = graph_.block(target);
  const List<Ref>& arguments = graph_.block(block_).arguments;
  const bool is_loop = block.kind == Block::Kind::loop_header;
  Assignment entry = now_;
  visit_registers(now_.occupied, [&](int number) {
    if (is_loop || !liveness_.is_live_into(target, now_.values[number])) entry.clear(number);
  });
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto number = now_.find(arguments[index]);
    if (number && entry.is_free(*number)) entry.put(*number, block.phis[index], false);
  }
  for (const Ref phi : block.phis) {
    const auto number = free_register(entry, phi);
    if (number && !entry.find(phi)) entry.put(*number, phi, false);
  }
  if (is_loop) seat_invariants(entry, target, *liveness_.loop_around(target));
  return entry;
}

void RegisterAllocator::pass_to(BlockIndex target) {
  Budget::spend(max_machine_registers);
  if (!entries_[target]) entries_[target] = choose_entry(target);
  Assignment& entry = *entries_[target];
  const Block& block = graph_.block(target);
  // Until its code is written, a block can still do without a value's being in its slot.
  const bool can_adapt = block.kind != Block::Kind::loop_header &&
                         liveness_.position(block.nodes.front()) > liveness_.position(node_);
  Moves moves;
  visit_registers(now_.occupied & ~now_.spilled, [&](int number) {
    const Ref ref = now_.values[number];
    if (!liveness_.is_live_into(target, ref)) return;
    const auto home = entry.values[number] == ref ? number : entry.find(ref);
    if (home && can_adapt) entry.spilled &= ~bit(*home);
    if (!home || entry.is_spilled(*home))
      moves.push_back({spill_slot(ref), ValueLocation::in_register(number)});
  });
  visit_registers(entry.occupied, [&](int number) {
    const Ref wanted = entry.values[number];
    if (wanted != now_.values[number] && graph_[wanted].block != target)
      moves.push_back({ValueLocation::in_register(number), locate(wanted)});
  });
  for (std::size_t index = 0; index < block.phis.size(); ++index) {
    const auto number = entry.find(block.phis[index]);
    moves.push_back({number ? ValueLocation::in_register(*number) : spill_slot(block.phis[index]),
                     locate(graph_.block(block_).arguments[index])});
  }
  if (!moves.empty()) mover_.move_together(std::move(moves));
}

}  // namespace ember::jit

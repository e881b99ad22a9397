// Choosing registers and spill slots.
#include "jit/backend/register_allocator.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace ember::jit {
namespace {

constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

std::optional<int> find_in(const RegisterFile& file, Ref ref) {
  // With no early way out, this becomes a few vector instructions.
  int found = 0;
  for (int number = 0; number < max_machine_registers; ++number)
    found |= file[number] == ref ? number + 1 : 0;
  return found != 0 ? std::optional(found - 1) : std::nullopt;
}

}  // namespace

RegisterAllocator::RegisterAllocator(const Graph& graph, const RegisterModel& model, Mover& mover)
    : graph_(graph),
      model_(model),
      mover_(mover),
      liveness_(graph),
      spill_slots_(graph.node_count()),
      last_use_(graph.node_count()) {}

void RegisterAllocator::begin_walk() { entries_.assign(graph_.block_count(), std::nullopt); }

void RegisterAllocator::begin_block(BlockIndex index) {
  const Block& block = graph_.block(index);
  assert(entries_[index].has_value() != block.predecessors.empty());
  block_ = index;
  registers_ = entries_[index].value_or(RegisterFile{});
  // Only after a branch can the entry hold values that this block has no use for.
  if (block.predecessors.size() == 1 && block.phis.empty()) {
    visit_occupied(registers_, [&](int number) {
      if (!liveness_.is_live_into(index, registers_[number])) registers_[number] = no_input;
    });
  }
  for (const Ref ref : block.phis) last_use_[ref] = 0;
  for (const Ref ref : block.nodes) {
    last_use_[ref] = 0;
    for (const Ref input : liveness_.needed_by(ref)) last_use_[input] = liveness_.position(ref);
  }
  for (const Ref phi : block.phis) store_if_spilled(phi);
}

void RegisterAllocator::begin_node(Ref ref) {
  Budget::spend(16 + 2 * liveness_.needed_by(ref).size());
  node_ = ref;
  locked_ = 0;
  has_released_inputs_ = false;
}

std::optional<int> RegisterAllocator::register_of(Ref ref) const {
  if (ref == frame_base) return model_.base;
  if (ref == current_thread) return model_.thread;
  return find_in(registers_, ref);
}

ValueLocation RegisterAllocator::spill_slot(Ref ref) {
  if (!spill_slots_[ref]) {
    if (spill_slot_count_ == std::tuple_size_v<decltype(Workspace::spill_slots)>)
      throw OverBudget{};
    spill_slots_[ref] = static_cast<std::uint16_t>(spill_slot_count_++);
  }
  return {ValueLocation::Kind::spill_slot, *spill_slots_[ref]};
}

void RegisterAllocator::store_if_spilled(Ref ref) {
  if (!spill_slots_[ref]) return;
  if (const auto number = register_of(ref))
    mover_.move(spill_slot(ref), ValueLocation::in_register(*number));
}

ValueLocation RegisterAllocator::locate(Ref ref) {
  if (const Node& node = graph_[ref]; node.operation == Operation::constant)
    return ValueLocation::constant(node.immediate);
  const auto number = register_of(ref);
  return number ? ValueLocation::in_register(*number) : spill_slot(ref);
}

void RegisterAllocator::locate_needed() {
  for (const Ref input : liveness_.needed_by(node_)) locate(input);
}

// Inside a loop, a use in its next pass is nearer than any use after it.
std::uint32_t RegisterAllocator::distance_to_next_use(Ref ref) const {
  const std::uint32_t now = liveness_.position(node_);
  const auto loop = liveness_.loop_around(block_);
  const auto next = liveness_.next_use(ref, now);
  if (next && (!loop || *next <= loop->last)) return *next - now;
  if (loop && liveness_.is_used_in(ref, *loop) && graph_[ref].operation != Operation::phi &&
      liveness_.position(ref) < loop->first) {
    return loop->last - now + *liveness_.next_use(ref, loop->first) - loop->first;
  }
  return next ? never / 2 + *next : never;
}

std::optional<int> RegisterAllocator::free_register(const RegisterFile& file, Ref ref) const {
  for (const int number : registers_for(ref)) {
    if (file[number] == no_input) return number;
  }
  return std::nullopt;
}

int RegisterAllocator::take_register(Ref ref) {
  if (const auto number = free_register(registers_, ref)) return *number;
  std::optional<int> victim;
  std::uint32_t furthest = 0;
  for (const int number : registers_for(ref)) {
    if ((locked_ >> number & 1) != 0) continue;
    const std::uint32_t distance = distance_to_next_use(registers_[number]);
    if (distance < furthest) continue;
    furthest = distance;
    victim = number;
  }
  assert(victim.has_value());
  return *victim;
}

int RegisterAllocator::use(Ref ref) {
  auto number = register_of(ref);
  if (!number) {
    const ValueLocation source = locate(ref);
    number = take_register(ref);
    mover_.move(ValueLocation::in_register(*number), source);
    registers_[*number] = ref;
  }
  locked_ |= 1U << *number;
  return *number;
}

void RegisterAllocator::release_if_dead(Ref ref) {
  if (last_use_[ref] > liveness_.position(node_) || liveness_.is_live_out_of(block_, ref)) return;
  if (const auto number = find_in(registers_, ref)) registers_[*number] = no_input;
}

void RegisterAllocator::release_inputs() {
  if (std::exchange(has_released_inputs_, true)) return;
  for (const Ref input : liveness_.needed_by(node_)) release_if_dead(input);
  // A constant has a register only for the node that asked for one.
  for (std::uint32_t rest = locked_; rest != 0; rest &= rest - 1) {
    Ref& held = registers_[std::countr_zero(rest)];
    if (graph_.is_constant(held)) held = no_input;
  }
}

int RegisterAllocator::define(std::optional<int> preferred) {
  const auto is_available = [&, choices = registers_for(node_)](std::optional<int> number) {
    return number && registers_[*number] == no_input &&
           std::find(choices.begin(), choices.end(), *number) != choices.end();
  };
  // A value on its way round a loop is best made where its phi lives.
  if (const OptionalRef phi = liveness_.phi_fed_by(node_); phi && entries_[graph_[*phi].block]) {
    const auto home = find_in(*entries_[graph_[*phi].block], *phi);
    if (is_available(home)) preferred = home;
  }
  const int number = is_available(preferred) ? *preferred : take_register(node_);
  registers_[number] = node_;
  locked_ |= 1U << number;
  return number;
}

void RegisterAllocator::end_node() {
  release_inputs();
  if (graph_[node_].type == Type::none) return;
  store_if_spilled(node_);
  release_if_dead(node_);
}

// Values stay where they are. A loop gives up the registers of those that it does not use, and
// takes in those that it does.
RegisterFile RegisterAllocator::choose_entry(BlockIndex target) const {
  const Block& block = graph_.block(target);
  const List<Ref>& arguments = graph_.block(block_).arguments;
  const auto loop =
      block.kind == Block::Kind::loop_header ? liveness_.loop_around(target) : std::nullopt;
  const auto is_wanted = [&](Ref ref) {
    return liveness_.is_live_into(target, ref) && (!loop || liveness_.is_used_in(ref, *loop));
  };
  RegisterFile entry = registers_;
  visit_occupied(registers_, [&](int number) {
    if (!is_wanted(entry[number])) entry[number] = no_input;
  });
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto number = find_in(registers_, arguments[index]);
    if (number && entry[*number] == no_input) entry[*number] = block.phis[index];
  }
  const auto seat = [&](Ref ref) {
    const auto number = free_register(entry, ref);
    if (number && !find_in(entry, ref)) entry[*number] = ref;
  };
  std::for_each(block.phis.begin(), block.phis.end(), seat);
  if (!loop) return entry;
  Budget::spend(liveness_.long_lived().size());
  for (const Ref ref : liveness_.long_lived()) {
    if (is_wanted(ref)) seat(ref);
  }
  return entry;
}

void RegisterAllocator::pass_to(BlockIndex target) {
  Budget::spend(max_machine_registers);
  if (!entries_[target]) entries_[target] = choose_entry(target);
  const RegisterFile& entry = *entries_[target];
  const Block& block = graph_.block(target);
  Moves moves;
  visit_occupied(entry, [&](int number) {
    const Ref wanted = entry[number];
    if (wanted != registers_[number] && graph_[wanted].block != target)
      moves.push_back({ValueLocation::in_register(number), locate(wanted)});
  });
  for (std::size_t index = 0; index < block.phis.size(); ++index) {
    const auto number = find_in(entry, block.phis[index]);
    moves.push_back({number ? ValueLocation::in_register(*number) : spill_slot(block.phis[index]),
                     locate(graph_.block(block_).arguments[index])});
  }
  if (!moves.empty()) mover_.move_together(std::move(moves));
}

}  // namespace ember::jit

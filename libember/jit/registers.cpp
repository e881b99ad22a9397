// Liveness, and choosing registers and spill slots.
#include "jit/registers.h"

#include <algorithm>
#include <bit>
#include <boost/range/algorithm_ext/erase.hpp>
#include <limits>
#include <span>
#include <utility>

namespace ember::jit {
namespace {

// Those that a C++ function preserves come first.
constexpr std::array word_registers = {3, 5, 12, 13, 14, 7, 8, 9, 10};
constexpr std::array real_registers = {16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30};
constexpr std::uint32_t never = std::numeric_limits<std::uint32_t>::max();

std::span<const int> registers_for(Type type) {
  return type == Type::real ? std::span<const int>(real_registers) : word_registers;
}

int find_in(const RegisterFile& file, Ref ref) {
  // With no early way out, this becomes a few vector instructions.
  int found = -1;
  for (int number = 0; number < register_count; ++number)
    found = std::max(found, file[number] == ref ? number : -1);
  return found;
}

}  // namespace

void Mover::move_together(Moves moves) {
  boost::remove_erase_if(moves, [](const Move& each) { return each.to == each.from; });
  while (!moves.empty()) {
    const auto ready = std::find_if(moves.begin(), moves.end(), [&](const Move& candidate) {
      return std::none_of(moves.begin(), moves.end(),
                          [&](const Move& other) { return other.from == candidate.to; });
    });
    if (ready != moves.end()) {
      move(ready->to, ready->from);
      moves.erase(ready);
      continue;
    }
    // Only cycles are left. Setting one value aside opens one.
    const Location blocked = moves.front().to;
    const Location aside = Location::in_register(second_scratch_register);
    move(aside, blocked);
    for (Move& each : moves) {
      if (each.from == blocked) each.from = aside;
    }
  }
}

void RegisterAllocator::RefSet::add_all(const RefSet& other) {
  for (std::size_t index = 0; index < words_.size(); ++index) words_[index] |= other.words_[index];
}

RegisterAllocator::RegisterAllocator(const Graph& graph)
    : graph_(graph),
      position_(graph.nodes.size()),
      uses_(graph.nodes.size()),
      feeds_phi_(graph.nodes.size()),
      loops_(graph.blocks.size()),
      live_before_(graph.blocks.size(), RefSet(graph.nodes.size())),
      spill_slots_(graph.nodes.size(), -1),
      last_use_(graph.nodes.size()),
      live_out_(graph.nodes.size()) {
  number_nodes();
  find_live_values();
}

void RegisterAllocator::number_nodes() {
  std::uint32_t position = 0;
  for (const BlockIndex index : graph_.order) {
    for (const Ref ref : graph_.blocks[index].nodes) {
      position_[ref] = ++position;
      const auto need = [&](Ref input) {
        if (graph_.is_computed(input)) needed_.push_back(input);
      };
      graph_.visit_inputs(ref, need);
      for (std::size_t each = needed_ends_.back(); each < needed_.size(); ++each)
        uses_[needed_[each]].push_back(position);
      graph_.visit_exit_inputs(ref, need);
      needed_ends_.push_back(static_cast<std::uint32_t>(needed_.size()));
    }
  }
  // Inner loops come later in the order, and so overwrite outer ones.
  for (auto header = graph_.order.begin(); header != graph_.order.end(); ++header) {
    const Block& block = graph_.blocks[*header];
    if (!block.is_loop) continue;
    Loop loop{position_[block.nodes.front()], 0};
    for (const BlockIndex index : block.predecessors) {
      const Block& predecessor = graph_.blocks[index];
      loop.last = std::max(loop.last, position_[predecessor.nodes.back()]);
      for (std::size_t each = 0; each < block.phis.size(); ++each) {
        feeds_phi_[predecessor.arguments[each]] = block.phis[each];
      }
    }
    for (auto member = header; member != graph_.order.end() &&
                               position_[graph_.blocks[*member].nodes.front()] <= loop.last;
         ++member) {
      loops_[*member] = loop;
    }
  }
}

void RegisterAllocator::find_live_after(BlockIndex block) {
  const auto& successors = graph_.blocks[block].successors;
  live_out_ = live_before_[successors.empty() ? 0 : successors[0]];
  if (successors.size() == 2) live_out_.add_all(live_before_[successors[1]]);
}

void RegisterAllocator::find_live_values() {
  for (bool changed = true; changed;) {
    changed = false;
    for (auto index = graph_.order.rbegin(); index != graph_.order.rend(); ++index) {
      const Block& block = graph_.blocks[*index];
      find_live_after(*index);
      RefSet& live = live_out_;
      for (auto ref = block.nodes.rbegin(); ref != block.nodes.rend(); ++ref) {
        live.remove(*ref);
        for (const Ref input : needed_by(*ref)) live.add(input);
      }
      for (const Ref phi : block.phis) live.remove(phi);
      if (live == live_before_[*index]) continue;
      std::swap(live_before_[*index], live);
      changed |= block.is_loop;
    }
  }
}

void RegisterAllocator::begin_walk(Mover& mover) {
  mover_ = &mover;
  entries_.assign(graph_.blocks.size(), std::nullopt);
  std::fill(last_use_.begin(), last_use_.end(), 0);
}

void RegisterAllocator::begin_block(BlockIndex index) {
  const Block& block = graph_.blocks[index];
  block_ = index;
  registers_ = entries_[index].value_or(RegisterFile{});
  find_live_after(index);
  for (Ref& held : registers_) {
    if (graph_[held].block != index && !live_before_[index].has(held)) held = 0;
  }
  for (const Ref ref : block.nodes) {
    for (const Ref input : needed_by(ref)) last_use_[input] = position_[ref];
  }
  for (const Ref phi : block.phis) store_if_spilled(phi);
}

void RegisterAllocator::begin_node(Ref ref) {
  node_ = ref;
  locked_ = 0;
  released_ = false;
}

int RegisterAllocator::register_of(Ref ref) const {
  if (graph_[ref].operation == Operation::pinned) return static_cast<int>(graph_[ref].immediate);
  return find_in(registers_, ref);
}

Location RegisterAllocator::spill_slot(Ref ref) {
  if (spill_slots_[ref] < 0) spill_slots_[ref] = static_cast<int>(spill_slot_count_++);
  return {Location::Kind::spill_slot, spill_slots_[ref]};
}

void RegisterAllocator::store_if_spilled(Ref ref) {
  const int number = register_of(ref);
  if (spill_slots_[ref] >= 0 && number >= 0) {
    mover_->move(spill_slot(ref), Location::in_register(number));
  }
}

Location RegisterAllocator::locate(Ref ref) {
  if (graph_.is_constant(ref)) return {Location::Kind::constant, graph_[ref].immediate};
  const int number = register_of(ref);
  return number >= 0 ? Location::in_register(number) : spill_slot(ref);
}

bool RegisterAllocator::is_used_in(Ref ref, Loop loop) const {
  const auto first = std::lower_bound(uses_[ref].begin(), uses_[ref].end(), loop.first);
  return first != uses_[ref].end() && *first <= loop.last;
}

std::uint32_t RegisterAllocator::distance_to_next_use(Ref ref) const {
  const List<std::uint32_t>& uses = uses_[ref];
  const std::uint32_t now = position_[node_];
  const Loop loop = loops_[block_];
  const auto next = std::lower_bound(uses.begin(), uses.end(), now);
  if (next != uses.end() && (loop.last == 0 || *next <= loop.last)) return *next - now;
  if (loop.last != 0 && is_used_in(ref, loop) && position_[ref] < loop.first &&
      graph_[ref].operation != Operation::phi) {
    return loop.last - now + *std::lower_bound(uses.begin(), uses.end(), loop.first) - loop.first;
  }
  return next != uses.end() ? never / 2 + *next : never;
}

int RegisterAllocator::free_register(const RegisterFile& file, Type type) const {
  for (const int number : registers_for(type)) {
    if (file[number] == 0) return number;
  }
  return -1;
}

int RegisterAllocator::take_register(Type type) {
  if (const int number = free_register(registers_, type); number >= 0) return number;
  int victim = -1;
  std::uint32_t furthest = 0;
  for (const int number : registers_for(type)) {
    if ((locked_ >> number & 1) != 0) continue;
    const std::uint32_t distance = distance_to_next_use(registers_[number]);
    if (distance < furthest) continue;
    furthest = distance;
    victim = number;
  }
  return victim;
}

int RegisterAllocator::use(Ref ref) {
  int number = register_of(ref);
  if (number < 0) {
    const Location source = locate(ref);
    number = take_register(graph_[ref].type);
    mover_->move(Location::in_register(number), source);
    registers_[number] = ref;
  }
  locked_ |= 1U << number;
  return number;
}

void RegisterAllocator::release(Ref ref) {
  if (last_use_[ref] > position_[node_] || live_out_.has(ref)) return;
  if (const int number = find_in(registers_, ref); number >= 0) registers_[number] = 0;
}

void RegisterAllocator::release_inputs() {
  if (std::exchange(released_, true)) return;
  for (const Ref input : needed_by(node_)) release(input);
  // A constant has a register only for the node that asked for one.
  for (std::uint32_t rest = locked_; rest != 0; rest &= rest - 1) {
    Ref& held = registers_[std::countr_zero(rest)];
    if (graph_.is_constant(held)) held = 0;
  }
}

int RegisterAllocator::define(int hint) {
  const Type type = graph_[node_].type;
  const auto is_available = [&](int number) {
    const auto choices = registers_for(type);
    return std::find(choices.begin(), choices.end(), number) != choices.end() &&
           registers_[number] == 0;
  };
  // A value on its way round a loop is best made where its phi lives.
  if (const Ref phi = feeds_phi_[node_]; phi != 0 && entries_[graph_[phi].block]) {
    const int home = find_in(*entries_[graph_[phi].block], phi);
    if (is_available(home)) hint = home;
  }
  const int number = is_available(hint) ? hint : take_register(type);
  registers_[number] = node_;
  locked_ |= 1U << number;
  return number;
}

void RegisterAllocator::end_node() {
  release_inputs();
  if (graph_[node_].type == Type::none) return;
  store_if_spilled(node_);
  release(node_);
}

RegisterFile RegisterAllocator::choose_entry(BlockIndex target) {
  const Block& block = graph_.blocks[target];
  const List<Ref>& arguments = graph_.blocks[block_].arguments;
  const Loop loop = loops_[target];
  RegisterFile entry = registers_;
  for (Ref& held : entry) {
    if (!live_before_[target].has(held) || (block.is_loop && !is_used_in(held, loop))) held = 0;
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const int number = find_in(registers_, arguments[index]);
    if (number >= 0 && entry[number] == 0) entry[number] = block.phis[index];
  }
  const auto seat = [&](Ref ref) {
    const int number = free_register(entry, graph_[ref].type);
    if (number >= 0 && find_in(entry, ref) < 0) entry[number] = ref;
  };
  for (const Ref phi : block.phis) seat(phi);
  if (!block.is_loop) return entry;
  for (Ref ref = 1; ref < graph_.nodes.size(); ++ref) {
    if (live_before_[target].has(ref) && is_used_in(ref, loop)) seat(ref);
  }
  return entry;
}

void RegisterAllocator::pass_to(BlockIndex target) {
  if (!entries_[target]) entries_[target] = choose_entry(target);
  const RegisterFile& entry = *entries_[target];
  const Block& block = graph_.blocks[target];
  Mover::Moves moves;
  for (int number = 0; number < register_count; ++number) {
    if (entry[number] == 0 || graph_[entry[number]].block == target) continue;
    moves.push_back({Location::in_register(number), locate(entry[number])});
  }
  for (std::size_t index = 0; index < block.phis.size(); ++index) {
    const int number = find_in(entry, block.phis[index]);
    moves.push_back({number >= 0 ? Location::in_register(number) : spill_slot(block.phis[index]),
                     locate(graph_.blocks[block_].arguments[index])});
  }
  mover_->move_together(std::move(moves));
}

}  // namespace ember::jit

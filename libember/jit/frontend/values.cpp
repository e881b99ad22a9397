// Registers and their lifetimes, members, the write barrier and allocation.
#include "jit/frontend/values.h"

#include <algorithm>
#include <cstring>

namespace ember::jit {
namespace {

// Whether a script could tell when the value is collected, by a weak table or a finalizer.
bool may_have_observable_life(const Walk& walk, OptionalRef tag) {
  const auto known = tag ? known_tag(walk.ir, *tag) : std::nullopt;
  return !known || (Value(*known, 0).is_object() && *known != Tag::string);
}

// A variable that will not be read again still keeps its object alive while it is in scope, and no
// longer keeps the one that it held before. Nearly any instruction may come to run the collector,
// if only by a metamethod after an exit.
void keep_for_the_collector(Walk& walk, int index) {
  const SymbolicFrame::Slot slot = walk.frame.slot(index);
  if (slot.dirty && may_have_observable_life(walk, slot.tag)) return;
  slot.dirty&& may_have_observable_life(walk, slot.stored_tag) ? walk.frame.write(index, nil)
                                                               : walk.frame.drop(index);
}

}  // namespace

Tagged operand(Walk& walk, std::int32_t operand) {
  return is_constant(operand) ? walk.constants.value(walk.here.function().constant(operand))
                              : walk.frame.read(walk.here.slot_of(operand));
}

// A captured register is kept on the stack, where its upvalue points.
void assign(Walk& walk, int register_index, Tagged value) {
  walk.frame.write(walk.here.slot_of(register_index), value);
  if (!walk.here.activation().open_registers().captured[register_index]) return;
  walk.frame.flush(walk.here.slot_of(register_index));
  walk.memory.clobber(set_of({Memory::upvalue}));
}

void drop_dead_slots(Walk& walk, int offset) {
  const FunctionAnalysis& analysis = walk.here.analysis();
  const RegisterSet& live = analysis.live_before(offset);
  const int in_scope = analysis.variables_in_scope(offset);
  walk.frame.drop_from(std::max(walk.frame.top().value_or(0), walk.here.frame_end()));
  const int count = std::min(walk.frame.end() - walk.here.slot_of(0), max_registers);
  for (int number = 0; number < count; ++number) {
    Budget::spend(1);
    if (live[number]) continue;
    const int index = walk.here.slot_of(number);
    number < in_scope ? keep_for_the_collector(walk, index) : walk.frame.drop(index);
  }
}

void forget_shared_slots(Walk& walk) {
  for (const Activation* each = &walk.here.activation(); each != nullptr; each = each->caller) {
    const RegisterSet shared = each->profile.analysis.shared() & each->open_registers().captured;
    if (shared.none()) continue;
    for (int number = 0; number < each->function.prototype.register_count; ++number) {
      Budget::spend(1);
      if (!shared[number]) continue;
      walk.frame.flush(each->base + number);
      walk.frame.forget(each->base + number);
    }
  }
}

Kinds kinds_of(const Walk& walk, Tagged value, Kinds seen_kinds) {
  const auto known = known_tag(walk, value);
  return known ? seen::kind_of(*known) : seen_kinds;
}

Place immutable_member(Walk& walk, Ref object, std::size_t offset) {
  return {Memory::immutable, object, walk.ir.word(static_cast<std::int64_t>(offset))};
}

Ref load_member(Walk& walk, Memory kind, Ref object, std::size_t offset, int width) {
  const Place place =
      kind == Memory::immutable ? immutable_member(walk, object, offset) : Place{kind, object};
  if (const OptionalRef known = walk.memory.word_at(place)) return *known;
  const Ref value = walk.ir.load({object, static_cast<std::int64_t>(offset)}, width);
  walk.memory.note_load(place, value);
  return value;
}

void store_member(Walk& walk, Memory kind, Ref object, std::size_t offset, Ref value, int width) {
  walk.ir.store({object, static_cast<std::int64_t>(offset)}, value, width);
  walk.memory.write({kind, object}, value);
}

Ref string_length(Walk& walk, Ref string) {
  return load_member(walk, Memory::immutable, string, offsetof(String, length));
}

Ref load_from_thread(Walk& walk, std::size_t offset, int width) {
  return walk.ir.load({current_thread, static_cast<std::int64_t>(offset)}, width);
}

void store_in_object(Walk& walk, Ref owner, Address address, Tagged value, OptionalRef old_tag) {
  store_value(walk.ir, address, value, old_tag);
  const bool is_one_word = address.offset == 0 && address.index == no_input;
  write_barrier(walk, owner, value, no_input, is_one_word ? address.base : no_input);
}

void write_barrier(Walk& walk, Ref owner, Tagged value, Ref index, Ref place) {
  Builder& ir = walk.ir;
  const auto tag = known_tag(walk, value);
  if (tag && !Value(*tag, 0).is_object()) return;
  // Nothing is collected between calls, so what this code has allocated is still young.
  if (walk.may(Optimization::barrier_elimination) &&
      ir.graph[owner].operation == Operation::allocate)
    return;
  ir.append({.operation = Operation::barrier,
             .inputs = {ir.resolve(owner), ir.resolve(value.tag), word_of(walk, value),
                        ir.resolve(index), ir.resolve(place)}});
}

Ref allocate(Walk& walk, std::size_t size, const void* model, std::size_t model_size) {
  assert(size <= Allocator::max_small_size);
  const Ref cell = walk.ir.append({.operation = Operation::allocate,
                                   .type = Type::word,
                                   .exit = walk.guards.new_exit(Speculation::none),
                                   .immediate = static_cast<std::int64_t>(size)});
  for (std::size_t offset = 0; offset < model_size; offset += sizeof(std::int64_t)) {
    std::int64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(model) + offset,
                std::min(sizeof bits, model_size - offset));
    walk.ir.store({cell, static_cast<std::int64_t>(offset)}, walk.ir.word(bits));
  }
  return cell;
}

}  // namespace ember::jit

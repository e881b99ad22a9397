#include "vm/semantics.h"

#include <algorithm>

#include "vm/machine.h"

namespace ember {

void make_table(Thread& thread, const Linked& pc, const Instruction& instruction) {
  State& state = thread.state;
  Value* result = thread.frame->base + instruction.a;
  thread.top = result;
  const auto items = static_cast<std::size_t>(instruction.b);
  const auto fields = static_cast<std::size_t>(instruction.c);
  // Large hints are work, even if nothing is then stored.
  state.charge_values((items + fields) / State::bytes_per_instruction *
                      State::values_per_instruction);
  Table* table = new_table(state, items, std::max(fields, expected_slots(state, pc)));
  table->site = static_cast<std::uint16_t>(pc.payload);
  *result = table;
}

Closure* close_over(Thread& thread, Closure* parent, Function* child, Value* base) {
  State& state = thread.state;
  auto& function = static_cast<Function&>(*parent->code);
  const bool optimizing = function.machine.optimizer != nullptr;
  // The open list keeps these alive, so the closure can come last and needs no barrier.
  std::array<Upvalue*, max_upvalues> upvalues;
  std::size_t count = 0;
  for (const Capture& capture : child->prototype.captures) {
    Upvalue* upvalue = capture.from_register ? thread.capture(base + capture.index)
                                             : parent->upvalues()[capture.index];
    if (capture.from_register && optimizing &&
        !function.is_assigned_while_captured(capture.index)) {
      upvalue->flags |= Upvalue::never_assigned;
    }
    upvalues[count++] = upvalue;
  }
  auto* closure = new (state.heap.allocate(Closure::allocation_size(count)))
      Closure(child, static_cast<std::uint8_t>(count));
  for (std::size_t index = 0; index < count; ++index) closure->upvalues()[index] = upvalues[index];
  child->note_closure(state, closure);
  return closure;
}

void make_closure(Thread& thread, const Instruction& instruction) {
  Value* base = thread.frame->base;
  base[instruction.a] = Value();
  thread.top = base + instruction.a + 1;
  Function* child = function_of(base).child(thread.state, instruction.b);
  if (child->closure_charge > 0) thread.state.charge(child->closure_charge);
  base[instruction.a] = close_over(thread, base[-1].as_closure(), child, base);
}

void copy_varargs(Thread& thread, int first_register, int count) {
  const int available = thread.frame->vararg_count;
  if (count == all_values) {
    thread.state.charge_values(available);
    thread.top = thread.frame->base + first_register;
    if (available > Thread::max_values) raise_error(thread, "stack overflow");
    thread.reserve(available);
    thread.top += available;
    count = available;
  }
  const Value* varargs = thread.frame->varargs();
  Value* destination = thread.frame->base + first_register;
  for (int index = 0; index < count; ++index) {
    destination[index] = index < available ? varargs[index] : Value();
  }
}

Table* constructed_table(Thread& thread, const Value& value) {
  if (value.is_table()) return value.as_table();
  set_type_error(thread, "index", value, -1);
  raise_pending_error(thread);
}

void store_items(Thread& thread, const Instruction& instruction) {
  Value* first = thread.frame->base + instruction.a + 1;
  Value* last = instruction.b == all_values ? thread.top : first + instruction.b;
  if (instruction.b == all_values) thread.state.charge_values(last - first);
  constructed_table(thread, first[-1])
      ->initialize_items(thread.state, instruction.c, {first, last});
}

const Value* find_through_tables(const State& state, const Value& object, const String* key) {
  static constexpr Value nil;
  const String* index_name = state.name_of(Metamethod::index);
  const Value* holder = &object;
  for (int depth = 0; depth < free_index_depth; ++depth) {
    if (holder->is_table()) {
      const Value* found = holder->as_table()->find_field(key);
      if (found != nullptr && !found->is_nil()) return found;
    }
    const Table* metatable = state.metatable_of(*holder);
    const Value* next =
        lacks(metatable, Metamethod::index) ? nullptr : metatable->find_field(index_name);
    if (next == nullptr || next->is_nil()) return holder->is_table() ? &nil : nullptr;
    if (!next->is_table()) return nullptr;
    holder = next;
  }
  return nullptr;
}

void advance_traversal(State& state, Value* control, int variable_count) {
  Integer position = control[3].as_integer();
  // The verifier leaves room for three values here, however few variables there are.
  if (!control[1].as_table()->advance(state, position, control[4], control[5]))
    control[4] = Value();
  control[3] = Value::integer(position);
  if (variable_count > 2) std::fill_n(control + 6, variable_count - 2, Value());
}

}  // namespace ember

// Constructors, closures, varargs and lookups, as every kind of handler does them.
#include "vm/semantics.h"

#include <algorithm>

#include "vm/machine.h"

namespace ember {
namespace {

template <typename Find>
const Value* search_parents(const State& state, const Table* metatable, const Value* without_index,
                            Find find) {
  const String* index_name = state.name_of(Metamethod::index);
  for (int depth = 1; depth < free_index_depth; ++depth) {
    const Value* index = metatable != nullptr ? metatable->find_field(index_name) : nullptr;
    if (index == nullptr || index->is_nil()) return depth == 1 ? without_index : &nil_value;
    if (!index->is_table()) return nullptr;
    const Value* found = find(index->as_table());
    if (found != nullptr && !found->is_nil()) return found;
    metatable = index->as_table()->metatable;
  }
  return nullptr;
}

}  // namespace

void make_table(Thread& thread, const VmInstruction& pc, const Instruction& instruction) {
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

Upvalue* share_register(Thread& thread, Function& function, Value* base, int register_index) {
  Upvalue* upvalue = thread.capture(base + register_index);
  if (!function.captures().assigned[register_index]) upvalue->flags |= Upvalue::never_assigned;
  return upvalue;
}

void make_closure(Thread& thread, const Instruction& instruction) {
  State& state = thread.state;
  Value* base = thread.frame->base;
  base[instruction.a] = Value();
  thread.top = base + instruction.a + 1;
  Function& function = function_of(base);
  Function* child = function.child(state, instruction.b);
  if (child->closure_charge > 0) state.charge(child->closure_charge);

  Closure* closure = new_closure(state, child);
  const Pin pin(state.heap, closure);
  Upvalue** next = closure->upvalues();
  for (const Capture& capture : child->prototype.captures) {
    if (!capture.from_register) {
      *next = upvalue_at(base, capture.index);
    } else if (function.captures().shared[capture.index]) {
      *next = share_register(thread, function, base, capture.index);
    } else {
      void* cell = state.heap.allocate(sizeof(Upvalue));
      *next = construct_copy(cell, capture.index == instruction.a ? closure : base[capture.index]);
    }
    ++next;
    state.heap.remember(closure);
  }
  child->note_closure(state, closure);
  base[instruction.a] = closure;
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

const Value* find_through_tables(const State& state, const Value& object, String* key) {
  if (!object.is_table()) return find_inherited(state, state.metatable_of(object), key, nullptr);
  const Value* own = object.as_table()->find_field(key);
  if (own != nullptr && !own->is_nil()) return own;
  return find_inherited(state, object.as_table()->metatable, key, &nil_value);
}

const Value* find_inherited(const State& state, const Table* metatable, String* key,
                            const Value* without_index) {
  return search_parents(state, metatable, without_index,
                        [key](const Table* parent) { return parent->find_field(key); });
}

bool get_inherited(const State& state, const Table* metatable, Value key, Value& result) {
  Value copy;
  const Value* found = search_parents(state, metatable, &nil_value, [&](const Table* parent) {
    return &(copy = get_by_plain_key(parent, key));
  });
  if (found != nullptr) result = *found;
  return found != nullptr;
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

// The work of the larger instructions, shared by the generic handler, the specialised ones and
// compiled code.
#pragma once

#include "vm/dispatch.h"

namespace ember {

inline constexpr Value nil_value;

// These write R[A] in the running frame.
void make_table(Thread& thread, const VmInstruction& pc, const Instruction& instruction);
void make_closure(Thread& thread, const Instruction& instruction);
void copy_varargs(Thread& thread, int first_register, int count);
// The operands reach up to the top.
VmInstruction* run_concatenate(Thread& thread, VmInstruction* pc);

// Makes a fresh cell the upvalue of a variable that is copied; see captures.h.
inline Upvalue* construct_copy(void* cell, const Value& value) {
  auto* copy = new (cell) Upvalue;
  copy->flags = Upvalue::never_assigned;
  copy->closed = value;
  return copy;
}
// The open upvalue for a register of a running function.
Upvalue* share_register(Thread& thread, Function& function, Value* base, int register_index);

// Only hand-written bytecode can initialise something that is not a table.
Table* constructed_table(Thread& thread, const Value& value);
void store_items(Thread& thread, const Instruction& instruction);
// See bytecode/data_steps.h.
void store_data(Thread& thread, Table& table, std::string_view data);

// How many slots a constructor's tables should have inline.
inline std::size_t expected_slots(const State& state, const VmInstruction& pc) {
  return std::max<std::size_t>(pc.c, state.slot_hints[pc.payload]);
}

// A key that a table keeps as it is, and that costs nothing to look up.
inline bool is_plain_key(const Value& key) {
  return key.is_string() ? key.as_string()->is_short() : key.is_integer() || key.is_object();
}
inline bool is_array_key(const Table* table, const Value& key) {
  return key.is_integer() && table->in_array_or_zero(key.as_integer());
}
// Where the value for a plain key outside the array part is kept, if anywhere. It may hold nil.
[[gnu::always_inline]] inline const Value* find_by_plain_key(const Table* table, const Value& key) {
  assert(!is_array_key(table, key));
  if (key.is_string()) return table->find_field(key.as_string());
  const Entry* entry = table->is_dictionary() ? table->dictionary->find_by_payload(key) : nullptr;
  return entry != nullptr ? &entry->value : nullptr;
}
[[gnu::always_inline]] inline Value get_by_plain_key(const Table* table, const Value& key) {
  if (is_array_key(table, key)) return table->item(key.payload);
  const Value* found = find_by_plain_key(table, key);
  return found != nullptr ? *found : Value();
}

// Replaces or adds a value, if that needs no allocation, metamethod or announcement. The caller
// applies the barrier to both key and value.
[[gnu::always_inline]] inline bool try_set(Table* table, const Value& key, const Value& value) {
  if (!is_plain_key(key) || (table->flags & Table::watched) != 0) return false;
  if (is_array_key(table, key)) return table->try_replace_item(key.as_integer(), value);
  auto* place = const_cast<Value*>(find_by_plain_key(table, key));
  if (place == nullptr) {
    return lacks(table->metatable, Metamethod::new_index) &&
           (value.is_nil() || table->try_add_entry(key, value));
  }
  if (place->is_nil()) return false;
  *place = value;
  return true;
}

// Looks a field up through `__index` tables. Null if that takes a function, an error or a charge.
const Value* find_through_tables(const State& state, const Value& object, String* key);
// The same, for a name that the object itself lacks. The metatable may be null.
const Value* find_inherited(const State& state, const Table* metatable, String* key,
                            const Value* without_index = &nil_value);
// And for any plain key. An item has no address, so this copies what it finds, or gives false.
bool get_inherited(const State& state, const Table* metatable, Value key, Value& result);

// What a megamorphic cache knows that a table with this metatable inherits, or null.
[[gnu::always_inline]] inline const Value* find_cached_inherited(const State& state,
                                                                 FieldCache& cache,
                                                                 const Table& metatable) {
  const Table* parent = parent_named_by(state, metatable);
  return parent != nullptr ? cache.inherited.value_for(state, parent) : nullptr;
}

inline bool is_intrinsic(const Value& value, Intrinsic intrinsic) {
  return value.is_native() && value.as_native()->intrinsic == intrinsic;
}

// A generic `for` over `next` does not call it. It keeps the table position in the loop's fourth
// value, which would otherwise be nil, and so never has to look a key up.
inline bool begin_traversal(Value* control) {
  if (!is_intrinsic(control[0], Intrinsic::next) || !control[1].is_table() ||
      !control[2].is_nil() || !control[3].is_nil()) {
    return false;
  }
  control[3] = Value::integer(0);
  return true;
}
inline bool is_traversal(const Value* control) {
  return control[3].is_integer() && control[1].is_table() &&
         is_intrinsic(control[0], Intrinsic::next);
}
void advance_traversal(State& state, Value* control, int variable_count);

}  // namespace ember

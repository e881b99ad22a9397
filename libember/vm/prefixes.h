// The handlers of the commonest instructions that go straight on to the next one. Each takes what
// to do `Then` as a template argument: `dispatch`, or the next instruction's own handler, which
// makes one handler of the two. See fusion.h.
#pragma once

#include "vm/metamethods.h"
#include "vm/operands.h"

#define EMBER_THEN() EMBER_TAIL Then(pc + 1, thread, base, fuel - 1)

namespace ember {

// Variables.

template <Handler Then>
EMBER_QUICK_HANDLER(copy_register) {
  at(base, pc->a) = at(base, pc->b);
  EMBER_THEN();
}

// Operand C holds the tag.
template <Handler Then>
EMBER_QUICK_HANDLER(copy_constant) {
  at(base, pc->a) = {static_cast<Tag>(pc->c), pc->payload};
  EMBER_THEN();
}

template <Handler Then>
EMBER_QUICK_HANDLER(copy_upvalue) {
  at(base, pc->a) = *upvalue_at(base, pc->b)->location;
  EMBER_THEN();
}

// Reading fields. `get`, `method` and `get_global` differ only in where the object is and what else
// they write.
enum class Access : std::uint8_t { field, method, global };

template <Access Kind>
[[gnu::always_inline]] inline const Value& object_at(Value* base, int operand) {
  return Kind == Access::global ? *upvalue_at(base, operand)->location : at(base, operand);
}

template <Access Kind>
[[gnu::always_inline]] inline void deliver_field(const VmInstruction* pc, Value* base,
                                                 const Value& object, const Value& result) {
  Value* destination = &at(base, pc->a);
  if constexpr (Kind == Access::method) destination[1] = object;
  *destination = result;
}

inline bool is_current(const CacheEntry& entry, const Table* metatable, const Thread* thread) {
  return entry.metatable == metatable && entry.epoch == thread->state.watch_epoch;
}

// Operand C holds the slot's byte offset.
template <Access Kind, Handler Then>
EMBER_QUICK_HANDLER(get_own) {
  const Value& object = object_at<Kind>(base, pc->b);
  EMBER_EXPECT(object.is_table() && object.as_table()->shape == pc->shape);
  const Value& value = at(object.as_table()->slots, pc->c);
  if (value.is_nil()) [[unlikely]]
    EMBER_EXPECT(object.as_table()->metatable == nullptr);
  deliver_field<Kind>(pc, base, object, value);
  EMBER_THEN();
}

template <Access Kind, Handler Then>
EMBER_QUICK_HANDLER(get_inherited) {
  const Value& object = object_at<Kind>(base, pc->b);
  EMBER_EXPECT(object.is_table() && object.as_table()->shape == pc->shape);
  const CacheEntry& entry = pc->cache->latest;
  EMBER_EXPECT(is_current(entry, object.as_table()->metatable, thread));
  deliver_field<Kind>(pc, base, object, entry.inherited);
  EMBER_THEN();
}

// For a read that has met several shapes. `Search` is for what SlotsByShape does not hold, and
// `Inherit` for a field that is missing from a table with a metatable.
template <Access Kind, Handler Search, Handler Inherit>
EMBER_QUICK_HANDLER(get_by_shape) {
  const Value& object = object_at<Kind>(base, pc->b);
  if (!object.is_table()) EMBER_DEFER(Search);
  const Table* table = object.as_table();
  const SlotsByShape::Place place = pc->slots->place_of(table->shape);
  if (!place.holds(table->shape)) EMBER_DEFER(Search);
  if (place.slot() != SlotsByShape::absent && !table->slots[place.slot()].is_nil()) {
    deliver_field<Kind>(pc, base, object, table->slots[place.slot()]);
    EMBER_NEXT();
  }
  if (table->metatable != nullptr) EMBER_DEFER(Inherit);
  deliver_field<Kind>(pc, base, object, Value());
  EMBER_NEXT();
}

// Operand C holds the number of the entry in which this last found the key.
template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(search_dictionary) {
  const Value& object = object_at<Kind>(base, pc->b);
  Dictionary* dictionary = object.as_table()->dictionary;
  const Entry* entry = dictionary->find(pc->key);
  EMBER_EXPECT(entry != nullptr && !entry->value.is_nil());
  pc->c = static_cast<std::int16_t>(entry - dictionary->entries());
  deliver_field<Kind>(pc, base, object, entry->value);
  EMBER_NEXT();
}

template <Access Kind, Handler Then>
EMBER_QUICK_HANDLER(get_from_dictionary) {
  const Value& object = object_at<Kind>(base, pc->b);
  EMBER_EXPECT(object.is_table() && object.as_table()->is_dictionary());
  Dictionary* dictionary = object.as_table()->dictionary;
  const std::size_t guess = static_cast<std::uint16_t>(pc->c);
  EMBER_EXPECT_OR(search_dictionary<Kind>, guess < dictionary->used);
  const Entry& entry = dictionary->entries()[guess];
  EMBER_EXPECT_OR(search_dictionary<Kind>, entry.key_payload == pc->payload &&
                                               entry.key_tag == Tag::string &&
                                               !entry.value.is_nil());
  deliver_field<Kind>(pc, base, object, entry.value);
  EMBER_THEN();
}

// Writing fields. Operand B is the slot. A constructor's `init_field` ignores metatables and nil.
enum class Store : std::uint8_t { field, constructor, global };

// For the table in register A. The first applies the write barrier and tries the instruction again.
EMBER_HANDLER(remember_table);
// The second is for a field that is not there, when there is no room for it or a `__newindex`.
EMBER_HANDLER(set_absent_field);

template <Store Kind>
[[gnu::always_inline]] inline bool may_add_to(const Table* table) {
  return Kind == Store::constructor || lacks(table->metatable, Metamethod::new_index);
}

template <bool Constant>
[[gnu::always_inline]] inline const Value& stored_value(const VmInstruction* pc, Value* base) {
  return Constant ? pc->cache->stored : at(base, pc->c);
}

template <Store Kind, bool Constant, Handler Then>
EMBER_QUICK_HANDLER(set_own) {
  const Value& object = at(base, pc->a);
  EMBER_EXPECT(object.is_table() && object.as_table()->shape == pc->shape);
  const Table* table = object.as_table();
  const Value& value = stored_value<Constant>(pc, base);
  if (table->needs_barrier) EMBER_EXPECT_OR(remember_table, !Heap::needs_barrier(table, value));
  Value& place = table->slots[pc->b];
  if (place.is_nil()) [[unlikely]]
    EMBER_EXPECT_OR(set_absent_field, may_add_to<Kind>(table));
  place = value;
  EMBER_THEN();
}

template <Store Kind, bool Constant, Handler Then>
EMBER_QUICK_HANDLER(set_new) {
  const Value& object = at(base, pc->a);
  EMBER_EXPECT(object.is_table() && object.as_table()->shape == pc->shape);
  Table* table = object.as_table();
  EMBER_EXPECT_OR(set_absent_field, may_add_to<Kind>(table));
  const Value& value = stored_value<Constant>(pc, base);
  if (Kind != Store::constructor && value.is_nil()) [[unlikely]]
    EMBER_NEXT();
  EMBER_EXPECT_OR(set_absent_field, pc->b < table->slot_capacity);
  EMBER_EXPECT_OR(remember_table, !table->needs_barrier);
  table->slots[pc->b] = value;
  table->shape = pc->cache->latest.grown;
  EMBER_THEN();
}

// Items.

template <bool Constant>
[[gnu::always_inline]] inline decltype(auto) key_at(const VmInstruction* pc, Value* base,
                                                    int offset) {
  if constexpr (Constant) {
    return Value::integer(pc->item.key);
  } else {
    return at(base, offset);
  }
}

inline bool has_met_types(const VmInstruction* pc, const Table* table) {
  return (table->item_types & ~pc->item.types) == 0;
}

// Notes the types of the table in that operand, and tries the instruction again.
template <std::int16_t VmInstruction::* Operand>
EMBER_HANDLER(note_item_types) {
  pc->item.types |= at(base, pc->*Operand).as_table()->item_types;
  EMBER_DISPATCH();
}

template <bool ConstantKey, Handler Then>
EMBER_QUICK_HANDLER(get_item) {
  const Value& object = at(base, pc->b);
  const Value& key = key_at<ConstantKey>(pc, base, pc->c);
  EMBER_EXPECT(object.is_table() && key.is_integer());
  const Table* table = object.as_table();
  EMBER_EXPECT(table->in_array_or_zero(key.as_integer()));
  const Value item = table->item(key.payload);
  EMBER_EXPECT(!item.is_nil());
  EMBER_EXPECT_OR(note_item_types<&VmInstruction::b>, has_met_types(pc, table));
  at(base, pc->a) = item;
  EMBER_THEN();
}

template <bool Constant>
[[gnu::always_inline]] inline const Value& stored_item(const VmInstruction* pc, Value* base) {
  return Constant ? *pc->constant : at(base, pc->c);
}

// The rest of `replace_item`. It is apart so that the usual case needs no more machine registers
// than a handler has free.
template <bool ConstantKey, bool ConstantValue, Handler WithNil>
[[gnu::noinline]] EMBER_HANDLER(change_item_type) {
  Table* table = at(base, pc->a).as_table();
  const std::uint64_t index = key_at<ConstantKey>(pc, base, pc->b).payload;
  const Value& value = stored_item<ConstantValue>(pc, base);
  if (table->item(index).is_nil() || value.is_nil()) EMBER_DEFER(WithNil);
  const ItemTypes types = table->item_types;
  table->put_item(index, value);
  if (table->item_types != types) [[unlikely]]
    pc->item.widened = true;
  if (!has_met_types(pc, table)) [[unlikely]]
    pc->item.types |= table->item_types;
  EMBER_NEXT();
}

// For an index in the array part of a table. `WithNil` takes over if either value is nil.
template <bool ConstantKey, bool ConstantValue, Handler WithNil, Handler Then>
EMBER_QUICK_HANDLER(replace_item) {
  const Table* table = at(base, pc->a).as_table();
  const Value& value = stored_item<ConstantValue>(pc, base);
  if (table->needs_barrier) EMBER_EXPECT_OR(remember_table, !Heap::needs_barrier(table, value));
  const std::uint64_t index = key_at<ConstantKey>(pc, base, pc->b).payload;
  if (table->item_tags()[index] != value.tag || value.is_nil()) [[unlikely]]
    EMBER_DEFER(change_item_type<ConstantKey, ConstantValue, WithNil>);
  EMBER_EXPECT_OR(note_item_types<&VmInstruction::a>, has_met_types(pc, table));
  table->items[index] = value.payload;
  EMBER_THEN();
}

// It reports anything but an overwrite, so that the JIT hears of it.
template <bool ConstantKey, bool ConstantValue, Handler Then>
EMBER_QUICK_HANDLER(set_item) {
  const Value& object = at(base, pc->a);
  const Value& key = key_at<ConstantKey>(pc, base, pc->b);
  EMBER_EXPECT(object.is_table() && key.is_integer() &&
               object.as_table()->in_array_or_zero(key.as_integer()));
  EMBER_DEFER(replace_item<ConstantKey, ConstantValue, rarely<generic_handler>, Then>);
}

// Operators.

template <Handler Then>
EMBER_QUICK_HANDLER(table_length) {
  const Value& operand = at(base, pc->b);
  EMBER_EXPECT(operand.is_table());
  if (operand.as_table()->metatable != nullptr) [[unlikely]]
    EMBER_EXPECT_OR(unary_by_metamethod,
                    !operand.as_table()->metatable->may_have(Metamethod::length));
  at(base, pc->a) = Value::integer(operand.as_table()->length);
  EMBER_THEN();
}

template <Arithmetic Operation, Form Operands, Numbers Types, Handler Then>
EMBER_QUICK_HANDLER(binary) {
  const Value &left = numeric_operand < Operands == Form::constant_left, Types > (pc, base, pc->b);
  const Value &right = numeric_operand < Operands == Form::constant_right,
              Types > (pc, base, pc->c);
  EMBER_EXPECT_OR(binary_by_metamethod, are_expected<Types>(left, right));
  if (left.is_integer() && right.is_integer() && !always_gives_float(Operation)) {
    EMBER_EXPECT(!rejects_integer_zero(Operation) || right.as_integer() != 0);
    at(base, pc->a) =
        Value::integer(integer_arithmetic(Operation, left.as_integer(), right.as_integer()));
  } else {
    EMBER_EXPECT_OR(settled_handler, !is_bitwise(Operation));
    at(base, pc->a) = Value::floating(
        float_arithmetic(Operation, left.number_as_float(), right.number_as_float()));
  }
  EMBER_THEN();
}

}  // namespace ember

// The functions on tables and metatables.
#include "jit/frontend/array_part.h"
#include "jit/frontend/intrinsics.h"

namespace ember::jit {
namespace {

// The table stays where it is, as the second result.
int give_iterator(const IntrinsicCall& call, Tagged first_key) {
  call.give(call.walk.constants.value(call.native.values()[0]));
  call.walk.frame.write(call.slot + 2, first_key);
  return 3;
}

// As State::metatable_of does, for all but userdata.
Ref metatable_of_argument(const IntrinsicCall& call) {
  Walk& walk = call.walk;
  Builder& ir = walk.ir;
  const Tagged value = call.argument(1);
  if (second_kinds(walk, value) == seen::table)
    return metatable_of(walk, call.expect(1, Tag::table));
  call.require(!is(value, Tag::userdata));
  const Ref offset = ir.binary(Operation::multiply, value.tag, ir.word(sizeof(void*)));
  const Ref of_type = ir.binary(Operation::add, offset, ir.word(walk.state.type_metatables.data()));
  const Ref of_table = ir.add(word_of(walk, value), offsetof(Table, metatable));
  return ir.load({ir.select(is(value, Tag::table), of_table, of_type)});
}

// The first argument, as a table on which the table library would call no metamethod.
Ref expect_plain_list(const IntrinsicCall& call) {
  Walk& walk = call.walk;
  const Ref table = call.expect(1, Tag::table);
  const Ref metatable = metatable_of(walk, table);
  if (!walk.here.has_failed(Speculation::no_metatable)) {
    walk.guards.require(is_zero(metatable), Speculation::no_metatable);
    return table;
  }
  for (const Metamethod event : {Metamethod::index, Metamethod::new_index, Metamethod::length})
    call.require(lacks(walk, metatable, event));
  return table;
}

}  // namespace

ResultCount lower_pairs(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  call.require(
      lacks(call.walk, metatable_of(call.walk, call.expect(1, Tag::table)), Metamethod::pairs));
  return give_iterator(call, nil);
}

ResultCount lower_ipairs(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  call.expect(1, Tag::table);
  return give_iterator(call, tagged(Tag::integer, zero));
}

ResultCount lower_get_metatable(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  Builder& ir = call.walk.ir;
  const Ref metatable = metatable_of_argument(call);
  call.require(lacks(call.walk, metatable, Metamethod::metatable));
  return call.give(
      {ir.select(is_zero(metatable), nil.tag, tag_node(Tag::table)), ir.resolve(metatable)});
}

ResultCount lower_set_metatable(const IntrinsicCall& call) {
  if (call.count != 2) return declined;
  Walk& walk = call.walk;
  const Ref table = call.expect(1, Tag::table);
  const Ref metatable = call.expect(2, Tag::table);
  call.require(lacks(walk, metatable_of(walk, table), Metamethod::metatable));
  call.require(!has_flag(walk, table, Table::watched));
  call.require(lacks(walk, metatable, Metamethod::gc));
  store_member(walk, Memory::metatable, table, offsetof(Table, metatable), metatable);
  write_barrier(walk, table, tagged(Tag::table, metatable));
  return call.give(tagged(Tag::table, table));
}

ResultCount lower_raw_get(const IntrinsicCall& call) {
  if (call.count != 2) return declined;
  Walk& walk = call.walk;
  const Ref table = call.expect(1, Tag::table);
  const Tagged key = call.argument(2);
  const Ref found =
      try_helper(walk, helpers::raw_get, {table, key.tag, word_of(walk, key)}, call.plain);
  return call.give(load_value(walk.ir, {found}));
}

ResultCount lower_raw_set(const IntrinsicCall& call) {
  if (call.count != 3) return declined;
  Walk& walk = call.walk;
  const Ref table = call.expect(1, Tag::table);
  const Tagged key = call.argument(2);
  const Tagged value = call.argument(3);
  try_helper(walk, helpers::raw_set,
             {table, key.tag, word_of(walk, key), value.tag, word_of(walk, value)}, call.plain);
  walk.memory.clobber(memory_of(effects_of(Intrinsic::raw_set).writes));
  return call.give(tagged(Tag::table, table));
}

ResultCount lower_raw_length(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  return call.give(tagged(Tag::integer, length_of(call.walk, call.expect(1, Tag::table))));
}

ResultCount lower_insert(const IntrinsicCall& call) {
  if (call.count != 2) return declined;
  const Ref table = expect_plain_list(call);
  append_item(call.walk, table, call.argument(2), call.plain);
  return 0;
}

ResultCount lower_remove(const IntrinsicCall& call) {
  if (call.count != 1) return declined;
  const Ref table = expect_plain_list(call);
  const Ref length = length_of(call.walk, table);
  call.require(!is_zero(length));
  call.give(read_item(call.walk, table, length));
  remove_last_item(call.walk, table);
  return 1;
}

// For a few items from the first on, where the call or its range says how many.
ResultCount lower_table_unpack(const IntrinsicCall& call) {
  Walk& walk = call.walk;
  Builder& ir = walk.ir;
  const auto constant = [&](int number) {
    const Tagged value = call.argument(number);
    return known_tag(walk, value) == Tag::integer ? ir.constant_of(value.payload) : std::nullopt;
  };
  const Integer count = call.count == 1                       ? call.wanted
                        : call.count == 3 && constant(2) == 1 ? constant(3).value_or(0)
                                                              : 0;
  constexpr Integer fewest_charged = State::values_per_instruction;
  if (count < 1 || count >= fewest_charged) return declined;
  const Ref table = expect_plain_list(call);
  call.require(in_array(walk, table, ir.word(count)));
  if (call.count == 1)
    call.require({Condition::below, length_of(walk, table), ir.word(fewest_charged)});
  List<Tagged> items;
  for (int index = 1; index <= count; ++index)
    items.push_back(read_item(walk, table, ir.word(index)));
  for (int index = 0; index < count; ++index) walk.frame.write(call.slot + index, items[index]);
  return static_cast<int>(count);
}

}  // namespace ember::jit

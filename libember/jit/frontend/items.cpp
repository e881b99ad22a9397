// These follow Table::get_item and Table::set_item, and rely on the two rules in runtime/table.h.
#include "jit/frontend/items.h"

namespace ember::jit {
namespace {

Place item_of(const Walk& walk, Ref table, Ref index) {
  return {Memory::item, table, walk.ir.resolve(index)};
}

Test is_just_past_items(Walk& walk, Ref table, Ref index) {
  return {Condition::equal, walk.ir.add(index, -1), length_of(walk, table)};
}

Test is_full(Walk& walk, Ref table) {
  return {Condition::not_below, length_of(walk, table), item_capacity_of(walk, table)};
}

void set_outside_items(Walk& walk, Ref table, Ref index, Tagged value) {
  ControlFlow& flow = walk.flow;
  const VmInstruction& feedback = walk.here.feedback();
  const Test appends = is_just_past_items(walk, table, index);
  if (!feedback.has_seen(seen::sparse)) {
    walk.guards.require(appends);
    return append_item(walk, table, value, Speculation::feedback);
  }
  const Tagged key = tagged(Tag::integer, index);
  Paths others;
  if (!feedback.has_seen(seen::insertion | seen::gap)) {
    replace_value(walk, table, find_key(walk, table, key), value, others);
    return flow.or_else(others, [&] { walk.guards.exit(); });
  }
  Paths done;
  if (!is_surely(walk, is(value, Tag::nil))) {
    Paths elsewhere;
    flow.divert(!appends, elsewhere);
    flow.divert(is(value, Tag::nil), others);
    flow.divert(has_flag(walk, table, Table::has_sparse_items), others);
    flow.divert(is_full(walk, table), others);
    if (flow.is_reachable()) append_item(walk, table, value, Speculation::feedback);
    flow.suspend(done);
    flow.resume(elsewhere);
  }
  if (flow.is_reachable()) replace_value(walk, table, find_key(walk, table, key), value, others);
  flow.suspend(done);
  flow.resume(others);
  if (flow.is_reachable()) set_by_helper(walk, table, key, value);
  flow.merge(done);
}

}  // namespace

Test in_array(Walk& walk, Ref table, Ref index) {
  return {Condition::below, walk.ir.add(index, -1), length_of(walk, table)};
}

Address item_address(Walk& walk, Ref table, Ref index) {
  return {load_member(walk, Memory::items, table, offsetof(Table, items)), -values_size(1), index,
          sizeof(Value)};
}

Tagged read_item(Walk& walk, Ref table, Ref index) {
  const Place place = item_of(walk, table, index);
  if (const auto known = walk.memory.value_at(place)) return *known;
  const Tagged item = walk.guards.load_for_checking(item_address(walk, table, index));
  walk.memory.note(place, item);
  return item;
}

void write_item(Walk& walk, Ref table, Ref index, Tagged value) {
  const Place place = item_of(walk, table, index);
  store_in_object(walk, table, item_address(walk, table, index), value, walk.memory.tag_at(place));
  walk.memory.write(place, value);
}

void set_length(Walk& walk, Ref table, Ref length) {
  store_member(walk, Memory::length, table, offsetof(Table, length), length, 4);
}

// This leaves the table's shape alone, so a loop that appends keeps what it knows of shapes.
void append_item(Walk& walk, Ref table, Tagged value, Speculation speculation) {
  walk.guards.require(!has_flag(walk, table, Table::has_sparse_items), speculation);
  Paths done;
  walk.flow.divert(is(value, Tag::nil), done);
  if (!walk.flow.is_reachable()) return walk.flow.resume(done);
  const Ref index = walk.ir.add(length_of(walk, table), 1);
  Paths full;
  walk.flow.divert(is_full(walk, table), full);
  walk.flow.or_else(full, [&] {
    try_helper(walk, helpers::make_room_to_append, {table}, speculation);
    walk.memory.clobber(set_of({Memory::items, Memory::item_capacity}));
  });
  // Not write_item: what is remembered of an item past the length may have gone with old storage.
  store_in_object(walk, table, item_address(walk, table, index), value);
  walk.memory.write(item_of(walk, table, index), value);
  set_length(walk, table, index);
  walk.flow.merge(done);
}

void remove_last_item(Walk& walk, Ref table) {
  const Ref shorter = walk.ir.add(length_of(walk, table), -1);
  set_length(walk, table, shorter);
  Paths done;
  walk.flow.divert(is_zero(shorter), done);
  const Ref last_tag = load_tag(walk.ir, item_address(walk, table, shorter));
  walk.flow.divert({Condition::not_equal, last_tag, tag_node(Tag::nil)}, done);
  call_helper(walk, helpers::trim_items, {table});
  walk.memory.clobber(set_of({Memory::length}));
  walk.flow.merge(done);
}

void lower_get_item(Walk& walk, Ref table, Ref index) {
  const VmInstruction& feedback = walk.here.feedback();
  const auto give = [&](Tagged value) { assign(walk, walk.here.instruction().a, value); };
  const Tagged key = tagged(Tag::integer, index);
  if (!feedback.has_seen(seen::gap | seen::sparse)) {
    walk.guards.require(in_array(walk, table, index));
    const Tagged item = read_item(walk, table, index);
    walk.guards.require(!is(item, Tag::nil));
    return give(item);
  }
  if (feedback.has_seen(seen::metamethod)) {
    Paths absent;
    walk.flow.divert(!in_array(walk, table, index), absent);
    const Tagged item = read_item(walk, table, index);
    walk.flow.divert(is(item, Tag::nil), absent);
    give(item);
    return walk.flow.or_else(absent, [&] { give(get_by_helper(walk, table, key)); });
  }
  walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::index));
  walk.flow.if_else(
      in_array(walk, table, index), [&] { give(read_item(walk, table, index)); },
      [&] {
        give(is_surely(walk, is_just_past_items(walk, table, index))
                 ? nil
                 : load_value(walk.ir, {find_key(walk, table, key)}));
      });
}

void lower_set_item(Walk& walk, Ref table, Ref index, Tagged value) {
  ControlFlow& flow = walk.flow;
  if (!walk.here.feedback().has_seen(seen::gap | seen::sparse)) {
    walk.guards.require(in_array(walk, table, index));
    walk.guards.require(!is(value, Tag::nil));
    // Either of these rules out `__newindex`.
    if (walk.memory.value_at(item_of(walk, table, index)) ||
        walk.here.has_failed(Speculation::no_metatable)) {
      walk.guards.require(!is(read_item(walk, table, index), Tag::nil));
    } else {
      walk.guards.require(is_zero(metatable_of(walk, table)), Speculation::no_metatable);
    }
    return write_item(walk, table, index, value);
  }

  walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::new_index));
  Paths outside;
  flow.divert(!in_array(walk, table, index), outside);
  Paths clears_last;
  if (!is_surely(walk, !is(value, Tag::nil))) {
    Paths keeps_length;
    flow.divert(!is(value, Tag::nil), keeps_length);
    flow.divert({Condition::equal, index, length_of(walk, table)}, clears_last);
    flow.merge(keeps_length);
  }
  Paths done;
  if (flow.is_reachable()) write_item(walk, table, index, value);
  flow.suspend(done);
  flow.resume(clears_last);
  if (flow.is_reachable()) remove_last_item(walk, table);
  flow.suspend(done);
  flow.resume(outside);
  if (flow.is_reachable()) set_outside_items(walk, table, index, value);
  flow.merge(done);
}

}  // namespace ember::jit

// Integer keys, and the array part.
#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {

Ref Translator::length_of(Ref table) {
  return load_member(Memory::length, table, offsetof(Table, length), 4);
}

Test Translator::in_array(Ref table, Ref index) {
  return {Condition::below, builder_.add(index, -1), length_of(table)};
}

Address Translator::item_address(Ref table, Ref index) {
  return {load_member(Memory::items, table, offsetof(Table, items)),
          -static_cast<std::int64_t>(sizeof(Value)), index, sizeof(Value)};
}

Tagged Translator::read_item(Ref table, Ref index) {
  index = builder_.resolve(index);
  if (const auto known = recall(Memory::item, table, index)) return *known;
  const Tagged item = load_value(item_address(table, index));
  note(Memory::item, table, index, item);
  return item;
}

void Translator::write_item(Ref table, Ref index, Tagged value) {
  index = builder_.resolve(index);
  store_value(item_address(table, index), value,
              recall(Memory::item, table, index).value_or(Tagged{}).tag);
  barrier(table, value);
  overwrite(Memory::item, table, index, value);
}

void Translator::get_item(Ref table, Ref index, int result) {
  if (!linked().has_seen(seen::gap | seen::sparse)) {
    guard(in_array(table, index));
    const Tagged item = read_item(table, index);
    guard(!is(item, Tag::nil));
    return assign(result, item);
  }
  if (linked().has_seen(seen::metamethod)) {
    const Tagged key{tag(Tag::integer), index};
    Paths absent;
    Paths done;
    divert(!in_array(table, index), absent);
    const Tagged item = read_item(table, index);
    divert(is(item, Tag::nil), absent);
    assign(result, item);
    join(done);
    merge(std::move(absent));
    get_by_helper(table, key, result);
    join(done);
    return merge(std::move(done));
  }
  guard(lacks(metatable_of(table), Metamethod::index));
  if_else(
      in_array(table, index), [&] { assign(result, read_item(table, index)); },
      [&] {
        // A key just past the items is never a field.
        const bool is_next =
            builder_.decide({Condition::equal, builder_.add(index, -1), length_of(table)}) == true;
        assign(result, is_next ? constant({})
                               : load_any_value({find_key(table, {tag(Tag::integer), index})}));
      });
}

void Translator::set_item(Ref table, Ref index, Tagged value) {
  if (!linked().has_seen(seen::gap | seen::sparse)) {
    guard(in_array(table, index));
    guard(!is(value, Tag::nil));
    // With no metatable, it does not matter whether the old item is nil.
    const auto old = recall(Memory::item, table, builder_.resolve(index));
    if (old || doubts(Doubt::constant)) {
      guard(!is(read_item(table, index), Tag::nil));
    } else {
      guard(is_zero(metatable_of(table)), Doubt::constant);
    }
    return write_item(table, index, value);
  }

  guard(lacks(metatable_of(table), Metamethod::new_index));
  Paths done;
  Paths outside;
  divert(!in_array(table, index), outside);
  // The last item must never be nil.
  Paths last;
  if (builder_.decide(is(value, Tag::nil)) != false) {
    Paths inner;
    divert(!is(value, Tag::nil), inner);
    divert({Condition::equal, index, length_of(table)}, last);
    join(inner);
    merge(std::move(inner));
  }
  if (!path_.dead) write_item(table, index, value);
  join(done);
  merge(std::move(last));
  if (!path_.dead) remove_last_item(table);
  join(done);
  merge(std::move(outside));
  if (!path_.dead) set_outside_items(table, index, value);
  join(done);
  merge(std::move(done));
}

void Translator::set_outside_items(Ref table, Ref index, Tagged value) {
  const Test appends{Condition::equal, builder_.add(index, -1), length_of(table)};
  if (!linked().has_seen(seen::sparse)) {
    guard(appends);
    return append_item(table, value, Doubt::feedback);
  }
  const Tagged key{tag(Tag::integer), index};
  Paths others;
  Paths done;
  if (!linked().has_seen(seen::insertion | seen::gap)) {
    replace_value(table, find_key(table, key), value, others);
    join(done);
    merge(std::move(others));
    exit();
    return merge(std::move(done));
  }
  if (builder_.decide(is(value, Tag::nil)) != true) {
    Paths elsewhere;
    divert(!appends, elsewhere);
    divert(is(value, Tag::nil), others);
    divert(has_flag(table, Table::has_sparse_items), others);
    divert(is_full(table), others);
    if (!path_.dead) append_item(table, value, Doubt::feedback);
    join(done);
    merge(std::move(elsewhere));
  }
  if (!path_.dead) replace_value(table, find_key(table, key), value, others);
  join(done);
  merge(std::move(others));
  if (!path_.dead) set_by_helper(table, key, value);
  join(done);
  merge(std::move(done));
}

Test Translator::is_full(Ref table) {
  return {Condition::not_below, length_of(table),
          load_member(Memory::item_capacity, table, offsetof(Table, item_capacity), 4)};
}

// This leaves the table's shape alone, so a loop that appends keeps what it knows of shapes.
void Translator::append_item(Ref table, Tagged value, Doubt doubt) {
  guard(!has_flag(table, Table::has_sparse_items), doubt);
  Paths done;
  divert(is(value, Tag::nil), done);
  if (path_.dead) return merge(std::move(done));
  const Ref index = builder_.add(length_of(table), 1);
  if_else(
      !is_full(table), [] {},
      [&] {
        call_helper(helpers::make_room_to_append, {table}, doubt);
        clobber(set_of({Memory::items, Memory::item_capacity}));
      });
  store_value(item_address(table, index), value);
  barrier(table, value);
  overwrite(Memory::item, table, index, value);
  store_member(Memory::length, table, offsetof(Table, length), index, 4);
  join(done);
  merge(std::move(done));
}

// The table must have an item.
void Translator::remove_last_item(Ref table) {
  const Ref shorter = builder_.add(length_of(table), -1);
  store_member(Memory::length, table, offsetof(Table, length), shorter, 4);
  Paths done;
  divert(is_zero(shorter), done);
  divert(!is({builder_.load(item_address(table, shorter) + offsetof(Value, tag), 1)}, Tag::nil),
         done);
  call_helper(helpers::trim_items, {table}, Doubt::none);
  clobber(set_of({Memory::length}));
  join(done);
  merge(std::move(done));
}

}  // namespace ember::jit

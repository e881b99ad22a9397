// These follow the members of Table that have the same names.
#include "jit/frontend/array_part.h"

namespace ember::jit {
namespace {

struct ItemKind {
  Memory memory;
  ItemTypes types;  // Those that an item of this kind may have.
};
constexpr std::array item_kinds = {ItemKind{Memory::integer_item, item_type::integer},
                                   ItemKind{Memory::float_item, item_type::floating},
                                   ItemKind{Memory::table_item, item_type::table},
                                   ItemKind{Memory::item, item_type::any}};

ItemTypes possible_types(const Walk& walk, Tagged value) {
  const auto tag = known_tag(walk, value);
  return tag ? item_type::of(*tag) : item_type::any;
}

Place place_of_item(Walk& walk, Ref table, Ref index, Tagged value) {
  const ItemTypes types = possible_types(walk, value);
  const auto covers = [&](const ItemKind& kind) { return (types & ~kind.types) == 0; };
  return {std::ranges::find_if(item_kinds, covers)->memory, table, walk.ir.resolve(index)};
}

void note_item(Walk& walk, Ref table, Ref index, Tagged value) {
  walk.memory.note(place_of_item(walk, table, index, value), value);
}

// An item of one of these types has just been replaced or removed.
void invalidate_item(Walk& walk, Ref table, Ref index, ItemTypes types) {
  for (const ItemKind& kind : item_kinds) {
    if ((types & kind.types) != 0)
      walk.memory.invalidate({kind.memory, table, walk.ir.resolve(index)});
  }
}

Ref items_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::items, table, offsetof(Table, items));
}

void store_item(Walk& walk, Ref table, Ref index, Tagged value, bool has_payload, bool keeps_tag) {
  const auto tag = known_tag(walk, value);
  if (has_payload && (!tag || Value(*tag, 0).has_payload()))
    walk.ir.store(payload_address(walk, table, index), value.payload);
  if (!keeps_tag) walk.ir.store(tag_address(walk, table, index), value.tag, 1);
  if (has_payload) write_barrier(walk, table, value, index);
}

bool has_payloads(ItemTypes types) {
  return (types & ~(item_type::no_zero | item_type::hole | item_type::boolean)) != 0;
}

void make_room_if(Walk& walk, Ref table, Test lacks_room, Speculation speculation) {
  Paths full;
  walk.flow.divert(lacks_room, full);
  walk.flow.or_else(full, [&] {
    try_helper(walk, helpers::make_room_to_append, {table}, speculation);
    walk.memory.clobber(set_of({Memory::items, Memory::item_capacity}));
  });
}

void set_item_types(Walk& walk, Ref table, Ref types) {
  store_member(walk, Memory::item_types, table, offsetof(Table, item_types), types, 1);
}

}  // namespace

Test in_array(Walk& walk, Ref table, Ref index) {
  return {Condition::below, walk.ir.add(index, -1), length_of(walk, table)};
}

Test in_array_or_zero(Walk& walk, Ref table, Ref index) {
  return {Condition::below, index, walk.ir.add(length_of(walk, table), 1)};
}

Test is_full(Walk& walk, Ref table) {
  return {Condition::not_below, length_of(walk, table), item_capacity_of(walk, table)};
}

Ref item_types_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::item_types, table, offsetof(Table, item_types), 1);
}

Ref item_type_of(Walk& walk, Tagged value) {
  if (const auto tag = known_tag(walk, value)) return walk.ir.word(item_type::of(*tag));
  return walk.ir.load({walk.ir.word(item_type::by_tag.data()), 0, value.tag}, 1);
}

Address payload_address(Walk& walk, Ref table, Ref index) {
  return {items_of(walk, table), 0, index, sizeof(std::uint64_t)};
}

Address tag_address(Walk& walk, Ref table, Ref index) {
  Builder& ir = walk.ir;
  constexpr int payload_size = sizeof(std::uint64_t);
  const Ref bytes =
      ir.binary(Operation::multiply, item_capacity_of(walk, table), ir.word(payload_size));
  return {ir.binary(Operation::add, items_of(walk, table), bytes), payload_size, index};
}

std::optional<Tagged> known_item(Walk& walk, Ref table, Ref index) {
  for (const ItemKind& kind : item_kinds) {
    if (const auto known = walk.memory.value_at({kind.memory, table, walk.ir.resolve(index)}))
      return known;
  }
  return std::nullopt;
}

Tagged load_item(Walk& walk, Ref table, Ref index) {
  return {walk.ir.load(tag_address(walk, table, index), 1),
          walk.ir.load(payload_address(walk, table, index))};
}

Tagged read_item(Walk& walk, Ref table, Ref index, ItemTypes types) {
  if (const auto known = known_item(walk, table, index)) return *known;
  const auto load = [&]() -> Tagged {
    if (const auto tag = item_type::only_tag(types))
      return tagged(*tag, walk.ir.load(payload_address(walk, table, index), 8, payload_type(*tag)));
    const Address tag = tag_address(walk, table, index);
    if (!has_payloads(types)) return {walk.ir.load(tag, 1), zero};
    return walk.guards.load_for_checking(tag, payload_address(walk, table, index));
  };
  const Tagged item = load();
  walk.memory.note_load(place_of_item(walk, table, index, item), item);
  return item;
}

void write_item(Walk& walk, Ref table, Ref index, Tagged value, ItemTypes types) {
  const auto old = known_item(walk, table, index);
  const bool keeps_tag = item_type::only_tag(types).has_value() ||
                         (old && walk.ir.resolve(old->tag) == walk.ir.resolve(value.tag));
  store_item(walk, table, index, value, has_payloads(types), keeps_tag);
  invalidate_item(walk, table, index, old ? types & possible_types(walk, *old) : types);
  note_item(walk, table, index, value);
}

void clear_item(Walk& walk, Ref table, Ref index, ItemTypes types) {
  widen_items(walk, table, walk.ir.word(item_type::hole));
  write_item(walk, table, index, nil, types | item_type::hole);
}

void widen_items(Walk& walk, Ref table, Ref added_types) {
  const Ref old = item_types_of(walk, table);
  const Ref widened = walk.ir.binary(Operation::bit_or, old, added_types);
  if (widened != old) set_item_types(walk, table, widened);
}

void write_new_item(Walk& walk, Ref table, Ref index, Tagged value) {
  store_item(walk, table, index, value, true, false);
  note_item(walk, table, index, value);
}

void set_length(Walk& walk, Ref table, Ref length) {
  store_member(walk, Memory::length, table, offsetof(Table, length), length, 4);
}

// This leaves the table's shape and its other items alone, so a loop that appends keeps what it
// knows of those.
void append_item(Walk& walk, Ref table, Tagged value, Speculation speculation) {
  walk.guards.require(!has_flag(walk, table, Table::has_sparse_items), speculation);
  Paths done;
  walk.flow.divert(is(value, Tag::nil), done);
  if (!walk.flow.is_reachable()) return walk.flow.resume(done);
  const Ref index = walk.ir.add(length_of(walk, table), 1);
  make_room_if(walk, table, is_full(walk, table), speculation);
  widen_items(walk, table, item_type_of(walk, value));
  write_new_item(walk, table, index, value);
  set_length(walk, table, index);
  walk.flow.merge(done);
}

void set_item_zero(Walk& walk, Ref table, Tagged value) {
  Builder& ir = walk.ir;
  make_room_if(walk, table, is_zero(item_capacity_of(walk, table)), Speculation::feedback);
  const Ref others = ir.binary(Operation::bit_and, item_types_of(walk, table),
                               ir.word(item_type::any & ~item_type::no_zero));
  set_item_types(walk, table, ir.binary(Operation::bit_or, others, item_type_of(walk, value)));
  write_item(walk, table, zero, value);
}

void remove_last_item(Walk& walk, Ref table, ItemTypes types) {
  const Ref length = length_of(walk, table);
  const Ref shorter = walk.ir.add(length, -1);
  set_length(walk, table, shorter);
  invalidate_item(walk, table, length, types);
  if ((types & item_type::hole) == 0) return;
  Paths holes;
  walk.flow.divert(
      {Condition::shares_bits, item_types_of(walk, table), walk.ir.word(item_type::hole)}, holes);
  walk.flow.or_else(holes, [&] {
    call_helper(walk, helpers::trim_items, {table});
    walk.memory.clobber(set_of({Memory::length, Memory::item}));
  });
}

}  // namespace ember::jit

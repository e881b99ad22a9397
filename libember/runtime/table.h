// A Lua table: an array part for the keys 0 to `length`, and fields for all other keys. The fields
// are slots named by a shape, or, once the table looks like a dictionary, a Dictionary.
//
// Which of the two a table uses never shows: both keep fields in the order they were added. Two
// rules make `#` a single load: the last item is never nil, and the key `length + 1` is never a
// field. Item 0 has a place in every table, and does not count as the last.
//
// The items' payloads are in one run, and their tags in another that follows it. `item_types` sums
// up the tags. So an array of integers or of floats is read as bare numbers, one of booleans as
// bare bytes, and the collector skips all three. Yet any array can be read and written in one way,
// and storing another type moves nothing.
//
// Everything here is raw: no metamethods. Whatever takes a State may collect, and keeps its own
// arguments alive while it does.
#pragma once

#include <array>
#include <cassert>
#include <new>
#include <optional>

#include "runtime/dictionary.h"
#include "runtime/item_types.h"
#include "runtime/metamethod.h"
#include "runtime/shape.h"
#include "runtime/value.h"

namespace ember {

struct Table : Object {
  static constexpr std::uint8_t uses_dictionary = 4;
  static constexpr std::uint8_t watched = 8;  // See watch.h.
  // Some field has a positive integer key, which the array part may grow to reach.
  static constexpr std::uint8_t has_sparse_items = 16;
  // A hint for caches: objects each reach this table through a metatable of their own.
  static constexpr std::uint8_t has_many_metatables = 32;
  // Item 1 is nil, and its payload is an index before which they all are. See `next_item`.
  static constexpr std::uint8_t skips_holes = 64;

  static constexpr std::uint32_t max_items = 1U << 30;
  static constexpr std::uint32_t max_inline_values = 31;

  explicit Table(Shape* shape) : Object(ObjectKind::table), shape(shape) {}

  bool is_dictionary() const { return (flags & uses_dictionary) != 0; }
  bool in_array(Integer index) const { return static_cast<Unsigned>(index) - 1 < length; }
  bool in_array_or_zero(Integer index) const { return static_cast<Unsigned>(index) <= length; }
  bool has_item_zero() const { return (item_types & item_type::no_zero) == 0; }
  bool may_have_object_items() const { return (item_types & item_type::objects) != 0; }
  // The collector looks at the items whose indices are below this.
  std::size_t traced_item_count() const { return may_have_object_items() ? length + 1 : 0; }
  Tag* item_tags() const { return reinterpret_cast<Tag*>(items + item_capacity + 1); }
  Value item(std::size_t index) const {
    assert(index <= length);
    return {item_tags()[index], items[index]};
  }
  // The caller keeps the rules about nil, and applies the barrier.
  void put_item(std::size_t index, Value value) {
    assert(index <= item_capacity);
    item_tags()[index] = value.tag;
    items[index] = value.payload;
    item_types |= item_type::of(value.tag);
  }
  // The quick case of `set_item`, where neither value is nil. The caller applies the barrier.
  bool try_replace_item(Integer index, const Value& value) {
    if (!in_array_or_zero(index) || item(index).is_nil() || value.is_nil()) return false;
    put_item(index, value);
    return true;
  }
  // Leaves a hole, even at the end, where `trim_items` must follow.
  void clear_item(std::size_t index) {
    if (item(index).is_nil()) return;
    item_tags()[index] = Tag::nil;
    item_types |= index == 0 ? item_type::no_zero : item_type::hole;
  }
  void remove_last_item() {
    assert(length > 0);
    --length;
    if ((item_types & item_type::hole) != 0) trim_items();
  }
  void trim_items() {
    while (length > 0 && item(length).is_nil()) --length;
    if (length == 0) flags &= ~skips_holes;
  }
  // Whether there is room for one more item, and no field that it would take over.
  bool can_append_in_place() const {
    return length < item_capacity && (flags & has_sparse_items) == 0;
  }
  // The caller applies the barrier.
  void append_in_place(const Value& value) {
    assert(can_append_in_place() && !value.is_nil());
    put_item(++length, value);
  }
  bool may_have(Metamethod event) const {
    return (shape->metamethods & metamethod_bit(event)) != 0;
  }

  Value get_item(Integer index) const {
    if (in_array_or_zero(index)) return item(index);
    return is_dictionary() ? get_sparse_item(index) : Value();
  }
  // Where the value for a short string key is kept, if anywhere. It may hold nil.
  const Value* find_field(const String* key) const {
    if (is_dictionary()) {
      const Entry* entry = dictionary->find(key);
      return entry != nullptr ? &entry->value : nullptr;
    }
    const int slot = shape->find(key);
    return slot >= 0 ? &slots[slot] : nullptr;
  }
  Value get_field(const String* short_key) const {
    const Value* found = find_field(short_key);
    return found != nullptr ? *found : Value();
  }
  Value get(State& state, const Value& key) const {
    if (key.is_integer()) return get_item(key.as_integer());
    if (key.is_string() && key.as_string()->is_short()) return get_field(key.as_string());
    return get_other(state, key);
  }

  // Raises Lua's error for a nil or NaN key.
  void set(State& state, const Value& key, const Value& value);
  void set_item(State& state, Integer index, const Value& value);
  void set_field(State& state, String* short_key, const Value& value,
                 KeySource source = KeySource::literal);
  // The quick case of `set`, for a value that is not nil and an absent key, which is an integer, a
  // short string or another object. The caller applies the barrier to both.
  [[gnu::always_inline]] bool try_add_entry(const Value& key, const Value& value) {
    assert(!value.is_nil() && !is_long_string(key) && !key.is_float());
    if ((flags & (uses_dictionary | watched)) != uses_dictionary ||
        dictionary->used >= dictionary->limit) {
      return false;
    }
    if (key.is_string()) {
      if ((key.as_string()->flags & String::metamethod_name) != 0) return false;
    } else if (key.is_integer() && key.as_integer() >= 0) {
      if (key.payload == 0 || key.payload == std::uint64_t{length} + 1) return false;
      flags |= has_sparse_items;
    }
    dictionary->append(key, dictionary->hash_of(key), value);
    return true;
  }
  // Conveniences for libraries, with a name of any length.
  Value get_named(State& state, std::string_view name) const;
  void set_named(State& state, std::string_view name, const Value& value);

  // For table constructors. A field takes its place in the order even when its value is nil, so
  // one constructor always gives one shape. Items may have nil among them.
  void initialize_field(State& state, String* key, const Value& value);
  void initialize_items(State& state, std::uint32_t offset, std::span<const Value> values);

  void set_metatable(State& state, Table* new_metatable);
  void reserve_items(State& state, std::size_t wanted_capacity);
  // Copies items from an array part, which may be this one. They may go on from the last item, if
  // there is room and no field that they would take over. Neither range includes item 0.
  void copy_items(State& state, std::size_t to, const Table& source, std::size_t from,
                  std::size_t count);
  // Makes `item_types` exact, in time that grows with the length.
  void narrow_item_types();
  // Makes room for one more item, unless the items had better move to the dictionary.
  bool make_room_to_append(State& state);
  void become_dictionary(State& state, std::size_t extra_fields = 1);

  // Traversal. A position is 0 at the start, and counts up through the items from 1 on. It is -1
  // after item 0, and then counts down through the fields. `advance` gives false at the end.
  bool advance(State& state, Integer& position, Value& key, Value& value);
  // The position after a key; nothing if the key is not in the table.
  std::optional<Integer> position_after(State& state, const Value& key) const;

  // Lays out a table in a fresh cell with room for its inline values.
  static Table* construct(void* cell, Shape* shape, unsigned slot_count, unsigned item_count) {
    assert(inline_values_for(slot_count, item_count) <= max_inline_values);
    auto* table = new (cell) Table(shape);
    table->slot_capacity = static_cast<std::uint8_t>(slot_count);
    table->inline_count = inline_values_for(slot_count, item_count);
    table->slots = table->inline_values();
    if (item_count == 0) return table;
    table->item_capacity = item_count;
    table->items = reinterpret_cast<std::uint64_t*>(table->slots + slot_count);
    table->item_tags()[0] = Tag::nil;
    return table;
  }
  static constexpr std::size_t item_bytes(std::size_t capacity) {
    return (capacity + 1) * (sizeof(std::uint64_t) + sizeof(Tag));
  }
  // How many values' worth of room these take.
  static constexpr std::size_t inline_values_for(std::size_t slot_count, std::size_t item_count) {
    return slot_count + (item_count == 0 ? 0 : (item_bytes(item_count) - 1) / sizeof(Value) + 1);
  }
  static constexpr std::size_t allocation_size(std::size_t inline_values) {
    return sizeof(Table) + inline_values * sizeof(Value);
  }
  Value* inline_values() { return reinterpret_cast<Value*>(this + 1); }
  bool is_inline(const void* storage) {
    return storage >= inline_values() && storage < inline_values() + inline_count;
  }
  bool owns_item_cell() { return item_capacity != 0 && !is_inline(items); }

  // The array part of every table that has no room for items: a nil at 0, which is never written.
  static constexpr std::array<std::uint64_t, 2> no_items{};

  std::uint32_t length = 0;
  std::uint32_t item_capacity = 0;  // The highest index that there is room for.
  std::uint8_t slot_capacity = 0;
  // Has the type of every item, and may have more. It never shows, so it need not be the same with
  // the JIT as without.
  ItemTypes item_types = item_type::no_zero;
  std::uint16_t inline_count : 5 = 0;  // Room right after this header: for slots, then items.
  std::uint16_t site : 11 = 0;         // See State::slot_hints.
  Shape* shape;
  Table* metatable = nullptr;
  std::uint64_t* items = const_cast<std::uint64_t*>(no_items.data());
  union {
    Value* slots = nullptr;
    Dictionary* dictionary;
  };

private:
  Value get_sparse_item(Integer index) const;
  Value get_other(State& state, const Value& key) const;
  [[gnu::always_inline]] Entry* find_entry(State& state, const Value& key) const {
    if (is_long_string(key)) return find_long_string(state, key);
    if (!is_dictionary()) return nullptr;
    return key.is_string() ? dictionary->find(key.as_string()) : dictionary->find_by_payload(key);
  }
  Entry* find_long_string(State& state, const Value& key) const;
  void set_entry(State& state, const Value& key, const Value& value);
  void add_entry(State& state, const Value& key, const Value& value);
  void add_field(State& state, String* key, const Value& value, KeySource source);
  void append_slot(State& state, Shape* grown, const Value& value);
  std::size_t next_item(State& state, std::size_t first);
  void set_item_zero(State& state, Value value);
  void append_item(State& state, const Value& value);
  std::size_t absorb_items(State& state, std::size_t new_length, Value appended = {});
  bool absorb_dense_items(State& state);
  std::size_t count_excess_holes() const;
  void scatter_sparse_items(State& state, std::size_t holes);
  void resize_dictionary(State& state, std::size_t extra);
  bool make_room_for_entry(State& state);
  void continue_rebuild(State& state);
  void begin_rebuild(State& state);
  void migrate_entries(State& state);
  void finish_rebuild(State& state);
  void grow_items(State& state, std::size_t wanted_length);
  void move_items_to(void* cell, std::size_t capacity);
  void grow_slots(State& state, KeySource source);
  void remove_entry(Entry& entry);
  friend Table* new_table(State& state, std::size_t items, std::size_t fields);
};
static_assert(sizeof(Table) == 48);

// Room for `items` and `fields` is a hint. Above Shape::max_keys fields it makes a dictionary.
Table* new_table(State& state, std::size_t items = 0, std::size_t fields = 0);

}  // namespace ember

// Tables as a whole: making them, choosing the part that a key belongs to, and traversal.
#include "runtime/table.h"

#include <algorithm>
#include <cmath>

#include "runtime/state.h"
#include "runtime/watch.h"

namespace ember {
namespace {

constexpr std::size_t least_skipped_holes = 16;

// Floats with integer values are the same keys as those integers.
Value normalized(const Value& key) {
  if (!key.is_float()) return key.has_payload() ? key : Value(key.tag, 0);
  const auto whole = exact_integer(key.as_float());
  return whole ? Value::integer(*whole) : key;
}

// Stepping over cleared entries is work, but it must cost nothing in a table small enough to have
// either a shape or a dictionary.
void charge_skipped(State& state, std::size_t skipped) {
  if (skipped > Shape::max_keys) state.charge_values(skipped);
}

}  // namespace

Table* new_table(State& state, std::size_t items, std::size_t fields) {
  const std::size_t slots = fields <= Table::max_inline_values ? fields : 0;
  const std::size_t inline_items =
      Table::inline_values_for(slots, items) <= Table::max_inline_values ? items : 0;
  const std::size_t size = Table::allocation_size(Table::inline_values_for(slots, inline_items));
  Table* table =
      Table::construct(state.heap.allocate(size), state.shapes.empty, slots, inline_items);
  if (items == inline_items && fields <= Shape::max_keys) return table;

  const Pin pin(state.heap, table);
  table->reserve_items(state, items);
  if (fields > Shape::max_keys) table->resize_dictionary(state, fields);
  return table;
}

Value Table::get_other(State& state, const Value& key) const {
  const Value normal = normalized(key);
  if (normal.is_integer()) return get_item(normal.as_integer());
  const Entry* entry = find_entry(state, normal);
  return entry != nullptr ? entry->value : Value();
}

void Table::set(State& state, const Value& key, const Value& value) {
  if (key.is_string() && key.as_string()->is_short()) {
    return set_field(state, key.as_string(), value, KeySource::computed);
  }
  const Value normal = normalized(key);
  if (normal.is_integer()) return set_item(state, normal.as_integer(), value);
  if (key.is_nil()) raise_error(*state.current, "table index is nil");
  if (key.is_float() && std::isnan(key.as_float())) {
    raise_error(*state.current, "table index is NaN");
  }
  set_entry(state, normal, value);
}

Value Table::get_named(State& state, std::string_view name) const {
  const Pin pin(state.heap, const_cast<Table*>(this));
  return get(state, new_string(state, name));
}

void Table::set_named(State& state, std::string_view name, const Value& value) {
  const Pin pinned_table(state.heap, this);
  const Pin pinned_value(state.heap, value);
  String* key = new_string(state, name);
  key->is_short() ? set_field(state, key, value) : set(state, key, value);
}

void Table::set_metatable(State& state, Table* new_metatable) {
  if ((flags & watched) != 0 && new_metatable != metatable) announce_change(state, this, nullptr);
  metatable = new_metatable;
  if (new_metatable == nullptr) return;
  state.heap.barrier(this, new_metatable);
  if (!state.metamethod_in(new_metatable, Metamethod::gc).is_nil()) {
    state.heap.mark_for_finalization(this);
  }
}

// The first index from `first` on whose item is not nil. A search from the start notes where it
// ended, or else emptying a table by calling `next(t)` over and over would be quadratic.
std::size_t Table::next_item(State& state, std::size_t first) {
  const Tag* tags = item_tags();
  if (tags[first] != Tag::nil) return first;
  const std::size_t start = first == 1 && (flags & skips_holes) != 0 ? items[1] : first;
  std::size_t index = start;
  while (tags[index] == Tag::nil) ++index;
  charge_skipped(state, index - start);
  if (first == 1 && index > least_skipped_holes) {
    items[1] = index;
    flags |= skips_holes;
  }
  return index;
}

bool Table::advance(State& state, Integer& position, Value& key, Value& value) {
  if (position >= 0 && (position < length || has_item_zero())) {
    const std::size_t found = position < length ? next_item(state, position + 1) : 0;
    position = found != 0 ? static_cast<Integer>(found) : -1;
    key = Value::integer(static_cast<Integer>(found));
    value = item(found);
    return true;
  }

  std::size_t index = position < 0 ? ~position : 0;
  if (is_dictionary()) {
    // Without `first_live`, emptying a table by calling `next(t)` over and over would be quadratic.
    const bool from_first = index <= dictionary->first_live;
    const std::size_t start = from_first ? dictionary->first_live : index;
    const Entry* entries = dictionary->entries();
    for (index = start; index < dictionary->used && entries[index].value.is_nil();) ++index;
    charge_skipped(state, index - start);
    if (from_first) dictionary->first_live = static_cast<std::uint32_t>(index);
    if (index >= dictionary->used) return false;
    key = entries[index].key();
    value = entries[index].value;
  } else {
    while (index < shape->count && slots[index].is_nil()) ++index;
    if (index >= shape->count) return false;
    key = shape->key_at(static_cast<int>(index));
    value = slots[index];
  }
  position = -2 - static_cast<Integer>(index);
  return true;
}

std::optional<Integer> Table::position_after(State& state, const Value& key) const {
  if (key.is_nil()) return 0;
  const Value normal = normalized(key);
  if (normal.is_integer() && in_array(normal.as_integer())) return normal.as_integer();
  if (normal.is_integer() && normal.payload == 0 && item_capacity != 0) return -1;
  if (const Entry* entry = find_entry(state, normal)) return dictionary->entries() - entry - 2;
  if (!is_dictionary() && key.is_string() && key.as_string()->is_short()) {
    if (const int slot = shape->find(key.as_string()); slot >= 0) return -2 - slot;
  }
  // Clearing the last items during a traversal shortens the array part behind it.
  if (normal.is_integer() && normal.payload - 1 < item_capacity) return normal.as_integer();
  return std::nullopt;
}

}  // namespace ember

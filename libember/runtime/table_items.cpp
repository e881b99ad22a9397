// A table's array part, and how integer keys move between it and the dictionary.
#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

// Keys join the array part once they would fill a third of what it gains, and leave it when they
// fill less than a quarter. The gap keeps them from moving back and forth.
constexpr std::size_t dense_fraction = 3;
constexpr std::size_t sparse_fraction = 4;
constexpr std::size_t least_absorbed = 4;
constexpr std::size_t least_scattered = 1024;

bool holds_index(const Entry& entry) {
  return entry.key_tag == Tag::integer && entry.key().as_integer() > 0;
}

// Tracing can fail for want of memory, so here and below it waits until the table is whole.
void trace_absorbed(State& state, std::size_t moved) {
  if (state.traces.tables && moved > 0) {
    state.traces.write(formatted("table: {} integer keys move from the hash to the array", moved));
  }
}

}  // namespace

Value Table::get_sparse_item(Integer index) const {
  const Entry* entry = dictionary->find_by_payload(Value::integer(index));
  return entry != nullptr ? entry->value : Value();
}

void Table::set_item(State& state, Integer index, const Value& value) {
  if (in_array(index)) {
    items[index - 1] = value;
    state.heap.barrier(this, value);
    if (value.is_nil()) trim_items();
  } else if (index == Integer{length} + 1) {
    if (!value.is_nil()) append_item(state, value);
  } else {
    set_entry(state, Value::integer(index), value);
  }
}

void Table::append_item(State& state, const Value& value) {
  if (can_append_in_place()) {
    append_in_place(value);
    return state.heap.barrier(this, value);
  }
  const Value item = value;
  const Pin pinned_table(state.heap, this);
  const Pin pinned_item(state.heap, item);
  const std::size_t index = length + 1;
  if (!make_room_to_append(state)) {
    scatter_sparse_items(state, count_excess_holes());
    return set_item(state, static_cast<Integer>(index), item);
  }
  const std::size_t moved = (flags & has_sparse_items) != 0 ? absorb_items(state, index) : 0;
  length = std::max(length, static_cast<std::uint32_t>(index));
  items[index - 1] = item;
  state.heap.barrier(this, item);
  trace_absorbed(state, moved);
}

bool Table::make_room_to_append(State& state) {
  if (length < item_capacity) return true;
  if (count_excess_holes() != 0) return false;
  grow_items(state, length + 1);
  return true;
}

// Lengthens the array part to `new_length`, and then as far as the keys go on without a gap, taking
// their values out of the dictionary. Gives the number of values moved.
std::size_t Table::absorb_items(State& state, std::size_t new_length) {
  const bool sparse = (flags & has_sparse_items) != 0;
  while (sparse && !get_sparse_item(static_cast<Integer>(new_length + 1)).is_nil()) ++new_length;
  grow_items(state, new_length);
  std::size_t moved = 0;
  for (std::size_t index = length + 1; index <= new_length; ++index) {
    Entry* entry =
        sparse ? find_entry(state, Value::integer(static_cast<Integer>(index))) : nullptr;
    items[index - 1] = entry != nullptr ? entry->value : Value();
    if (entry == nullptr) continue;
    moved += entry->value.is_nil() ? 0 : 1;
    remove_entry(*entry);
  }
  length = static_cast<std::uint32_t>(new_length);
  return moved;
}

bool Table::absorb_dense_items(State& state) {
  if (dictionary->index_keys < least_absorbed) return false;
  // Keys are grouped by their distance from the array part, in powers of two.
  struct Group {
    std::size_t count = 0;
    std::size_t last = 0;
  };
  std::array<Group, 32> groups;
  for (const Entry& entry : dictionary->live_entries()) {
    if (!holds_index(entry) || entry.value.is_nil() || entry.key_payload > max_items) continue;
    Group& group = groups[std::bit_width(entry.key_payload - length - 1)];
    ++group.count;
    group.last = std::max(group.last, entry.key_payload);
  }
  std::size_t count = 0;
  std::size_t new_length = 0;
  for (const Group& group : groups) {
    count += group.count;
    if (group.count > 0 && count >= least_absorbed &&
        count * dense_fraction >= group.last - length) {
      new_length = group.last;
    }
  }
  if (new_length == 0) return false;
  trace_absorbed(state, absorb_items(state, new_length));
  return true;
}

// A queue leaves nil behind as it advances, and must not grow its array for ever. This gives the
// number of holes if there are too many, and otherwise zero.
std::size_t Table::count_excess_holes() const {
  if (length < least_scattered) return 0;
  std::size_t holes = 0;
  const std::size_t too_many_holes = length - length / sparse_fraction;
  for (std::size_t index = 0; index < length && index - holes <= length - too_many_holes; ++index) {
    holes += items[index].is_nil() ? 1 : 0;
  }
  return holes > too_many_holes ? holes : 0;
}

void Table::scatter_sparse_items(State& state, std::size_t holes) {
  const auto is_nil = [](const Value& item) { return item.is_nil(); };
  const auto kept = static_cast<std::uint32_t>(std::find_if(items, items + length, is_nil) - items);
  const std::size_t moved = length - holes - kept;
  resize_dictionary(state, moved + 1);
  const std::uint32_t new_capacity = std::max(kept, 1U);
  auto* new_items = static_cast<Value*>(state.heap.allocate(new_capacity * sizeof(Value)));
  std::copy_n(items, kept, new_items);
  // So adding the entries cannot collect, which would free `new_items`.
  assert(dictionary->used + moved <= dictionary->capacity);
  for (std::uint32_t index = kept; index < length; ++index) {
    if (!items[index].is_nil()) add_entry(state, Value::integer(index + 1), items[index]);
  }
  state.heap.discard(items, item_capacity * sizeof(Value));
  items = new_items;
  item_capacity = new_capacity;
  length = std::min(length, kept);
  trim_items();
  state.heap.remember(this);
  if (state.traces.tables) {
    state.traces.write(formatted("table: {} integer keys move from the array to the hash", moved));
  }
}

void Table::grow_items(State& state, std::size_t wanted_length) {
  if (wanted_length <= item_capacity) return;
  const std::size_t doubled = std::clamp<std::size_t>(2UL * item_capacity, 4, max_items);
  reserve_items(state, std::max(wanted_length, doubled));
}

void Table::reserve_items(State& state, std::size_t wanted_capacity) {
  if (wanted_capacity <= item_capacity) return;
  const Pin pin(state.heap, this);
  if (wanted_capacity > max_items) raise_error(*state.current, "table overflow");
  // Inline items are never large enough for the heap to free them as if they were a cell.
  static_assert(max_inline_values * sizeof(Value) <= Allocator::max_small_size);
  items = static_cast<Value*>(state.heap.reallocate(items, item_capacity * sizeof(Value),
                                                    wanted_capacity * sizeof(Value),
                                                    length * sizeof(Value)));
  const std::uint32_t old_capacity =
      std::exchange(item_capacity, static_cast<std::uint32_t>(wanted_capacity));
  state.heap.remember(this);
  if (state.traces.tables) {
    state.traces.write(
        formatted("table: array resized from {} to {} items", old_capacity, wanted_capacity));
  }
}

void Table::initialize_items(State& state, std::uint32_t offset, std::span<const Value> values) {
  if (offset < length || (flags & has_sparse_items) != 0) {
    const Pin pin(state.heap, this);
    for (const Value& value : values) set_item(state, Integer{offset++} + 1, value);
    return;
  }
  const std::size_t end = offset + values.size();
  while (!values.empty() && values.back().is_nil()) values = values.first(values.size() - 1);
  if (values.empty()) return;
  state.charge_values(offset - length);
  reserve_items(state, end);
  std::fill(items + length, items + offset, Value());
  std::copy(values.begin(), values.end(), items + offset);
  length = static_cast<std::uint32_t>(offset + values.size());
  state.heap.remember(this);
}

void Table::items_changed(State& state) {
  trim_items();
  state.heap.remember(this);
}

}  // namespace ember

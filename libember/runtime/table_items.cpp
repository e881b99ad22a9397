// A table's array part, and how integer keys move between it and the dictionary.
#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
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

// A dictionary's integer keys, grouped by their distance from the array part in powers of two.
class KeyGroups {
public:
  explicit KeyGroups(std::size_t length) : length_(length) {}

  // The entry stands for `weight` of them.
  void add(const Entry& entry, std::size_t weight) {
    if (!holds_index(entry) || entry.value.is_nil() || entry.key_payload > Table::max_items) return;
    Group& group = groups_[std::bit_width(entry.key_payload - length_ - 1)];
    group.count += weight;
    group.last = std::max(group.last, entry.key_payload);
  }
  // How long the array part had better be, or zero.
  std::size_t dense_length() const {
    std::size_t count = 0;
    std::size_t new_length = 0;
    for (const Group& group : groups_) {
      count += group.count;
      if (group.count > 0 && count >= least_absorbed &&
          count * dense_fraction >= group.last - length_) {
        new_length = group.last;
      }
    }
    return new_length;
  }

private:
  struct Group {
    std::size_t count = 0;
    std::size_t last = 0;
  };
  std::size_t length_;
  std::array<Group, 32> groups_;
};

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
    if (value.is_nil()) return index == length ? remove_last_item() : clear_item(index);
    if ((flags & skips_holes) != 0) [[unlikely]] {
      items[1] = std::min<std::uint64_t>(items[1], index);
      if (index == 1) flags &= ~skips_holes;
    }
    put_item(index, value);
    state.heap.item_barrier(this, index, value);
  } else if (index == Integer{length} + 1) {
    if (!value.is_nil()) append_item(state, value);
  } else if (index == 0) {
    set_item_zero(state, value);
  } else {
    set_entry(state, Value::integer(index), value);
  }
}

void Table::set_item_zero(State& state, Value value) {
  if (value.is_nil()) return clear_item(0);
  const Pin pin(state.heap, value);
  grow_items(state, 1);
  put_item(0, value);
  item_types &= ~item_type::no_zero;
  state.heap.item_barrier(this, 0, value);
}

void Table::append_item(State& state, const Value& value) {
  if (can_append_in_place()) {
    append_in_place(value);
    return state.heap.item_barrier(this, length, value);
  }
  const Value item = value;
  const Pin pinned_table(state.heap, this);
  const Pin pinned_item(state.heap, item);
  const std::size_t index = length + 1;
  if (!make_room_to_append(state)) {
    scatter_sparse_items(state, count_excess_holes());
    return set_item(state, static_cast<Integer>(index), item);
  }
  const std::size_t moved = absorb_items(state, index, item);
  trace_absorbed(state, moved);
}

bool Table::make_room_to_append(State& state) {
  if (length < item_capacity) return true;
  if (count_excess_holes() != 0) return false;
  grow_items(state, length + 1);
  return true;
}

// Lengthens the array part to `new_length`, and then as far as the keys go on without a gap, taking
// their values out of the dictionary. Gives the number of values moved. `appended`, unless nil, is
// the item for `new_length`.
std::size_t Table::absorb_items(State& state, std::size_t new_length, Value appended) {
  const bool sparse = (flags & has_sparse_items) != 0;
  const std::size_t appended_index = appended.is_nil() ? 0 : new_length;
  while (sparse && !get_sparse_item(static_cast<Integer>(new_length + 1)).is_nil()) ++new_length;
  grow_items(state, new_length);
  std::size_t moved = 0;
  for (std::size_t index = length + 1; index <= new_length; ++index) {
    Entry* entry =
        sparse ? find_entry(state, Value::integer(static_cast<Integer>(index))) : nullptr;
    put_item(index, index == appended_index ? appended : entry != nullptr ? entry->value : Value());
    if (entry == nullptr) continue;
    moved += entry->value.is_nil() ? 0 : 1;
    remove_entry(*entry);
  }
  const std::size_t first = std::exchange(length, static_cast<std::uint32_t>(new_length)) + 1;
  if (may_have_object_items()) state.heap.remember_items(this, first, new_length + 1);
  return moved;
}

bool Table::absorb_dense_items(State& state) {
  if (dictionary->index_keys < least_absorbed) return false;
  // A sample spares a huge dictionary the look at every key.
  constexpr std::size_t sample_size = 512;
  if (dictionary->used >= Dictionary::least_huge / 2) {
    KeyGroups sampled(length);
    for (std::size_t index = 0; index < sample_size; ++index) {
      sampled.add(dictionary->sample(index, sample_size), dictionary->used / sample_size);
    }
    if (sampled.dense_length() == 0) return false;
  }
  KeyGroups groups(length);
  for (const Entry& entry : dictionary->live_entries()) groups.add(entry, 1);
  const std::size_t new_length = groups.dense_length();
  if (new_length == 0) return false;
  trace_absorbed(state, absorb_items(state, new_length));
  return true;
}

// A queue leaves nil behind as it advances, and must not grow its array for ever. This gives the
// number of holes if there are too many, and otherwise zero.
std::size_t Table::count_excess_holes() const {
  if (length < least_scattered || (item_types & item_type::hole) == 0) return 0;
  const std::size_t holes = std::count(item_tags() + 1, item_tags() + 1 + length, Tag::nil);
  return holes > length - length / sparse_fraction ? holes : 0;
}

void Table::scatter_sparse_items(State& state, std::size_t holes) {
  const Tag* first = item_tags() + 1;
  const auto kept = static_cast<std::uint32_t>(std::find(first, first + length, Tag::nil) - first);
  const std::size_t moved = length - holes - kept;
  resize_dictionary(state, moved + 1);
  const std::uint32_t new_capacity = std::max(kept, 1U);
  void* cell = state.heap.allocate(item_bytes(new_capacity));
  // So adding the entries cannot collect, which would free `cell`.
  assert(dictionary->used + moved <= dictionary->limit);
  for (std::uint32_t index = kept + 1; index <= length; ++index) {
    if (!item(index).is_nil()) add_entry(state, Value::integer(index), item(index));
  }
  length = std::min(length, kept);
  void* old_cell = items;
  const std::size_t old_bytes = item_bytes(item_capacity);
  move_items_to(cell, new_capacity);
  state.heap.discard(old_cell, old_bytes);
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

void Table::move_items_to(void* cell, std::size_t capacity) {
  const std::uint64_t* old_items = items;
  const Tag* old_tags = item_tags();
  items = static_cast<std::uint64_t*>(cell);
  item_capacity = static_cast<std::uint32_t>(capacity);
  Tag* tags = item_tags();
  for (std::size_t index = 0; index <= length; ++index) {
    items[index] = old_items[index];
    tags[index] = old_tags[index];
  }
}

void Table::reserve_items(State& state, std::size_t wanted_capacity) {
  if (wanted_capacity <= item_capacity) return;
  const Pin pin(state.heap, this);
  if (wanted_capacity > max_items) raise_error(*state.current, "table overflow");
  const std::uint32_t old_capacity = item_capacity;
  const std::size_t old_bytes = item_bytes(old_capacity);
  static_assert(max_inline_values * sizeof(Value) <= Allocator::max_small_size);
  if (old_bytes <= Allocator::max_small_size) {
    move_items_to(state.heap.allocate(item_bytes(wanted_capacity)), wanted_capacity);
    state.heap.remember(this);
  } else {
    // A large cell can grow without being copied, and then only the tags move.
    items = static_cast<std::uint64_t*>(
        state.heap.reallocate(items, old_bytes, item_bytes(wanted_capacity), old_bytes));
    const Tag* old_tags = item_tags();
    item_capacity = static_cast<std::uint32_t>(wanted_capacity);
    std::memmove(item_tags(), old_tags, std::size_t{length} + 1);
  }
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
  while (length < offset) put_item(++length, {});
  for (const Value& value : values) put_item(++length, value);
  state.heap.remember_items(this, offset + 1, length + 1);
}

void Table::copy_items(State& state, std::size_t to, const Table& source, std::size_t from,
                       std::size_t count) {
  assert(to >= 1 && to - 1 <= length && to - 1 + count <= item_capacity);
  assert(from >= 1 && from - 1 + count <= source.length);
  // Shifting the items of one type along their array changes no tag, and booleans have no payload.
  const ItemTypes copied = source.item_types & ~item_type::no_zero;
  if ((copied & ~(item_type::hole | item_type::boolean)) != 0)
    std::memmove(items + to, source.items + from, count * sizeof *items);
  if (&source != this || !item_type::only_tag(copied) || to - 1 + count > length)
    std::memmove(item_tags() + to, source.item_tags() + from, count);
  item_types |= copied;
  flags &= ~skips_holes;
  length = std::max(length, static_cast<std::uint32_t>(to - 1 + count));
  trim_items();
  if (source.may_have_object_items()) state.heap.remember_items(this, to, to + count);
}

void Table::narrow_item_types() {
  const Tag* tags = item_tags();
  item_types = tags[0] == Tag::nil ? item_type::no_zero : item_type::of(tags[0]);
  for (std::size_t index = 1; index <= length; ++index) item_types |= item_type::of(tags[index]);
}

}  // namespace ember

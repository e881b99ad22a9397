// A table's fields: slots under a shape, or entries in a dictionary.
#include <algorithm>
#include <bit>
#include <cassert>

#include "runtime/operations.h"
#include "runtime/state.h"
#include "runtime/watch.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t max_room_for_churn = 1024;
constexpr std::size_t max_hinted_slots = 24;
constexpr std::size_t max_hinted_computed_slots = 8;

inline std::uint32_t hash_of(const State& state, const Dictionary& dictionary, const Value& key) {
  if (is_long_string(key) && (key.as_string()->flags & String::hashed) == 0) {
    key.as_string()->hash = hash_bytes(state.hash_seed, key.as_string()->view());
    key.as_string()->flags |= String::hashed;
  }
  return dictionary.hash_of(key);
}

bool is_index(const Value& key) { return key.is_integer() && key.as_integer() > 0; }

inline void link_entry(Dictionary& dictionary, const Value& key, const Value& value, Watch watch) {
  dictionary.append(key, dictionary.hash_of(key), value, watch);
}

bool is_metamethod_name(const Value& key) {
  return key.is_string() && (key.as_string()->flags & String::metamethod_name) != 0;
}

Shape* with_metamethod(State& state, Shape* shape, String* name) {
  return shape->find(name) >= 0 ? shape
                                : state.shapes.with_key(state, shape, name, KeySource::literal);
}

[[gnu::cold]] void trace_new_shape(State& state, const Shape& shape) {
  state.traces.write(formatted("table: shape #{} + {} -> shape #{}", shape.parent->number,
                               brief_text(shape.key_at(shape.count - 1)), shape.number));
}

}  // namespace

Entry* Table::find_long_string(State& state, const Value& key) const {
  state.charge_bytes(key.as_string()->length);
  if (!is_dictionary()) return nullptr;
  const std::uint32_t hash = hash_of(state, *dictionary, key);
  return dictionary->search(hash, [&](const Entry& entry) {
    return entry.key_tag == Tag::string && entry.key().as_string()->hash == hash &&
           entry.key().as_string()->view() == key.as_string()->view();
  });
}

inline void Table::append_slot(State& state, Shape* grown, const Value& value) {
  assert(grown->parent == shape && shape->count < slot_capacity);
  if (state.traces.tables) [[unlikely]]
    trace_new_shape(state, *grown);
  Value& slot = slots[shape->count] = value;
  shape = grown;
  state.heap.barrier_at(this, &slot, value);
  state.heap.pointer_barrier(this, grown);
}

void Table::set_field(State& state, String* short_key, const Value& value, KeySource source) {
  assert(short_key->is_short());
  if (is_dictionary()) return set_entry(state, short_key, value);
  if (const int slot = shape->find(short_key); slot >= 0) {
    slots[slot] = value;
    return state.heap.barrier_at(this, &slots[slot], value);
  }
  if (value.is_nil()) return;
  Shape* grown = shape->count < slot_capacity ? state.shapes.find(shape, short_key) : nullptr;
  grown != nullptr ? append_slot(state, grown, value) : add_field(state, short_key, value, source);
}

void Table::initialize_field(State& state, String* key, const Value& value) {
  if (!key->is_short() || find_field(key) != nullptr) return set(state, key, value);
  add_field(state, key, value, KeySource::literal);
}

[[gnu::noinline]] void Table::add_field(State& state, String* key, const Value& value,
                                        KeySource source) {
  const Value field = value;
  const Pin pinned_table(state.heap, this);
  const Pin pinned_key(state.heap, key);
  const Pin pinned_value(state.heap, field);
  Shape* grown = is_dictionary() ? nullptr : state.shapes.with_key(state, shape, key, source);
  if (grown == nullptr) return add_entry(state, key, field);

  if (shape->count == slot_capacity) {
    const Pin pinned_shape(state.heap, grown);
    grow_slots(state, source);
  }
  append_slot(state, grown, field);
}

void Table::grow_slots(State& state, KeySource source) {
  const std::size_t count = slot_capacity;
  const std::size_t capacity = std::clamp<std::size_t>(2 * count, 4, Shape::max_keys);
  std::uint8_t& hint = state.slot_hints[site];
  const bool outgrew_its_cell = slots == inline_values();
  if (site != 0 && outgrew_its_cell && count >= hint &&
      count < (source == KeySource::literal ? max_hinted_slots : max_hinted_computed_slots)) {
    hint = static_cast<std::uint8_t>(count + 1);
  }
  auto* grown = static_cast<Value*>(state.heap.allocate(capacity * sizeof(Value)));
  std::copy_n(slots, count, grown);
  slots = grown;
  slot_capacity = static_cast<std::uint8_t>(capacity);
  state.heap.remember(this);
}

void Table::set_entry(State& state, const Value& key, const Value& value) {
  Entry* entry = find_entry(state, key);
  if (entry != nullptr && entry->value.is_nil() && is_long_string(key)) {
    // The collector may or may not have dropped such a key, so it never gets its place back.
    if (!value.is_nil()) remove_entry(*entry);
    entry = nullptr;
  }
  if (entry == nullptr) {
    if (!value.is_nil()) add_entry(state, key, value);
    return;
  }
  if (entry->value.is_nil()) {
    if (relies_on_absence(*this, key)) announce_change(state, this, key.as_string());
    const auto index = static_cast<std::uint32_t>(entry - dictionary->entries());
    dictionary->first_live = std::min(dictionary->first_live, index);
    state.heap.barrier_at(this, entry, key);  // A cleared entry did not keep its key alive.
  } else if (is_watched(entry->watch) && !is_same_value(entry->value, value)) {
    announce_change(state, this, key.as_string());
  }
  entry->value = value;
  state.heap.barrier_at(this, entry, value);
}

// Gives true if integer keys have moved to the array part.
bool Table::make_room_for_entry(State& state) {
  const bool is_rebuilding = is_dictionary() && dictionary->is_rebuilding();
  const bool absorbed = is_dictionary() && !is_rebuilding && absorb_dense_items(state);
  const bool is_gradual = is_dictionary() && dictionary->is_huge() && !absorbed &&
                          dictionary->used >= Dictionary::least_huge / 2;
  is_rebuilding || is_gradual ? continue_rebuild(state) : resize_dictionary(state, 1);
  return absorbed;
}

void Table::add_entry(State& state, const Value& key, const Value& value) {
  if (relies_on_absence(*this, key)) announce_change(state, this, key.as_string());
  const bool needs_room = !is_dictionary() || dictionary->used >= dictionary->limit;
  const Value new_key = key;
  const Value new_value = value;
  if (needs_room || is_metamethod_name(key)) [[unlikely]] {
    const Pin pinned_table(state.heap, this);
    const Pin pinned_key(state.heap, new_key);
    const Pin pinned_value(state.heap, new_value);
    if (needs_room && make_room_for_entry(state) && is_index(new_key))
      return set_item(state, new_key.as_integer(), new_value);
    if (is_metamethod_name(new_key)) {
      shape = with_metamethod(state, shape, new_key.as_string());
      state.heap.pointer_barrier(this, shape);
    }
  }
  const std::uint32_t hash = hash_of(state, *dictionary, new_key);
  const Entry* entry = dictionary->entries() + dictionary->used;
  dictionary->append_to(
      dictionary->is_migrating ? dictionary->old_bucket(hash) : dictionary->bucket(hash), new_key,
      new_value, Watch::none);
  if (is_index(new_key)) flags |= has_sparse_items;
  state.heap.barrier_at(this, entry, new_key);
  state.heap.barrier_at(this, entry, new_value);
}

void Table::remove_entry(Entry& entry) {
  if (is_index(entry.key()) && --dictionary->index_keys == 0) flags &= ~has_sparse_items;
  entry.key_tag = Tag::nil;
  entry.value = Value();
}

void Table::become_dictionary(State& state, std::size_t extra_fields) {
  if (!is_dictionary()) resize_dictionary(state, extra_fields);
}

// A small dictionary keeps its cleared string keys, and has the capacity that doubling would have
// reached. It then behaves exactly as a shape would, whenever the one became the other.
void Table::resize_dictionary(State& state, std::size_t extra) {
  const Pin pinned_table(state.heap, this);
  Dictionary* old = is_dictionary() ? dictionary : nullptr;
  const auto is_kept = [&](const Entry& entry) {
    return !entry.value.is_nil() || (old->capacity <= Shape::max_keys && keeps_its_place(entry));
  };
  Shape* new_shape = old != nullptr ? shape : state.shapes.dictionary;
  std::size_t wanted = shape->count;
  std::span<const Entry> entries;
  if (old != nullptr) {
    entries = old->capacity > Shape::max_keys ? old->live_entries()
                                              : std::span(old->entries(), old->used);
    wanted = std::count_if(entries.begin(), entries.end(), is_kept);
    // A table that churns must not be rebuilt at every step, and a small one can afford more.
    wanted += wanted / 4 + std::min({old->used - wanted, wanted, max_room_for_churn});
  } else if (shape->metamethods != 0) {
    for (int slot = 0; slot < shape->count; ++slot) {
      if (!is_metamethod_name(shape->key_at(slot))) continue;
      new_shape = with_metamethod(state, new_shape, shape->key_at(slot));
    }
  }
  const Pin pinned_shape(state.heap, new_shape);
  if (wanted + extra > max_items) raise_error(*state.current, "table overflow");
  const std::size_t capacity = Dictionary::capacity_for(wanted + extra);
  auto* resized = new (state.heap.allocate(Dictionary::allocation_size(capacity)))
      Dictionary(static_cast<std::uint32_t>(capacity), state.hash_seed);

  if (state.traces.tables) {
    state.traces.write(
        old != nullptr
            ? formatted("table: hash resized from {} to {} entries", old->capacity, capacity)
            : formatted("table: shape #{} -> hash of {} entries", shape->number, capacity));
  }
  if (old != nullptr) {
    for (const Entry& entry : entries) {
      if (is_kept(entry)) link_entry(*resized, entry.key(), entry.value, entry.watch);
    }
    resized->broken_watches = old->broken_watches;
    state.heap.discard(old, old->cell_size());
  } else {
    for (int slot = 0; slot < shape->count; ++slot) {
      link_entry(*resized, shape->key_at(slot), slots[slot], Watch::none);
    }
  }
  dictionary = resized;
  shape = new_shape;
  slot_capacity = 0;
  flags = (flags & ~has_sparse_items) | uses_dictionary |
          (resized->index_keys > 0 ? has_sparse_items : 0);
  state.heap.remember(this);
}

}  // namespace ember

// Tracing weak tables, and clearing what they lost.
#include "runtime/heap/weak_tables.h"

#include "runtime/heap/marker.h"
#include "runtime/state.h"
#include "runtime/watch.h"

namespace ember {
namespace {

using Part = Section::Part;

constexpr Work work_per_cleared_key = 128;

void prefetch(const Value& value) {
  if (value.is_object()) __builtin_prefetch(value.as_object());
}

// So that the cache misses of looking at their marks overlap.
void prefetch_objects(const Section& section, Weakness which) {
  for (std::uint32_t index = section.first; index < section.end; ++index) {
    if (which.values) prefetch(section.value_at(index));
    if (which.keys && section.part == Part::entries) prefetch(section.entry_at(index).key());
  }
}

// A section is noted just once in each list.
void note(WorkStack<Section>& list, const Section& section) {
  const Section* last = list.newest();
  if (last == nullptr || last->owner != section.owner || last->part != section.part ||
      last->first != section.first || last->end != section.end) {
    list.push(section);
  }
}

}  // namespace

Weakness read_weakness(const State& state, const Table& metatable) {
  const Value mode = state.metamethod_in(&metatable, Metamethod::mode);
  if (!mode.is_string() || !mode.as_string()->is_short()) return {};
  const std::string_view letters = mode.as_string()->view();
  return {letters.find('k') != std::string_view::npos, letters.find('v') != std::string_view::npos};
}

WeakTables::Candidates& WeakTables::candidates_for(const Value& unmarked) {
  return marker_.is_young(unmarked.as_object()) ? young_ : old_;
}

void WeakTables::trace(const Section& section, Weakness weakness) {
  // Strings are values, not objects, to a weak table.
  const auto may_die = [&](const Value& value) {
    return !value.is_string() && marker_.is_unmarked(value);
  };
  prefetch_objects(section, {.keys = true, .values = true});
  for (std::uint32_t index = section.first; index < section.end; ++index) {
    const Value value = section.value_at(index);
    const Value key = section.part == Part::entries ? section.entry_at(index).key() : Value();
    if (value.is_nil()) {
      if (key.is_object()) trace_cleared_entry(section.table(), index);
      continue;
    }
    const bool value_may_die = weakness.values && may_die(value);
    if (value_may_die) note(candidates_for(value).values, section);
    // Where both are weak, a long string key stays only if its value does: see `clear_value`.
    const bool goes_with_value = value_may_die && is_long_string(key) && marker_.is_unmarked(key) &&
                                 &candidates_for(key) == &candidates_for(value);
    const bool key_may_die = weakness.keys && (may_die(key) || goes_with_value);
    key_may_die ? note(candidates_for(key).keys, section) : marker_.mark(key);
    if (value_may_die || !marker_.is_unmarked(value)) continue;

    // A minor collection takes an old key to be alive, so a young value cannot wait for one.
    if (!key_may_die || weakness.values ||
        (&candidates_for(key) == &old_ && &candidates_for(value) == &young_)) {
      marker_.mark(value);
    } else {
      candidates_for(key).ephemerons.add(key.as_object(), value.as_object());
      key.as_object()->flags |= Object::awaited;
    }
  }
}

void WeakTables::trace_cleared_entry(Table& table, std::uint32_t index) {
  const Entry& entry = table.dictionary->entries()[index];
  const Value key = entry.key();
  if (!marker_.is_unmarked(key)) return;
  if (keeps_its_place(entry)) return marker_.mark(key);
  candidates_for(key).cleared_keys.push({&table, key.as_object(), index});
}

void WeakTables::wake(Object& key) {
  key.flags &= ~Object::awaited;
  for (Candidates* candidates : {&young_, &old_}) {
    candidates->ephemerons.for_each(&key, [this](Object* value) { marker_.mark_object(value); });
  }
}

void WeakTables::clear_value(const Section& section, std::uint32_t index, Liveness liveness) {
  Table& table = section.table();
  const bool is_dead = liveness.is_dead(section.value_at(index));
  if (section.part != Part::entries) {
    if (!is_dead) return;
    return section.part == Part::items ? table.clear_item(index) : void(table.slots[index] = {});
  }
  Entry& entry = section.entry_at(index);
  if (is_dead) {
    if (is_watched(entry.watch)) announce_change(state_, &table, entry.key().as_string());
    entry.value = Value();
  } else if (!entry.value.is_nil() && entry.key().is_string()) {
    marker_.mark(entry.key());
  }
}

void WeakTables::clear_values(Liveness liveness) {
  for (WorkStack<Section>& sections = candidates_for(liveness).values; !sections.empty();) {
    const Section section = sections.pop().clipped();
    prefetch_objects(section, {.values = true});
    for (std::uint32_t index = section.first; index < section.end; ++index) {
      clear_value(section, index, liveness);
    }
    section.table().trim_items();
  }
}

void WeakTables::clear_keys(Liveness liveness) {
  Candidates& candidates = candidates_for(liveness);
  while (!candidates.keys.empty()) {
    const Section section = candidates.keys.pop().clipped();
    prefetch_objects(section, {.keys = true});
    for (std::uint32_t index = section.first; index < section.end; ++index) {
      Entry& entry = section.entry_at(index);
      if (!liveness.is_dead(entry.key())) continue;
      entry.key_tag = Tag::nil;
      entry.value = Value();
    }
  }
  candidates.ephemerons.clear();
}

bool WeakTables::drop_cleared_keys(Liveness liveness, Work& budget) {
  WorkStack<ClearedKey>& keys = candidates_for(liveness).cleared_keys;
  for (; !keys.empty() && budget > 0; budget -= work_per_cleared_key) {
    const auto [table, key, index] = keys.pop();
    if (!liveness.is_dead(key) || index >= table->dictionary->used) continue;
    Entry& entry = table->dictionary->entries()[index];
    if (entry.key().is_object() && entry.key().as_object() == key) {
      assert(entry.value.is_nil());
      entry.key_tag = Tag::nil;
    }
  }
  return keys.empty();
}

void WeakTables::forget_all() {
  for (Candidates* candidates : {&young_, &old_}) {
    candidates->values.clear();
    candidates->keys.clear();
    candidates->cleared_keys.clear();
    candidates->ephemerons.clear();
  }
}

}  // namespace ember

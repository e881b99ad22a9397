// Starting to watch a lookup, and announcing a change to it.
#include "runtime/watch.h"

#include <cassert>

#include "runtime/operations.h"
#include "runtime/state.h"

namespace ember {
namespace {

constexpr std::uint32_t max_broken_watches = 16;

// Starts watching the table itself: its metatable, and keys that it lacks.
bool watch_table(State& state, Table* table) {
  table->become_dictionary(state);
  table->flags |= Table::watched;
  return table->dictionary->broken_watches < max_broken_watches;
}

void record(Dependencies* dependencies, Table* table, String* key) {
  if (dependencies != nullptr) dependencies->push_back({table, key});
}

}  // namespace

std::optional<Value> watch_field(State& state, Table* table, String* key,
                                 Dependencies* dependencies) {
  assert(key->is_short());
  const bool steady = watch_table(state, table);
  Entry* entry = table->dictionary->find(key);
  if (entry != nullptr && entry->watch == Watch::unstable) return std::nullopt;
  record(dependencies, table, key);
  if (entry == nullptr || entry->value.is_nil()) {
    if (!steady) return std::nullopt;
    key->flags |= String::absence_watched;
    return Value();
  }
  if (entry->watch == Watch::none) entry->watch = Watch::watched;
  if (entry->watch == Watch::changed_once) entry->watch = Watch::watched_again;
  return entry->value;
}

std::optional<Value> watch_lookup(State& state, Table* table, String* key, int depth,
                                  Dependencies* dependencies) {
  if (depth >= free_index_depth) return std::nullopt;
  const Pin pin(state.heap, table);
  const auto found = watch_field(state, table, key, dependencies);
  if (!found || !found->is_nil()) return found;
  record(dependencies, table, nullptr);
  if (table->metatable == nullptr) return Value();
  return watch_inherited(state, table->metatable, key, depth, dependencies);
}

std::optional<Value> watch_inherited(State& state, Table* metatable, String* key, int depth,
                                     Dependencies* dependencies) {
  const auto index = watch_field(state, metatable, state.name_of(Metamethod::index), dependencies);
  if (!index || index->is_nil()) return index;
  if (!index->is_table()) return std::nullopt;
  return watch_lookup(state, index->as_table(), key, depth + 1, dependencies);
}

void announce_change(State& state, Table* table, String* key) {
  assert((table->flags & Table::watched) != 0 && table->is_dictionary());
  if (state.speculating) throw Retry{};
  Entry* entry = key != nullptr ? table->dictionary->find(key) : nullptr;
  if (entry != nullptr && is_watched(entry->watch)) {
    entry->watch = entry->watch == Watch::watched ? Watch::changed_once : Watch::unstable;
  } else if (table->dictionary->broken_watches <= max_broken_watches) {
    // The last of these reaches everything that relied on the table, and nothing new may.
    if (++table->dictionary->broken_watches > max_broken_watches) {
      if (state.watch_listener != nullptr) state.watch_listener->watched_object_changed(table);
    }
  } else {
    return;
  }
  ++state.watch_epoch;
  if (state.watch_listener != nullptr) state.watch_listener->watched_value_changed(table, key);
}

}  // namespace ember

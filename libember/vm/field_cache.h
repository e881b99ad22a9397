// The inline cache of an instruction that reads or writes a field with a constant name.
#pragma once

#include <vector>

#include "runtime/state.h"

namespace ember {

// One kind of table that the instruction has met.
struct CacheEntry {
  Shape* shape = nullptr;  // Null for a dictionary or a string.
  int slot = -1;           // Where the shape keeps the key, if it does.
  // Objects that each have a metatable of their own may still share a parent, the table that its
  // `__index` names. Then `metatable` below is that parent, and `grown` is the metatable's shape.
  bool is_by_parent = false;
  Shape* grown = nullptr;  // For a write: the shape after adding the key.
  // For a read that went on to this metatable: the result, which holds while the epoch does.
  // Both are weak.
  Table* metatable = nullptr;
  std::uint64_t epoch = 0;
  Value inherited;
};

// Null unless the metatable's `__index` is a table.
[[gnu::always_inline]] inline Table* parent_named_by(const State& state, const Table& metatable) {
  const Value* parent = metatable.find_field(state.name_of(Metamethod::index));
  return parent != nullptr && parent->is_table() ? parent->as_table() : nullptr;
}

struct FieldCache {
  static constexpr std::size_t max_entries = 8;
  static constexpr int hash_bits = 6;
  static constexpr std::size_t hashed_places = 1 << hash_bits;

  // The parent's entry in `hashed`, or the empty place where it would go.
  [[gnu::always_inline]] CacheEntry* find_hashed(const Table* parent) {
    const std::size_t hash = reinterpret_cast<std::uintptr_t>(parent) * 0x9e37'79b9'7f4a'7c15;
    for (std::size_t place = hash >> (64 - hash_bits);; place = (place + 1) % hashed_places) {
      CacheEntry* entry = &hashed[place];
      if (entry->metatable == parent || entry->metatable == nullptr) return entry;
    }
  }

  CacheEntry latest;  // A copy, for the handlers that know just one kind of table.
  String* key = nullptr;
  Value stored;  // What a write stores, if that is a constant.
  std::vector<CacheEntry> entries;
  bool saw_dictionary = false;
  bool megamorphic = false;  // Too many kinds to list, or lookups that cannot be cached.
  std::uint8_t replacements = 0;
  // What a megamorphic read goes on learning, by parent; see megamorphic.cpp.
  std::vector<CacheEntry> hashed;
  std::uint8_t hashed_count = 0;
  std::uint8_t lookups_to_learn = 255;
};

}  // namespace ember

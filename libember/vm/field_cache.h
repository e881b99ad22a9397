// The inline cache of an instruction that reads or writes a field with a constant name.
#pragma once

#include <vector>

#include "runtime/table.h"

namespace ember {

// One kind of table that the instruction has met.
struct CacheEntry {
  Shape* shape = nullptr;  // Null for a dictionary or a string.
  int slot = -1;           // Where the shape keeps the key, if it does.
  Shape* grown = nullptr;  // For a write: the shape after adding the key.
  // For a read that went on to this metatable: the result, which holds while the epoch does.
  // Both are weak.
  Table* metatable = nullptr;
  std::uint64_t epoch = 0;
  Value inherited;
};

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
  // What a megamorphic read goes on learning, all of it weak; see megamorphic.cpp. Here
  // `metatable` is the parent: the table that `__index` names.
  std::vector<CacheEntry> hashed;
  std::uint8_t hashed_count = 0;
  std::uint8_t lessons_left = 255;
  // For the JIT. Objects that each have a metatable of their own may still share the table that its
  // `__index` names: here `inherited` is that table, and `grown` the metatable's shape.
  std::vector<CacheEntry> parents;
};

}  // namespace ember

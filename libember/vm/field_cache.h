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

  CacheEntry latest;  // A copy, for the handlers that know just one kind of table.
  String* key = nullptr;
  Value stored;  // What a write stores, if that is a constant.
  std::vector<CacheEntry> entries;
  bool saw_dictionary = false;
  bool megamorphic = false;  // Too many kinds to list, or lookups that cannot be cached.
  std::uint8_t replacements = 0;
  // What a megamorphic read goes on learning, hashed by metatable; see megamorphic.cpp.
  // All of it is weak.
  std::vector<CacheEntry> hashed;
  std::uint8_t hashed_count = 0;
  std::uint8_t lessons_left = 255;
};

}  // namespace ember

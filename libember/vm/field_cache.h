// The inline cache of an instruction that reads or writes a field with a constant name.
#pragma once

#include <array>
#include <memory>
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

// For a read that has met several shapes: where each of the latest keeps the key. A hit takes one
// load and no loop, however many shapes there are. The shapes are weak.
class SlotsByShape {
public:
  static constexpr int absent = -1;

  struct Place {
    bool holds(const Shape* wanted) const { return shape() == wanted; }
    const Shape* shape() const { return reinterpret_cast<const Shape*>(bits >> 8); }
    int slot() const { return static_cast<std::int8_t>(bits); }

    std::uint64_t bits = 0;  // An address has eight bits to spare.
  };

  // Shapes that were made one after another get different places.
  [[gnu::always_inline]] Place& place_of(const Shape* shape) {
    return places[reinterpret_cast<std::uintptr_t>(shape) / Allocator::granule % places.size()];
  }
  void note(const Shape* shape, int slot) {
    Place& place = place_of(shape);
    place.bits = reinterpret_cast<std::uintptr_t>(shape) << 8 | static_cast<std::uint8_t>(slot);
    assert(place.holds(shape) && place.slot() == slot);
  }

  std::array<Place, 64> places;
};

// For a megamorphic read: what indexing each parent gives. Open addressing, at most half full.
struct ResultsByParent {
  static constexpr std::size_t most_places = 1024;

  // Both objects are weak.
  struct Result {
    const Table* parent = nullptr;
    std::uint64_t epoch = 0;  // The value holds while the epoch does.
    Value value;
  };

  // The parent's result, or the empty place where it would go. There must be some places.
  [[gnu::always_inline]] Result& find(const Table* parent) {
    const std::size_t mask = places.size() - 1;
    for (auto place = reinterpret_cast<std::uintptr_t>(parent) * 0x9e37'79b9'7f4a'7c15 >> 40;;
         ++place) {
      Result& result = places[place & mask];
      if (result.parent == parent || result.parent == nullptr) return result;
    }
  }

  // Null unless it is known.
  [[gnu::always_inline]] const Value* value_for(const State& state, const Table* parent) {
    if (places.empty()) return nullptr;
    const Result& result = find(parent);
    return result.epoch == state.watch_epoch ? &result.value : nullptr;
  }

  std::vector<Result> places;
  std::size_t count = 0;
};

struct FieldCache {
  static constexpr std::size_t max_entries = 8;

  // Learning is slow, and may be in vain. A megamorphic read learns from each of its first misses,
  // and after that from one in many.
  bool learns_from_miss() {
    constexpr int misses_per_lookup = 256;
    if (lookups_to_learn == 0 && ++idle_misses % misses_per_lookup == 0) lookups_to_learn = 1;
    return lookups_to_learn > 0;
  }

  CacheEntry latest;  // A copy, for the handlers that know just one kind of table.
  String* key = nullptr;
  Value stored;  // What a write stores, if that is a constant.
  std::vector<CacheEntry> entries;
  bool saw_dictionary = false;
  bool megamorphic = false;  // Too many kinds to list, or lookups that cannot be cached.
  std::uint8_t replacements = 0;
  std::uint8_t idle_misses = 0;
  std::uint16_t lookups_to_learn = 512;
  std::unique_ptr<SlotsByShape> slots;  // Null until a read has met a second kind of table.
  ResultsByParent inherited;
};

}  // namespace ember

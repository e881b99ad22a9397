// The storage of a table that is used as a dictionary: a hash table that remembers the order in
// which keys were added. Entries follow the header in that order, and the buckets follow them.
// Setting a value to nil leaves its entry in place until the next resize, so traversal is safe.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>

#include "runtime/string.h"

namespace ember {

// See watch.h.
enum class Watch : std::uint8_t { none, changed_once, unstable, watched, watched_again };
constexpr bool is_watched(Watch watch) { return watch >= Watch::watched; }

struct Entry {
  Value key() const { return {key_tag, key_payload}; }

  [[no_unique_address]] Value value;
  Tag key_tag;  // Nil once the key is gone for good.
  Watch watch;
  std::uint32_t next;  // One more than the index of the next entry in this bucket, or zero.
  std::uint64_t key_payload;
};
static_assert(sizeof(Entry) == 24);

// A cleared short string key gets its old place back if it is set again, as it would in a shape.
// It is kept alive, so that the order cannot depend on when the collector ran.
inline bool keeps_its_place(const Entry& entry) {
  return entry.key_tag == Tag::string && entry.key().as_string()->is_short();
}

struct Dictionary {
  static constexpr int address_zeros = 4;
  static constexpr std::uint64_t scrambler = 0x9e37'79b9'7f4a'7c15;

  Dictionary(std::uint32_t capacity, std::uint64_t seed)
      : capacity(capacity), bucket_mask(bucket_count(capacity) - 1), seed(seed) {
    assert(capacity > 0 && (capacity & (capacity - 1)) == 0 && seed % 2 == 1);
    std::fill_n(buckets(), bucket_mask + 1, 0);
  }
  // Most of a lookup's time goes on the branch that a collision mispredicts, until the table is so
  // large that memory matters more.
  static std::uint32_t bucket_count(std::uint32_t capacity) {
    return capacity < 1U << 20 ? 2 * capacity : capacity;
  }
  static std::size_t allocation_size(std::size_t capacity) {
    return sizeof(Dictionary) + capacity * sizeof(Entry) +
           bucket_count(static_cast<std::uint32_t>(capacity)) * sizeof(std::uint32_t);
  }
  Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
  // Some of them may be cleared, but none before them is live.
  std::span<Entry> live_entries() {
    while (first_live < used && entries()[first_live].value.is_nil()) ++first_live;
    return {entries() + first_live, entries() + used};
  }
  std::uint32_t* buckets() { return reinterpret_cast<std::uint32_t*>(entries() + capacity); }
  std::uint32_t& bucket(std::uint32_t hash) { return buckets()[hash & bucket_mask]; }

  // For keys that are equal only when tag and payload are: all but long strings.
  Entry* find(Tag tag, std::uint64_t payload, std::uint32_t hash) {
    for (std::uint32_t link = bucket(hash); link != 0;) {
      Entry& entry = entries()[link - 1];
      if (entry.key_payload == payload && entry.key_tag == tag) return &entry;
      link = entry.next;
    }
    return nullptr;
  }
  Entry* find(const String* key) {
    assert(key->is_short());
    return find(Tag::string, reinterpret_cast<std::uint64_t>(key), key->hash);
  }

  // For any key but a string.
  Entry* find_by_payload(const Value& key) {
    assert(!key.is_string());
    return find(key.tag, key.payload, hash_payload(key));
  }

  // There must be room, and the key must be new.
  void append(const Value& key, std::uint32_t hash, const Value& value, Watch watch = Watch::none) {
    assert(used < capacity && find(key.tag, key.payload, hash) == nullptr);
    std::uint32_t& first = bucket(hash);
    Entry& entry = entries()[used];
    entry.value = value;
    entry.key_tag = key.tag;
    entry.watch = watch;
    entry.next = first;
    entry.key_payload = key.payload;
    first = ++used;
    if (key.is_integer() && key.as_integer() > 0) ++index_keys;
  }

  // The seed is secret and random, so no script can choose keys that collide. Only the bits above
  // the bucket number are scrambled, so neighbouring integers, and objects that were made one after
  // another, get neighbouring buckets. The JIT's `find_key` does the same.
  std::uint32_t hash_payload(const Value& key) const {
    const std::uint64_t bits = key.is_object() ? key.payload >> address_zeros : key.payload;
    const std::uint64_t product = (bits | bucket_mask) * seed;
    return static_cast<std::uint32_t>(((product ^ product >> 32) * scrambler >> 32) + bits);
  }

  std::uint32_t capacity;  // A power of two.
  std::uint32_t bucket_mask;
  std::uint32_t used = 0;
  std::uint32_t first_live = 0;      // Entries before this one are all cleared.
  std::uint32_t index_keys = 0;      // Entries whose key is a positive integer.
  std::uint32_t broken_watches = 0;  // Of absent keys, and of the metatable.
  std::uint64_t seed;                // Odd.
};

}  // namespace ember

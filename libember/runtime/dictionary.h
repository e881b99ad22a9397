// The storage of a table that is used as a dictionary: a hash table that remembers the order in
// which keys were added. Entries follow the header in that order, and the buckets follow them.
// Setting a value to nil leaves its entry in place until the next resize, so traversal is safe.
// A huge one is resized gradually: see dictionary_rebuild.cpp.
#pragma once

#include <algorithm>
#include <bit>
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

  // From this capacity on it is huge, and begins to make room while this share is still free.
  static constexpr std::uint32_t least_huge = 1 << 15;
  static constexpr std::uint32_t spare_fraction = 8;
  static constexpr std::uint32_t least_huge_buckets = 1 << 15;

  // It follows a huge dictionary's buckets.
  struct Rebuild {
    std::size_t cell_size;
    // Where the second array of buckets is, as for the first; zero if there is none. It is the new
    // one until the migration begins, and then the old.
    std::uint32_t other_capacity = 0;
    std::uint32_t other_mask = 0;
    std::uint32_t used_before = 0;
    std::uint32_t cleared = 0;   // New buckets.
    std::uint32_t migrated = 0;  // The entries before this one have gone to the new buckets,
    std::uint32_t kept = 0;      // and now lie before this one.
  };

  Dictionary(std::uint32_t capacity, std::uint64_t secret)
      : capacity(capacity),
        bucket_mask(bucket_count(capacity) - 1),
        limit(is_huge() ? capacity - capacity / spare_fraction : capacity),
        seed(static_cast<std::uint32_t>(secret)) {
    assert(std::has_single_bit(capacity) && seed % 2 == 1);
    std::fill_n(buckets(), bucket_mask + 1, 0);
    if (is_huge()) rebuild() = {allocation_size(capacity)};
  }
  static std::size_t capacity_for(std::size_t count) {
    const std::size_t capacity = std::bit_ceil(count);
    const bool is_short = capacity >= least_huge && count > capacity - capacity / spare_fraction;
    return is_short ? 2 * capacity : capacity;
  }
  // Most of a lookup's time goes on the branch that a collision mispredicts. But memory matters
  // more in the tiny tables, which come by the million, and in the largest.
  static std::uint32_t bucket_count(std::uint32_t capacity) {
    return capacity > 32 && capacity < 1U << 20 ? 2 * capacity : std::max(capacity, 2U);
  }
  static std::size_t size_for(std::size_t capacity, std::size_t buckets) {
    return sizeof(Dictionary) + capacity * sizeof(Entry) + buckets * sizeof(std::uint32_t);
  }
  // Of a new one.
  static std::size_t allocation_size(std::size_t capacity) {
    return size_for(capacity, bucket_count(static_cast<std::uint32_t>(capacity))) +
           (capacity >= least_huge ? sizeof(Rebuild) : 0);
  }
  std::size_t cell_size() {
    return is_huge() ? rebuild().cell_size : size_for(capacity, bucket_mask + 1);
  }
  bool is_huge() const { return capacity >= least_huge; }
  Rebuild& rebuild() { return *reinterpret_cast<Rebuild*>(buckets() + bucket_mask + 1); }
  bool is_rebuilding() { return is_huge() && rebuild().other_capacity != 0; }
  std::uint32_t* other_buckets() {
    return reinterpret_cast<std::uint32_t*>(entries() + rebuild().other_capacity);
  }
  void clear_new_buckets();
  // One of `count` entries that are spread over all, and not in step with any pattern of theirs.
  Entry& sample(std::size_t index, std::size_t count) {
    const std::size_t stride = used / count;
    return entries()[index * stride + (index * scrambler >> 32) % stride];
  }

  Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
  // Some of them may be cleared, but none before them is live.
  std::span<Entry> live_entries() {
    while (first_live < used && entries()[first_live].value.is_nil()) ++first_live;
    return {entries() + first_live, entries() + used};
  }
  std::uint32_t* buckets() { return reinterpret_cast<std::uint32_t*>(entries() + capacity); }
  std::uint32_t& bucket(std::uint32_t hash) { return buckets()[hash & bucket_mask]; }

  std::uint32_t& old_bucket(std::uint32_t hash) {
    return other_buckets()[hash & rebuild().other_mask];
  }

  template <typename Matches>
  [[gnu::always_inline]] Entry* search(std::uint32_t hash, Matches matches) {
    for (std::uint32_t link = bucket(hash); link != 0; link = entries()[link - 1].next) {
      if (matches(entries()[link - 1])) return &entries()[link - 1];
    }
    if (!is_migrating) [[likely]]
      return nullptr;
    for (std::uint32_t link = old_bucket(hash); link > rebuild().migrated;
         link = entries()[link - 1].next) {
      if (matches(entries()[link - 1])) return &entries()[link - 1];
    }
    return nullptr;
  }
  // For keys that are equal only when tag and payload are: all but long strings.
  Entry* find(Tag tag, std::uint64_t payload, std::uint32_t hash) {
    return search(hash, [=](const Entry& entry) {
      return entry.key_payload == payload && entry.key_tag == tag;
    });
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
    assert(!is_migrating);
    append_to(bucket(hash), key, value, watch);
  }
  void append_to(std::uint32_t& first, const Value& key, const Value& value, Watch watch) {
    assert(used < capacity && find(key.tag, key.payload, hash_of(key)) == nullptr);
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
  // the lowest few are scrambled, so neighbouring integers, and objects that were made one after
  // another, get neighbouring buckets. The JIT's `find_key` does the same.
  std::uint32_t hash_payload(const Value& key) const {
    const std::uint64_t bits = key.is_object() ? key.payload >> address_zeros : key.payload;
    const std::uint64_t product = (bits | (bucket_mask & (least_huge_buckets - 1))) * seed;
    return static_cast<std::uint32_t>(((product ^ product >> 32) * scrambler >> 32) + bits);
  }
  // A long string must have been hashed.
  std::uint32_t hash_of(const Value& key) const {
    return key.is_string() ? key.as_string()->hash : hash_payload(key);
  }

  std::uint32_t capacity;  // A power of two, until it is huge.
  std::uint32_t bucket_mask;
  std::uint32_t used = 0;
  std::uint32_t limit;              // From this many on, an insertion has to make room first.
  std::uint32_t first_live = 0;     // Entries before this one are all cleared.
  std::uint32_t index_keys = 0;     // Entries whose key is a positive integer.
  std::uint32_t seed;               // Odd.
  std::uint8_t broken_watches = 0;  // Of absent keys, and of the metatable.
  bool is_migrating = false;        // Some entries are found only through the old buckets.
};
static_assert(sizeof(Dictionary) == 32);

}  // namespace ember

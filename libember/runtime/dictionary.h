// The storage of a table that is used as a dictionary: a hash table that remembers the order in
// which keys were added. Entries follow the header in that order, and the buckets follow them.
// Setting a value to nil leaves its entry in place until the next resize, so traversal is safe.
#pragma once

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
  static std::size_t allocation_size(std::size_t capacity) {
    return sizeof(Dictionary) + capacity * (sizeof(Entry) + sizeof(std::uint32_t));
  }
  Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
  std::uint32_t* buckets() { return reinterpret_cast<std::uint32_t*>(entries() + capacity); }
  std::uint32_t& bucket(std::uint32_t hash) { return buckets()[hash & (capacity - 1)]; }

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
    return find(Tag::string, reinterpret_cast<std::uint64_t>(key), key->hash);
  }

  // For an integer, or an object that is not a string.
  Entry* find_by_payload(const Value& key) {
    return find(key.tag, key.payload, hash_payload(key.payload));
  }

  // There must be room, and the key must be new.
  void append(const Value& key, std::uint32_t hash, const Value& value, Watch watch = Watch::none) {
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

  // The multiplier is secret and random, so no script can choose keys that collide. Only the
  // bits above the bucket number are scrambled, so neighbouring integers get neighbouring buckets.
  std::uint32_t hash_payload(std::uint64_t payload) const {
    const auto product =
        static_cast<unsigned __int128>((payload | (capacity - 1)) ^ seed) * (seed | 1);
    const auto folded = static_cast<std::uint64_t>(product ^ product >> 64);
    return static_cast<std::uint32_t>((folded * 0x9e37'79b9'7f4a'7c15 >> 32) + payload);
  }

  std::uint32_t capacity;  // A power of two.
  std::uint32_t used;
  std::uint32_t first_live;  // Entries before this one are all cleared.
  std::uint32_t index_keys;  // Entries whose key is a positive integer.
  std::uint64_t seed;
  std::uint32_t broken_watches = 0;  // Of absent keys, and of the metatable.
};

}  // namespace ember

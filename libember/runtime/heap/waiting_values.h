// During marking, the values of weak-keyed tables whose keys are not yet known to be alive. Finding
// them by key makes a chain of ephemerons linear work. A script can have a million of them at each
// collection, so they share a few arrays, with no allocation each, and none that is slow to grow.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/value.h"

namespace ember {

class WaitingValues {
public:
  void add(const Object* key, Object* value) {
    if (shards_.empty()) shards_.resize(shard_count);
    shard_of(key).add(key, value);
  }
  template <typename Visit>
  void for_each(const Object* key, Visit visit) {
    if (shards_.empty() || shard_of(key).buckets.empty()) return;
    Shard& shard = shard_of(key);
    for (std::uint32_t next = shard.bucket(key); next != 0; next = shard.entries[next - 1].next) {
      if (shard.entries[next - 1].key == key) visit(shard.entries[next - 1].value);
    }
  }
  void clear() { shards_.clear(); }

private:
  static constexpr std::size_t shard_count = 64;

  struct Entry {
    const Object* key;
    Object* value;
    std::uint32_t next;  // One more than the index of the next entry in this bucket, or zero.
  };
  // Neighbours in memory get neighbouring buckets, and each page starts somewhere else.
  static std::uint64_t hash_page(const Object* key) {
    return (reinterpret_cast<std::uintptr_t>(key) >> 14) * 0x9e37'79b9'7f4a'7c15 >> 32;
  }
  struct Shard {
    void add(const Object* key, Object* value) {
      entries.push_back({key, value, 0});
      if (entries.size() <= buckets.size()) return link(entries.size() - 1);
      buckets.assign(buckets.empty() ? 64 : 4 * buckets.size(), 0);
      for (std::size_t index = 0; index < entries.size(); ++index) link(index);
    }
    std::uint32_t& bucket(const Object* key) {
      const auto address = reinterpret_cast<std::uintptr_t>(key);
      return buckets[(hash_page(key) + (address >> 4)) & (buckets.size() - 1)];
    }
    void link(std::size_t index) {
      std::uint32_t& first = bucket(entries[index].key);
      entries[index].next = first;
      first = static_cast<std::uint32_t>(index + 1);
    }

    std::vector<Entry> entries;
    std::vector<std::uint32_t> buckets;
  };
  Shard& shard_of(const Object* key) { return shards_[hash_page(key) * shard_count >> 32]; }

  std::vector<Shard> shards_;
};

}  // namespace ember

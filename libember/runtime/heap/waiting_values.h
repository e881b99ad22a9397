// During marking, the values of weak-keyed tables whose keys are not yet known to be alive. Finding
// them by key makes a chain of ephemerons linear work; and since a script can have a million of
// them at each collection, they share two arrays, with no allocation each.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/value.h"

namespace ember {

class WaitingValues {
public:
  void add(const Object* key, Object* value) {
    entries_.push_back({key, value, 0});
    if (entries_.size() <= buckets_.size()) return link(entries_.size() - 1);
    buckets_.assign(buckets_.empty() ? 64 : 4 * buckets_.size(), 0);
    for (std::size_t index = 0; index < entries_.size(); ++index) link(index);
  }

  template <typename Visit>
  void for_each(const Object* key, Visit visit) {
    if (buckets_.empty()) return;
    for (std::uint32_t next = bucket(key); next != 0; next = entries_[next - 1].next) {
      if (entries_[next - 1].key == key) visit(entries_[next - 1].value);
    }
  }

private:
  struct Entry {
    const Object* key;
    Object* value;
    std::uint32_t next;  // One more than the index of the next entry in this bucket, or zero.
  };

  // Neighbours in memory get neighbouring buckets, and each page starts somewhere else.
  std::uint32_t& bucket(const Object* key) {
    const auto address = reinterpret_cast<std::uintptr_t>(key);
    const std::uint64_t scattered_page = (address >> 14) * 0x9e37'79b9'7f4a'7c15 >> 32;
    return buckets_[(scattered_page + (address >> 4)) & (buckets_.size() - 1)];
  }
  void link(std::size_t index) {
    std::uint32_t& first = bucket(entries_[index].key);
    entries_[index].next = first;
    first = static_cast<std::uint32_t>(index + 1);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace ember

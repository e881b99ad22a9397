// Growing and sweeping the set of interned strings.
#include "runtime/string_table.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "runtime/heap/growth.h"

namespace ember {
namespace {

constexpr std::size_t least_young_groups = 64;
constexpr int max_depth = 15;
constexpr Work work_to_sweep_string = 64;

}  // namespace

// Segments fill at the same rate. If they also had the same limit, they would all split at once.
void StringTable::Set::allocate(std::size_t new_group_count) {
  assert(std::has_single_bit(new_group_count));
  // NOLINTBEGIN(modernize-avoid-c-arrays)
  auto new_groups = std::make_unique_for_overwrite<std::uint64_t[]>(new_group_count);
  places = std::make_unique_for_overwrite<String*[]>(new_group_count * group_size);
  // NOLINTEND(modernize-avoid-c-arrays)
  groups = std::move(new_groups);
  mask = static_cast<std::uint32_t>(new_group_count - 1);
  const std::size_t eighths_per_group = 28 + (12 + 11 * prefix + 7 * depth) % 25;
  limit = static_cast<std::uint32_t>(new_group_count * eighths_per_group / 8);
  clear();
}

void StringTable::Set::clear() {
  std::fill_n(groups.get(), group_count(), 0);
  count = 0;
}

StringTable::StringTable() {
  young_.allocate(least_young_groups);
  directory_.push_back(segments_.emplace_back(std::make_unique<Set>()).get());
  directory_[0]->allocate(1);
  gathered_.reserve(Set::group_size);
}

void StringTable::gather(const Set& set) {
  gathered_.clear();
  for (std::size_t index = 0; index < set.group_count(); ++index) {
    String* const* group = &set.places[index * Set::group_size];
    for (String* string : std::span(group, Set::taken_in(set.groups[index]))) {
      __builtin_prefetch(string);
      gathered_.push_back(string);
    }
  }
}

// If it throws, nothing has changed.
void StringTable::resize(Set& set, std::size_t group_count) {
  const bool is_young = &set == &young_;
  if (!is_young) {
    reserve_at_least(gathered_, group_count * Set::group_size);
    gather(set);
  }
  set.allocate(group_count);
  for (String* string : is_young ? young_members_ : gathered_) set.place(string);
}

void StringTable::split(Set& segment) {
  const std::size_t bit = std::size_t{1} << segment.depth;
  if (bit == directory_.size()) {
    directory_.resize(2 * bit);
    std::copy_n(directory_.data(), bit, directory_.data() + bit);
    directory_mask_ = 2 * bit - 1;
  }
  auto made = std::make_unique<Set>();
  made->depth = segment.depth + 1;
  made->prefix = static_cast<std::uint16_t>(segment.prefix | bit);
  made->allocate(segment.group_count());
  Set& sibling = *segments_.emplace_back(std::move(made));
  ++segment.depth;
  for (std::size_t index = sibling.prefix; index < directory_.size(); index += 2 * bit) {
    directory_[index] = &sibling;
  }
  gather(segment);
  segment.clear();
  for (String* string : gathered_) segment_for(string->hash).place(string);
}

void StringTable::add_old(String* string) {
  if (Set& segment = segment_for(string->hash); segment.count >= segment.limit) {
    const bool splits = segment.mask == (1U << group_bits) - 1 && segment.depth < max_depth;
    splits ? split(segment) : resize(segment, 2 * segment.group_count());
    return add_old(string);
  }
  segment_for(string->hash).place(string);
  ++old_count_;
}

inline void StringTable::prefetch_place(const String* string) const {
  const Set& segment = segment_for(string->hash);
  __builtin_prefetch(&segment.groups[string->hash & segment.mask]);
  __builtin_prefetch(
      static_cast<const void*>(&segment.places[(string->hash & segment.mask) * Set::group_size]));
}

bool StringTable::promote_marked(std::size_t most) {
  std::size_t end = promoted_count_;
  std::size_t index = end;
  for (; index < young_members_.size() && end - promoted_count_ < most; ++index) {
    if (young_members_[index]->mark == 0) continue;
    prefetch_place(young_members_[index]);
    std::swap(young_members_[end++], young_members_[index]);
  }
  for (; promoted_count_ < end; ++promoted_count_) add_old(young_members_[promoted_count_]);
  return index == young_members_.size();
}

void StringTable::sweep_young(Liveness liveness) {
  for (Recent& recent : recent_) {
    if (liveness.is_dead(recent.string)) recent = {};
  }
  const std::size_t count_before = young_.count;
  if (count_before == 0) return;
  const auto promoted = static_cast<std::ptrdiff_t>(std::exchange(promoted_count_, 0));
  young_members_.erase(young_members_.begin(), young_members_.begin() + promoted);
  std::erase_if(young_members_, [&](const String* string) {
    if (liveness.is_dead(string)) return true;
    prefetch_place(string);
    return false;
  });
  // A survivor for which the old set cannot grow stays in the young one.
  bool has_memory = true;
  std::erase_if(young_members_, [&](String* string) {
    return has_memory = has_memory && try_allocating([&] { add_old(string); });
  });
  const bool is_too_large = young_.group_count() > std::max(least_young_groups, 2 * count_before);
  if (is_too_large && try_allocating([&] { resize(young_, young_.group_count() / 2); })) return;
  young_.clear();
  for (String* string : young_members_) young_.place(string);
}

void StringTable::begin_sweep(Liveness liveness) {
  sweeping_ = liveness;
  next_segment_ = swept_away_ = 0;
  sweep_work_ = static_cast<Work>(old_count_ + 1) * work_to_sweep_string;
  sweep_work_done_ = 0;
}

// It keeps its size if the system has no memory for a smaller one.
void StringTable::sweep_segment(Set& segment) noexcept {
  gather(segment);
  const std::size_t dead =
      std::erase_if(gathered_, [this](const String* string) { return sweeping_.is_dead(string); });
  if (dead == 0) return;
  swept_away_ += dead;
  const std::size_t enough = std::bit_ceil(gathered_.size() / 2 + 1);
  if (enough >= segment.group_count() || !try_allocating([&] { segment.allocate(enough); }))
    segment.clear();
  for (String* string : gathered_) segment.place(string);
}

// A segment that splits off meanwhile goes to the end, so none is missed.
bool StringTable::sweep(Work& budget) {
  if (!sweeping_.is_full) return true;
  const Work work = std::clamp<Work>(budget, 0, sweep_work_ - sweep_work_done_);
  budget -= work;
  sweep_work_done_ += work;
  const std::size_t end = segments_.size() * sweep_work_done_ / sweep_work_;
  for (; next_segment_ < end; ++next_segment_) sweep_segment(*segments_[next_segment_]);
  if (sweep_work_done_ < sweep_work_) return false;
  old_count_ -= swept_away_;
  sweeping_ = {};
  return true;
}

}  // namespace ember

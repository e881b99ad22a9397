// The set of interned strings. It holds them weakly, and keeps the young ones apart, so that a
// minor collection forgets the dead ones with one sweep over a small array.
//
// The old ones are in segments of about a thousand, found by some bits of the hash (extendible
// hashing). A segment grows, splits and is swept by itself, so no step takes time in proportion to
// the whole set. The hash is secret and random, and so nothing that the rest of Ember can see
// depends on the segments: not the size, nor how long a sweep takes.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/heap/liveness.h"
#include "runtime/heap/work.h"
#include "runtime/string.h"
#include "support/bytes.h"

namespace ember {

class StringTable {
public:
  static constexpr std::size_t max_young_count = 1 << 16;

  StringTable();

  // Programs make the same few strings again and again. Each text has one place where its string
  // may be remembered, found without hashing.
  struct Recent {
    bool holds(std::string_view text, Ends text_ends) const {
      return ((ends.first ^ text_ends.first) | (ends.last ^ text_ends.last) |
              (length ^ text.size())) == 0 &&
             (length <= Ends::reach || same_middles(string->bytes, text));
    }

    Ends ends;
    std::size_t length = 1;  // Strings of one byte are kept elsewhere, so this matches nothing.
    String* string = nullptr;
  };
  Recent& recent(Ends ends, std::size_t length) {
    return recent_[(ends.first + 3 * ends.last + length) * 0x9e37'79b9'7f4a'7c15 >>
                   (64 - recent_bits)];
  }

  [[gnu::always_inline]] String* find(std::string_view text, Ends ends, std::uint32_t hash) const {
    String* found = segment_for(hash).find(text, ends, hash, sweeping_);
    return found != nullptr ? found : young_.find(text, ends, hash, {});
  }
  // If one of these throws, the string is not in the set. Once there are `max_young_count`, a new
  // string must be made old.
  void add(String* string) {
    if (young_.count == young_.limit) resize(young_, 2 * young_.group_count());
    young_members_.push_back(string);
    young_.place(string);
  }
  void add_old(String* string);
  std::size_t young_count() const { return young_.count; }

  // Makes up to `most` marked young strings old, so that `sweep_young` has less to do. True if none
  // is left. If it throws, the set is whole.
  bool promote_marked(std::size_t most);
  // None of these throws. The first drops the young strings that are dead; the rest become old.
  void sweep_young(Liveness liveness);
  void begin_sweep(Liveness liveness);
  // True once it is over.
  bool sweep(Work& budget);

  std::size_t bytes() const { return (young_.count + old_count_) * bytes_for_each; }

private:
  // Open addressing, by groups of eight places. A group's word has a byte of each string's hash, or
  // zero for an empty place, so a miss is nearly always one load and one predictable branch.
  struct Set {
    static constexpr std::size_t group_size = 8;

    // Never 0 or 1, so that `flag_zero_bytes` cannot mistake an empty place for a match.
    static std::uint8_t byte_of(std::uint32_t hash) { return (hash >> 23 & 0xFF) | 2; }
    static bool is_full(std::uint64_t group) { return group >> 56 != 0; }
    static std::size_t taken_in(std::uint64_t group) { return (std::bit_width(group) + 7) / 8; }
    std::size_t group_count() const { return std::size_t{mask} + 1; }

    // A dead string that waits to be swept is passed over, and may have a live twin.
    [[gnu::always_inline]] String* find(std::string_view text, Ends ends, std::uint32_t hash,
                                        Liveness sweeping) const {
      for (std::size_t index = hash & mask;; index = (index + 1) & mask) {
        const std::uint64_t group = groups[index];
        for (std::uint64_t flags = flag_zero_bytes(group ^ in_every_byte(byte_of(hash)));
             flags != 0; flags &= flags - 1) {
          String* string = places[index * group_size + first_flagged(flags)];
          if (string->hash == hash && string->length == text.size() &&
              ends_of(string->view()) == ends && same_middles(string->bytes, text) &&
              !(sweeping.is_full && sweeping.is_dead(string))) {
            return string;
          }
        }
        if (!is_full(group)) return nullptr;
      }
    }
    void place(String* string) {
      std::size_t index = string->hash & mask;
      while (is_full(groups[index])) index = (index + 1) & mask;
      const std::size_t taken = taken_in(groups[index]);
      groups[index] |= std::uint64_t{byte_of(string->hash)} << (8 * taken);
      places[index * group_size + taken] = string;
      ++count;
    }
    // Both leave it empty. If the first throws, nothing has changed.
    void allocate(std::size_t new_group_count);
    void clear();

    std::unique_ptr<std::uint64_t[]> groups;  // NOLINT(modernize-avoid-c-arrays)
    std::unique_ptr<String*[]> places;        // NOLINT(modernize-avoid-c-arrays)
    std::uint32_t mask = 0;                   // One less than the number of groups.
    std::uint32_t count = 0;
    std::uint32_t limit = 0;  // The count at which it has to grow.
    // For a segment: how many bits of the hash choose it, and what they are.
    std::uint16_t depth = 0;
    std::uint16_t prefix = 0;
  };

  static constexpr int recent_bits = 9;
  static constexpr int group_bits = 8;  // The hash's lowest. The segment's come next.
  static constexpr std::size_t bytes_for_each = 24;

  Set& segment_for(std::uint32_t hash) const {
    return *directory_[hash >> group_bits & directory_mask_];
  }
  void prefetch_place(const String* string) const;
  void gather(const Set& set);
  void resize(Set& set, std::size_t group_count);
  void split(Set& segment);
  void sweep_segment(Set& segment) noexcept;

  std::array<Recent, 1 << recent_bits> recent_;
  Set young_;
  std::vector<String*> young_members_;  // Oldest first, which is roughly their order in memory.
  std::size_t promoted_count_ = 0;      // So many at the front are in the old set already.

  std::vector<Set*> directory_;
  std::size_t directory_mask_ = 0;
  std::vector<std::unique_ptr<Set>> segments_;
  std::size_t old_count_ = 0;      // With the dead ones, until their sweep is over.
  std::vector<String*> gathered_;  // It has room for the members of any segment.

  Liveness sweeping_{};  // `is_full` while a sweep is under way.
  std::size_t next_segment_ = 0;
  Work sweep_work_ = 0;  // In all, and so far.
  Work sweep_work_done_ = 0;
  std::size_t swept_away_ = 0;
};

}  // namespace ember

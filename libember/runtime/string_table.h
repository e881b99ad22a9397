// The set of interned strings. It holds them weakly, and keeps the young ones apart, so that a
// minor collection forgets the dead ones with one sweep over a small array.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/string.h"
#include "support/bytes.h"

namespace ember {

class StringTable {
public:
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
    String* found = old_.find(text, ends, hash);
    return found != nullptr ? found : young_.find(text, ends, hash);
  }
  // If it throws, the string is not in the set.
  void add(String* string) { young_.add(string); }

  // Drops the strings whose mark is not `live_mark`; the rest become old. It never throws.
  void sweep(std::uint8_t live_mark, bool full);
  std::size_t bytes() const { return young_.bytes() + old_.bytes(); }

private:
  // Open addressing, by groups of eight places. A group's word has a byte of each string's hash, or
  // zero for an empty place, so a miss is nearly always one load and one predictable branch.
  struct Set {
    static constexpr std::size_t group_size = 8;
    static constexpr std::size_t strings_per_group = 5;  // On average, at most.

    // Never 0 or 1, so that `flag_zero_bytes` cannot mistake an empty place for a match.
    static std::uint8_t byte_of(std::uint32_t hash) { return (hash >> 23 & 0xFF) | 2; }
    static bool is_full(std::uint64_t group) { return group >> 56 != 0; }

    explicit Set(std::size_t group_count) { resize(group_count); }

    [[gnu::always_inline]] String* find(std::string_view text, Ends ends,
                                        std::uint32_t hash) const {
      for (std::size_t index = hash & mask;; index = (index + 1) & mask) {
        const std::uint64_t group = groups[index];
        for (std::uint64_t flags = flag_zero_bytes(group ^ in_every_byte(byte_of(hash)));
             flags != 0; flags &= flags - 1) {
          String* string = places[index * group_size + first_flagged(flags)];
          if (string->hash == hash && string->length == text.size() &&
              ends_of(string->view()) == ends && same_middles(string->bytes, text)) {
            return string;
          }
        }
        if (!is_full(group)) return nullptr;
      }
    }
    void add(String* string) {
      if (members.size() == (mask + 1) * strings_per_group) resize(2 * (mask + 1));
      members.push_back(string);
      place(string);
    }
    void place(String* string) {
      std::size_t index = string->hash & mask;
      while (is_full(groups[index])) index = (index + 1) & mask;
      const std::size_t taken = (std::bit_width(groups[index]) + 7) / 8;
      groups[index] |= std::uint64_t{byte_of(string->hash)} << (8 * taken);
      places[index * group_size + taken] = string;
    }
    // Both place every member anew. If `resize` throws, nothing has changed.
    void resize(std::size_t group_count);
    void rebuild(std::size_t group_count) noexcept;
    std::size_t bytes() const {
      return ((mask + 1) * (1 + group_size) + members.size()) * sizeof(void*);
    }

    std::size_t mask = 0;                     // One less than the number of groups.
    std::unique_ptr<std::uint64_t[]> groups;  // NOLINT(modernize-avoid-c-arrays)
    std::unique_ptr<String*[]> places;        // NOLINT(modernize-avoid-c-arrays)
    std::vector<String*> members;  // Oldest first, which is also roughly their order in memory.
  };

  static constexpr std::size_t least_young_groups = 64;
  static constexpr int recent_bits = 9;
  std::array<Recent, 1 << recent_bits> recent_;
  Set young_{least_young_groups};
  Set old_{1};
};

}  // namespace ember

// Short runs of bytes, a word at a time. Most strings are so short that calling memcpy or memcmp
// costs more than the work.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ember {

static_assert(std::endian::native == std::endian::little);

template <typename Word>
std::uint64_t read_word(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

constexpr std::uint64_t in_every_byte(unsigned char byte) { return byte * 0x0101'0101'0101'0101U; }

// Sets the top bit of each byte that is below `limit`, which is at most 128. The borrow may also
// flag a byte equal to `limit` that comes right after a flagged one.
constexpr std::uint64_t flag_bytes_below(std::uint64_t word, unsigned char limit) {
  return (word - in_every_byte(limit)) & ~word & in_every_byte(0x80);
}
constexpr std::uint64_t flag_zero_bytes(std::uint64_t word) { return flag_bytes_below(word, 1); }
constexpr std::size_t first_flagged(std::uint64_t flags) { return std::countr_zero(flags) / 8U; }

// Gives the end of the copy. Each case covers its range with two moves that may overlap.
inline char* copy_bytes(char* to, std::string_view text) {
  const char* from = text.data();
  const std::size_t count = text.size();
  const auto copy_ends = [&](std::size_t size) {
    std::memcpy(to, from, size);
    std::memcpy(to + count - size, from + count - size, size);
  };
  if (count > 16) {
    count > 32 ? void(std::memcpy(to, from, count)) : copy_ends(16);
  } else if (count >= 4) {
    count >= 8 ? copy_ends(8) : copy_ends(4);
  } else if (count > 0) {
    to[count / 2] = from[count / 2];
    copy_ends(1);
  }
  return to + count;
}

inline bool same_bytes(std::string_view left, std::string_view right) {
  const std::size_t count = left.size();
  if (count != right.size()) return false;
  const auto difference = [&]<typename Word>(Word, std::size_t offset) {
    return read_word<Word>(&left[offset]) ^ read_word<Word>(&right[offset]);
  };
  if (count >= 8) {
    for (std::size_t offset = 0; offset + 8 < count; offset += 8) {
      if (difference(std::uint64_t{}, offset) != 0) return false;
    }
    return difference(std::uint64_t{}, count - 8) == 0;
  }
  if (count >= 4) {
    return (difference(std::uint32_t{}, 0) | difference(std::uint32_t{}, count - 4)) == 0;
  }
  return count == 0 || (left[0] == right[0] && left[count / 2] == right[count / 2] &&
                        left[count - 1] == right[count - 1]);
}

}  // namespace ember

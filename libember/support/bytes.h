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

// The bytes at both ends of a text. With its length, they tell apart all texts of up to 16 bytes.
struct Ends {
  static constexpr std::size_t reach = 16;
  bool operator==(const Ends&) const = default;

  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

[[gnu::always_inline]] inline Ends ends_of(std::string_view text) {
  const char* bytes = text.data();
  const std::size_t size = text.size();
  if (size >= 8)
    return {read_word<std::uint64_t>(bytes), read_word<std::uint64_t>(bytes + size - 8)};
  if (size >= 4)
    return {read_word<std::uint32_t>(bytes), read_word<std::uint32_t>(bytes + size - 4)};
  if (size == 0) return {};
  return {read_word<std::uint8_t>(bytes) | read_word<std::uint8_t>(bytes + size / 2) << 8,
          read_word<std::uint8_t>(bytes + size - 1)};
}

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

// Whether two texts of the same length and ends are the same in between.
inline bool same_middles(const char* left, std::string_view right) {
  for (std::size_t offset = 8; offset + 8 < right.size(); offset += 8) {
    if (read_word<std::uint64_t>(left + offset) != read_word<std::uint64_t>(&right[offset]))
      return false;
  }
  return true;
}

}  // namespace ember

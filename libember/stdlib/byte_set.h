// A set of bytes, one bit each: what a character class in a pattern compiles to.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace ember {

class ByteSet {
public:
  static constexpr ByteSet all() { return ~ByteSet(); }
  static constexpr ByteSet of(unsigned char byte) { return range(byte, byte); }
  // Empty if `first` is above `last`.
  static constexpr ByteSet range(unsigned char first, unsigned char last) {
    return below(last + 1) & ~below(first);
  }

  constexpr bool contains(unsigned char byte) const {
    return (words_[byte / 64] >> (byte % 64) & 1) != 0;
  }
  constexpr bool empty() const { return *this == ByteSet(); }
  // The one byte in the set; or -1, if there are more or none.
  constexpr int only_byte() const {
    int found = -1;
    for (int index = 0; index < word_count; ++index) {
      if (words_[index] == 0) continue;
      if (found >= 0 || (words_[index] & (words_[index] - 1)) != 0) return -1;
      found = index * 64 + std::countr_zero(words_[index]);
    }
    return found;
  }

  constexpr ByteSet operator~() const {
    ByteSet result;
    for (int index = 0; index < word_count; ++index) result.words_[index] = ~words_[index];
    return result;
  }
  constexpr ByteSet operator|(ByteSet other) const {
    for (int index = 0; index < word_count; ++index) other.words_[index] |= words_[index];
    return other;
  }
  constexpr ByteSet operator&(const ByteSet& other) const { return ~(~*this | ~other); }
  constexpr bool operator==(const ByteSet& other) const = default;

private:
  static constexpr int word_count = 4;

  static constexpr ByteSet below(int limit) {
    ByteSet result;
    for (int index = 0; index < word_count; ++index, limit -= 64) {
      if (limit > 0) result.words_[index] = limit >= 64 ? ~0ULL : (1ULL << limit) - 1;
    }
    return result;
  }

  std::array<std::uint64_t, word_count> words_{};
};

}  // namespace ember

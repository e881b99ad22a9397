// Scanning JSON strings eight bytes at a time, for the decoder and the encoder.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/text.h"

namespace ember {

constexpr std::uint64_t in_every_byte(unsigned char byte) { return byte * 0x0101'0101'0101'0101U; }

// How many bytes come before the first whose top bit `flag` sets. Flags above that one may be
// wrong.
template <typename Flag>
std::size_t length_before(std::string_view text, Flag flag) {
  static_assert(std::endian::native == std::endian::little);
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    const std::uint64_t flags = flag(word) & in_every_byte(0x80);
    if (flags != 0) return length + std::countr_zero(flags) / 8;
  }
  while (length < text.size() && (flag(static_cast<unsigned char>(text[length])) & 0x80) == 0)
    ++length;
  return length;
}

// How many bytes come before the first quote, backslash or control byte.
inline std::size_t unescaped_length(std::string_view text) {
  return length_before(text, [](std::uint64_t word) {
    // A subtraction borrows, and so sets the top bit, where the byte is below what is taken away.
    return ((word - in_every_byte(' ')) | ((word ^ in_every_byte('"')) - in_every_byte(1)) |
            ((word ^ in_every_byte('\\')) - in_every_byte(1))) &
           ~word;
  });
}

// How many bytes come before the first that is not UTF-8.
inline std::size_t valid_utf8_length(std::string_view text) {
  std::string_view rest = text;
  for (;;) {
    rest.remove_prefix(length_before(rest, [](std::uint64_t word) { return word; }));
    if (rest.empty()) break;
    // Two bytes are the usual length, and need only their ranges checked.
    if (rest.size() > 1 && rest[0] >= '\xC2' && rest[0] <= '\xDF' && (rest[1] & 0xC0) == 0x80) {
      rest.remove_prefix(2);
      continue;
    }
    const Character character = first_character(rest);
    if (!character.valid) break;
    rest.remove_prefix(character.size);
  }
  return text.size() - rest.size();
}

}  // namespace ember

// Scanning JSON strings eight bytes at a time, for the decoder and the encoder.
#pragma once

#include <string_view>

#include "support/bytes.h"
#include "support/text.h"

namespace ember {

// How many bytes come before the first that `flag` flags.
template <typename Flag>
std::size_t length_before(std::string_view text, Flag flag) {
  std::size_t length = 0;
  for (; length + 8 <= text.size(); length += 8) {
    const std::uint64_t flags = flag(read_word<std::uint64_t>(&text[length]));
    if (flags != 0) return length + first_flagged(flags);
  }
  while (length < text.size() && (flag(static_cast<unsigned char>(text[length])) & 0x80) == 0)
    ++length;
  return length;
}

// How many bytes come before the first quote, backslash or control byte.
inline std::size_t unescaped_length(std::string_view text) {
  return length_before(text, [](std::uint64_t word) {
    return flag_bytes_below(word, ' ') | flag_zero_bytes(word ^ in_every_byte('"')) |
           flag_zero_bytes(word ^ in_every_byte('\\'));
  });
}

// How many bytes come before the first that is not UTF-8.
inline std::size_t valid_utf8_length(std::string_view text) {
  std::string_view rest = text;
  for (;;) {
    rest.remove_prefix(
        length_before(rest, [](std::uint64_t word) { return word & in_every_byte(0x80); }));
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

// Scanning JSON strings eight bytes at a time, for the decoder and the encoder.
#pragma once

#include <string_view>

#include "support/bytes.h"
#include "support/characters.h"
#include "support/text.h"

namespace ember {

// Flags the quotes, backslashes and control bytes.
constexpr std::uint64_t flag_escaped_bytes(std::uint64_t word) {
  return flag_bytes_below(word, ' ') | flag_zero_bytes(word ^ in_every_byte('"')) |
         flag_zero_bytes(word ^ in_every_byte('\\'));
}

// How many bytes come before the first that is not UTF-8.
inline std::size_t valid_utf8_length(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty()) {
    if (rest.size() >= 8 && (read_word<std::uint64_t>(&rest[0]) & in_every_byte(0x80)) == 0) {
      rest.remove_prefix(8);
      continue;
    }
    while (!rest.empty() && (rest[0] & 0x80) == 0) rest.remove_prefix(1);
    if (rest.empty()) break;
    // Two bytes are the usual length, and need only their ranges checked.
    if (rest.size() > 1 && rest[0] >= '\xC2' && rest[0] <= '\xDF' &&
        characters::is_continuation(rest[1])) {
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

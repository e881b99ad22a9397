// Scanning JSON strings eight bytes at a time, for the decoder and the encoder.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/text.h"

namespace ember {

constexpr std::uint64_t in_every_byte(unsigned char byte) { return byte * 0x0101'0101'0101'0101U; }

inline std::uint64_t word_at(std::string_view text, std::size_t offset) {
  std::uint64_t word = 0;
  std::memcpy(&word, text.data() + offset, sizeof word);
  return word;
}

// How many bytes come before the first quote, backslash or control byte.
inline std::size_t unescaped_length(std::string_view text) {
  const auto has_byte_below = [](std::uint64_t word, unsigned char limit) {
    return (word - in_every_byte(limit)) & ~word & in_every_byte(0x80);
  };
  std::size_t length = 0;
  for (; length + 8 <= text.size(); length += 8) {
    const std::uint64_t word = word_at(text, length);
    if ((has_byte_below(word, ' ') | has_byte_below(word ^ in_every_byte('"'), 1) |
         has_byte_below(word ^ in_every_byte('\\'), 1)) != 0) {
      break;
    }
  }
  for (; length < text.size(); ++length) {
    const auto byte = static_cast<unsigned char>(text[length]);
    if (byte < ' ' || byte == '"' || byte == '\\') break;
  }
  return length;
}

// How many bytes come before the first that is not UTF-8.
inline std::size_t valid_utf8_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    if (length + 8 <= text.size() && (word_at(text, length) & in_every_byte(0x80)) == 0) {
      length += 8;
      continue;
    }
    while (length < text.size() && (text[length] & 0x80) == 0) ++length;
    if (length == text.size()) break;
    const Character character = first_character(text.substr(length));
    if (!character.valid) break;
    length += character.size;
  }
  return length;
}

}  // namespace ember

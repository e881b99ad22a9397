// Lua's extension of UTF-8, in which up to six bytes hold any code below 2^31.
#pragma once

#include <cstdint>
#include <string>

namespace ember {

inline void append_utf8(std::string& text, std::uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  // With n continuation bytes, the first byte has room for 6 - n bits.
  int continuations = 1;
  while (code >> (6 * continuations) >= 1U << (6 - continuations)) ++continuations;
  text += static_cast<char>(0xFF80 >> continuations | code >> (6 * continuations));
  while (continuations-- > 0)
    text += static_cast<char>(0x80 | (code >> (6 * continuations) & 0x3F));
}

}  // namespace ember

// The classes of characters that Lua source distinguishes. They never depend on the C locale.
#pragma once

#include <array>

namespace ember::characters {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_newline(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool starts_name(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
// Any byte of a UTF-8 sequence but the first.
constexpr bool is_continuation(char c) { return (c & 0xC0) == 0x80; }

inline constexpr auto name_characters = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c) table[c] = starts_name(c) || is_digit(c);
  return table;
}();
constexpr bool continues_name(char c) { return name_characters[static_cast<unsigned char>(c)]; }

// Negative for a character that is not a hexadecimal digit.
constexpr int hexadecimal_value(char c) {
  if (is_digit(c)) return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

}  // namespace ember::characters

// The classes of characters that Lua source distinguishes. They never depend on the C locale.
#pragma once

#include <array>
#include <optional>
#include <string_view>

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

// What a backslash and this character stand for, if the two make a whole escape sequence.
constexpr std::optional<char> simple_escape(char c) {
  constexpr std::string_view letters = "abfnrtv\\\"'";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\\"'";
  const std::size_t index = letters.find(c);
  return index == letters.npos ? std::nullopt : std::optional(meanings[index]);
}

// Negative for a character that is not a hexadecimal digit.
constexpr int hexadecimal_value(char c) {
  if (is_digit(c)) return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// Removes the name or digits at the end of the text, and returns them.
constexpr std::string_view take_last_word(std::string_view& text) {
  std::size_t begin = text.size();
  while (begin > 0 && continues_name(text[begin - 1])) --begin;
  const std::string_view word = text.substr(begin);
  text.remove_suffix(word.size());
  return word;
}

}  // namespace ember::characters

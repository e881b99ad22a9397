// Bytes as text: UTF-8, and how strings and numbers are spelt in dumps, JSON and graphs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/arithmetic.h"

namespace ember {

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

struct Character {
  char32_t code = 0;  // The byte itself when not valid.
  std::size_t size = 1;
  bool valid = false;
};

// The UTF-8 character that begins `text`, which must not be empty.
Character first_character(std::string_view text);

// How many bytes come before the first that is not UTF-8.
std::size_t valid_utf8_length(std::string_view text);

// False for invalid bytes, and for characters that steer a terminal or reorder a line.
bool is_printable(Character character);

// Appends a Lua string literal in double quotes: one line of printable UTF-8.
void append_quoted(std::string& text, std::string_view bytes);
std::string quoted_string(std::string_view bytes);

// A JSON string, in quotes. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& text, std::string_view bytes);

// Appends text for a quoted Graphviz label, cut after `widest` characters.
void append_dot_text(std::string& graph, std::string_view text, std::size_t widest);

// The shortest spelling that reads back as the same bits: 1, 1.0, -0.0, 1e+100, inf, nan.
std::string exact_numeral(Number number);
std::optional<Number> parse_exact_numeral(std::string_view text);

// "1,204", for people.
std::string grouped_digits(Unsigned count);

}  // namespace ember

// UTF-8 decoding, quoting and exact numerals.
#include "support/text.h"

#include <bit>
#include <cassert>
#include <charconv>
#include <cmath>
#include <limits>

#include "support/bytes.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/numeral.h"

namespace ember {
namespace {

constexpr Unsigned sign_bit = Unsigned{1} << 63;
constexpr Unsigned quiet_nan_bits = 0x7FF8'0000'0000'0000;
constexpr std::string_view unusual_nan = "nan:";

}  // namespace

Character first_character(std::string_view text) {
  assert(!text.empty());
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1, true};
  const Character invalid{lead, 1, false};
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) return invalid;
  char32_t code = lead & (0x7F >> size);
  for (std::size_t index = 1; index < size; ++index) {
    if (!characters::is_continuation(text[index])) return invalid;
    code = code << 6 | (text[index] & 0x3F);
  }
  constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < smallest[size] || code > 0x10FFFF || surrogate) return invalid;
  return {code, size, true};
}

std::size_t valid_utf8_length(std::string_view text) {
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

bool is_printable(Character character) {
  const auto within = [&](char32_t first, char32_t last) {
    return character.code >= first && character.code <= last;
  };
  return character.valid && !within(0, 0x1F) && !within(0x7F, 0x9F) && !within(0x200E, 0x200F) &&
         !within(0x2028, 0x202E) && !within(0x2066, 0x2069) && character.code != 0xFEFF;
}

void append_quoted(std::string& text, std::string_view bytes) {
  text += '"';
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    switch (bytes[0]) {
      case '"': text += "\\\""; break;
      case '\\': text += "\\\\"; break;
      case '\n': text += "\\n"; break;
      case '\r': text += "\\r"; break;
      case '\t': text += "\\t"; break;
      default:
        for (const char byte : bytes.substr(0, character.size)) {
          if (is_printable(character)) {
            text += byte;
          } else {
            append_formatted(text, "\\x{:02X}", static_cast<unsigned char>(byte));
          }
        }
    }
    bytes.remove_prefix(character.size);
  }
  text += '"';
}

std::string quoted_string(std::string_view bytes) {
  std::string text;
  append_quoted(text, bytes);
  return text;
}

void append_json_string(std::string& text, std::string_view bytes) {
  text += '"';
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    if (character.code == '\n') {
      text += "\\n";
    } else if (!is_printable(character)) {
      append_formatted(text, "\\u{:04x}", std::uint32_t{character.valid ? character.code : 0xFFFD});
    } else {
      if (character.code == '"' || character.code == '\\') text += '\\';
      text += bytes.substr(0, character.size);
    }
    bytes.remove_prefix(character.size);
  }
  text += '"';
}

// Graphviz gives a meaning to backslashes and to `&name;`, even inside quotes.
void append_dot_text(std::string& graph, std::string_view text, std::size_t widest) {
  for (std::size_t width = 0; !text.empty() && width < widest; ++width) {
    const Character character = first_character(text);
    if (!is_printable(character)) {
      graph += '?';
    } else if (character.code == '&') {
      graph += "&amp;";
    } else {
      if (character.code == '"' || character.code == '\\') graph += '\\';
      graph += text.substr(0, character.size);
    }
    text.remove_prefix(character.size);
  }
  if (!text.empty()) graph += "...";
}

std::string exact_numeral(Number number) {
  if (const auto* integer = std::get_if<Integer>(&number)) return std::to_string(*integer);
  const double value = std::get<double>(number);
  const auto bits = std::bit_cast<Unsigned>(value);
  if (std::isnan(value) && (bits & ~sign_bit) != quiet_nan_bits) {
    return formatted("{}{:x}", unusual_nan, bits);
  }
  std::string text = formatted("{}", value);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

std::optional<Number> parse_exact_numeral(std::string_view text) {
  if (const auto number = parse_number(text)) return number;
  if (text == "inf") return std::numeric_limits<double>::infinity();
  if (text == "-inf") return -std::numeric_limits<double>::infinity();
  if (text == "nan") return std::bit_cast<double>(quiet_nan_bits);
  if (text == "-nan") return std::bit_cast<double>(quiet_nan_bits | sign_bit);
  if (!text.starts_with(unusual_nan)) return std::nullopt;
  Unsigned bits = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + unusual_nan.size(), end, bits, 16).ptr != end) return {};
  if (!std::isnan(std::bit_cast<double>(bits))) return std::nullopt;
  return std::bit_cast<double>(bits);
}

std::string grouped_digits(Unsigned count) {
  std::string text = std::to_string(count);
  for (std::size_t at = text.size(); at > 3;) text.insert(at -= 3, 1, ',');
  return text;
}

}  // namespace ember

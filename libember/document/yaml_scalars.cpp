// Words, numbers and base 64.
#include "document/yaml_scalars.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "support/characters.h"
#include "support/numeral.h"

namespace ember::document {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// `0x`, `0o`, `0b` or just `0` gives the base. Too large a value for an integer is a float.
std::optional<Number> read_whole_number(std::string_view text) {
  std::string_view digits = without_sign(text);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char letter = static_cast<char>(digits[1] | 0x20);
    base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    if (base != 8 || letter == 'o') digits.remove_prefix(2);
  }
  Unsigned size = 0;
  const char* end = std::to_address(digits.end());
  const std::from_chars_result result =
      std::from_chars(std::to_address(digits.begin()), end, size, base);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  if (size <= Unsigned{std::numeric_limits<Integer>::max()} + (is_negative ? 1 : 0)) {
    return static_cast<Integer>(is_negative ? 0 - size : size);
  }
  return is_negative ? -static_cast<double>(size) : static_cast<double>(size);
}

std::optional<Number> read_number(std::string_view text) {
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::quiet_NaN();
  if (is_one_of(without_sign(text), {".inf", ".Inf", ".INF"})) {
    return std::copysign(std::numeric_limits<double>::infinity(), text[0] == '-' ? -1 : 1);
  }
  if (text.starts_with("._")) return std::nullopt;
  std::string numeral(text);
  std::erase(numeral, '_');
  if (const auto whole = read_whole_number(numeral)) return whole;
  if (numeral.find_first_not_of("0123456789+-.eE") != std::string::npos) return std::nullopt;
  const std::optional<Number> number = parse_number(numeral);
  return number && std::isinf(as_float(*number)) ? std::nullopt : number;
}

}  // namespace

bool resolve_plain_scalar(std::string_view text, Node& node) {
  constexpr std::size_t longest_word = 5;
  const char first = text.empty() ? '~' : text[0];
  if (characters::is_digit(first) || first == '-' || first == '+' || first == '.') {
    const std::optional<Number> number = read_number(text);
    if (!number) return false;
    const auto* whole = std::get_if<Integer>(&*number);
    node.kind = whole != nullptr ? Kind::integer : Kind::floating;
    whole != nullptr ? void(node.integer = *whole) : void(node.floating = as_float(*number));
    return true;
  }
  if (text.size() > longest_word) return false;
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) {
    node.kind = Kind::null;
    return true;
  }
  const bool is_true =
      is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON"});
  const bool is_false =
      is_one_of(text, {"false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF"});
  if (!is_true && !is_false) return false;
  node.kind = Kind::boolean;
  node.integer = is_true ? 1 : 0;
  return true;
}

std::optional<std::string> decode_binary_scalar(std::string_view text) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int bit_count = 0;
  for (const char letter : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
    if (characters::is_newline(letter)) continue;
    const std::size_t value = alphabet.find(letter);
    if (value == alphabet.npos) return std::nullopt;
    bits = bits << 6 | static_cast<unsigned>(value);
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    bytes += static_cast<char>(bits >> bit_count);
  }
  return bytes;
}

}  // namespace ember::document

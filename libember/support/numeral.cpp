// Numbers to text and back. The common cases are done here; the rest goes to the C++ library.
#include "support/numeral.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "support/characters.h"

namespace ember {
namespace {

using characters::is_digit;

std::optional<Unsigned> decimal_integer(std::string_view digits, bool negative) {
  const Unsigned limit = Unsigned{std::numeric_limits<Integer>::max()} + (negative ? 1 : 0);
  Unsigned value = 0;
  for (const char c : digits) {
    if (!is_digit(c) || value > limit / 10) return std::nullopt;
    value = value * 10 + (c - '0');
  }
  if (value > limit) return std::nullopt;
  return value;
}

// Unlike a decimal one, it wraps around instead of becoming a float.
std::optional<Unsigned> hexadecimal_integer(std::string_view digits) {
  if (digits.empty()) return std::nullopt;
  Unsigned value = 0;
  for (const char c : digits) {
    const int digit = characters::hexadecimal_value(c);
    if (digit < 0) return std::nullopt;
    value = value * 16 + digit;
  }
  return value;
}

// For hexadecimal floats, and for values out of range, to which from_chars gives no result.
std::optional<double> unusual_float(std::string_view text) {
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  const double value = strtod_l(terminated.c_str(), &end, c_locale);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return value;
}

std::optional<double> decimal_float(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (stop != text.end()) return std::nullopt;
  return error == std::errc() ? value : unusual_float(text);
}

constexpr int significant_digits = 14;
constexpr std::array powers_of_ten = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                      1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};

// Writes a value in [1e-4, 1e14), which "%.14g" shows without an exponent. It may give null, as
// write_fixed does.
char* write_plain_float(double value, char* out) {
  int decimals = 0;
  if (value < 1e6) decimals = value < 1e2 ? 12 : 8;
  while (decimals < 17 && value * powers_of_ten[decimals] < 1e13) ++decimals;
  const double scaled = value * powers_of_ten[decimals];
  out = scaled >= 1e13 + 1 && scaled <= 1e14 - 1 ? write_fixed(value, decimals, out) : nullptr;
  if (out == nullptr) return nullptr;
  if (decimals == 0) *out++ = '.';
  while (out[-1] == '0') --out;
  if (out[-1] == '.') *out++ = '0';
  return out;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  text = characters::trimmed(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  // This also turns away "inf" and "nan", which the library would take.
  if (text.empty() || !(is_digit(text.front()) || text.front() == '.')) return std::nullopt;

  const bool hexadecimal = text.size() > 1 && text[0] == '0' && (text[1] | 0x20) == 'x';
  if (const auto integer =
          hexadecimal ? hexadecimal_integer(text.substr(2)) : decimal_integer(text, negative)) {
    return static_cast<Integer>(negative ? 0 - *integer : *integer);
  }
  const std::optional<double> value = hexadecimal ? unusual_float(text) : decimal_float(text);
  if (!value) return std::nullopt;
  return negative ? -*value : *value;
}

bool is_costly_numeral(std::string_view text, const std::optional<Number>& result) {
  if (text.size() > std::numeric_limits<Unsigned>::digits10) return true;
  const double* value = result ? std::get_if<double>(&*result) : nullptr;
  if (value == nullptr || text.size() < std::string_view("1e100").size()) return false;
  return std::abs(*value) < 1e-99 || std::abs(*value) > 1e99;
}

std::string_view format_integer(Integer value, NumeralBuffer& buffer) {
  return {buffer.begin(), std::to_chars(buffer.begin(), buffer.end(), value).ptr};
}

char* write_fixed(double magnitude, int decimals, char* out) {
  if (decimals >= std::ssize(powers_of_ten)) return nullptr;
  // The power is exact and the product is below 2^47, so it is off by at most 2^-7.
  const double scaled = magnitude * powers_of_ten[decimals];
  if (!(scaled < 1e14)) return nullptr;
  auto digits = static_cast<Integer>(scaled);
  const double fraction = scaled - static_cast<double>(digits);
  if (std::abs(fraction - 0.5) < 0.01) return nullptr;
  if (fraction > 0.5) ++digits;

  std::array<char, significant_digits + 1> text;
  char* const end = std::to_chars(text.begin(), text.end(), digits).ptr;
  const auto whole = static_cast<int>(end - text.begin()) - decimals;
  if (whole > 0) {
    out = std::copy_n(text.begin(), whole, out);
  } else {
    *out++ = '0';
  }
  if (decimals > 0) *out++ = '.';
  if (whole < 0) out = std::fill_n(out, -whole, '0');
  return std::copy(text.begin() + std::max(whole, 0), end, out);
}

std::string_view format_float(double value, NumeralBuffer& buffer) {
  char* start = buffer.begin();
  if (std::signbit(value)) *start++ = '-';
  const double magnitude = std::abs(value);

  char* end = nullptr;
  if (magnitude < 1e14 && static_cast<double>(static_cast<Integer>(magnitude)) == magnitude) {
    end = std::to_chars(start, buffer.end(), static_cast<Integer>(magnitude)).ptr;
  } else {
    if (magnitude >= 1e-4 && magnitude < 1e14) end = write_plain_float(magnitude, start);
    if (end != nullptr) return {buffer.begin(), end};
    end = std::to_chars(start, buffer.end(), magnitude, std::chars_format::general,
                        significant_digits)
              .ptr;
  }
  // A float never looks like an integer.
  if (std::all_of(start, end, is_digit)) end = std::copy_n(".0", 2, end);
  return {buffer.begin(), end};
}

}  // namespace ember

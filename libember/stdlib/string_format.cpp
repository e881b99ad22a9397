// `string.format`. Each conversion makes a sign or prefix and a body, and one function pads them.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <limits>

#include "runtime/operations.h"
#include "stdlib/string_builder.h"
#include "stdlib/string_library.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/numeral.h"

namespace ember {
namespace {

// Enough for "%.99f" of the largest float.
using Digits = std::array<char, 448>;

using characters::is_digit;

// '%' {flag} [width] ['.' [precision]] letter
struct Conversion {
  static constexpr unsigned left = 1, plus = 2, space = 4, alternate = 8, zeros = 16;
  static constexpr unsigned precise = 32;    // It has a precision.
  static constexpr unsigned malformed = 64;  // No letter allows this one.

  bool has(unsigned feature) const { return (features & feature) != 0; }
  std::string_view sign(bool negative) const {
    if (negative) return "-";
    if (has(plus)) return "+";
    return has(space) ? " " : "";
  }

  std::string_view modifiers;
  char letter = '\0';
  unsigned features = 0;
  std::size_t width = 0;
  std::size_t precision = 0;
};

constexpr unsigned flag_of(char byte) {
  switch (byte) {
    case '-': return Conversion::left;
    case '+': return Conversion::plus;
    case ' ': return Conversion::space;
    case '#': return Conversion::alternate;
    case '0': return Conversion::zeros;
    default: return 0;
  }
}

// Reads from just after the '%'.
Conversion read_conversion(std::string_view text) {
  std::size_t index = 0;
  const auto peek = [&] { return index < text.size() ? text[index] : '\0'; };
  const auto read_two_digits = [&](std::size_t& number) {
    for (int count = 0; count < 2 && is_digit(peek()); ++count) {
      number = number * 10 + (text[index++] - '0');
    }
  };
  Conversion conversion;
  while (flag_of(peek()) != 0) conversion.features |= flag_of(text[index++]);
  read_two_digits(conversion.width);
  if (peek() == '.') {
    ++index;
    conversion.features |= Conversion::precise;
    read_two_digits(conversion.precision);
  }
  for (; flag_of(peek()) != 0 || is_digit(peek()) || peek() == '.'; ++index) {
    conversion.features |= Conversion::malformed;
  }
  conversion.modifiers = text.substr(0, index);
  conversion.letter = peek();
  return conversion;
}

std::string_view written(const Digits& digits, const char* end) {
  return {digits.data(), static_cast<std::size_t>(end - digits.data())};
}

void to_upper_case(char* begin, const char* end) {
  for (; begin != end; ++begin) {
    if (*begin >= 'a') *begin -= 'a' - 'A';
  }
}

// The offset of the first '%', or else the size. It is mostly too near to be worth calling memchr.
std::size_t find_mark(std::string_view text) {
  const std::size_t near = std::min<std::size_t>(text.size(), 8);
  for (std::size_t offset = 0; offset < near; ++offset) {
    if (text[offset] == '%') return offset;
  }
  return std::min(text.find('%', near), text.size());
}

// Widths and precisions have two digits, and for so few bytes memset costs more than the work.
template <char Byte>
char* fill(char* to, std::size_t count) {
  static constexpr auto bytes = [] {
    std::array<char, 100> filled{};
    filled.fill(Byte);
    return filled;
  }();
  assert(count <= bytes.size());
  return copy_bytes(to, {bytes.data(), count});
}

class Formatter {
public:
  explicit Formatter(const NativeCall& call) : call_(call), result_(call.state()) {}

  String* run(std::string_view text) {
    for (std::size_t mark = 0; (mark = find_mark(text)) != text.size();) {
      call_.state().charge(1);
      result_.append(text.substr(0, mark));
      text.remove_prefix(mark + 1);
      if (text.starts_with('%')) {
        result_.append('%');
        text.remove_prefix(1);
        continue;
      }
      if (!call_.has(++argument_)) call_.argument_error(argument_, "no value");
      conversion_ = read_conversion(text);
      convert();
      text.remove_prefix(conversion_.modifiers.size() + 1);
    }
    result_.append(text);
    return result_.finish();
  }

private:
  void convert() {
    if (conversion_.modifiers.size() > 20) {
      call_.state().charge_values(conversion_.modifiers.size());
      call_.fail("invalid format (too long)");
    }
    switch (conversion_.letter) {
      case 'd':
      case 'i': return add_integer(10, Conversion::plus | Conversion::space);
      case 'u': return add_integer(10, 0);
      case 'o': return add_integer(8, Conversion::alternate);
      case 'x':
      case 'X': return add_integer(16, Conversion::alternate);
      case 'f': return add_float(std::chars_format::fixed);
      case 'e':
      case 'E': return add_float(std::chars_format::scientific);
      case 'g':
      case 'G': return add_float(std::chars_format::general);
      case 'a':
      case 'A': allow(~Conversion::malformed); return add_float(std::chars_format::hex);
      case 'c': {
        allow(Conversion::left);
        const auto byte = static_cast<char>(call_.check_integer(argument_));
        return add_padded("", 0, {&byte, 1});
      }
      case 'p':
        allow(Conversion::left);
        call_.state().charge(8);
        return add_padded("", 0, identity_text(call_.state(), call_[argument_]));
      case 's': return add_string();
      case 'q': return add_literal();
      default: call_.fail(formatted("invalid conversion '{}' to 'format'", spelling()));
    }
  }

  std::string spelling() const {
    std::string text = formatted("%{}", conversion_.modifiers);
    if (conversion_.letter != '\0') text += conversion_.letter;
    return text;
  }

  void allow(unsigned features) const {
    if (conversion_.has(~features)) {
      call_.fail(formatted("invalid conversion specification: '{}'", spelling()));
    }
  }

  void add_padded(std::string_view prefix, std::size_t zeros, std::string_view body) {
    const std::size_t length = prefix.size() + zeros + body.size();
    const std::size_t padding = conversion_.width > length ? conversion_.width - length : 0;
    const bool pads_left = !conversion_.has(Conversion::left);
    char* next = result_.reserve(length + padding);
    if (pads_left && conversion_.has(Conversion::zeros)) {
      zeros += padding;
    } else if (pads_left) {
      next = fill<' '>(next, padding);
    }
    next = copy_bytes(fill<'0'>(copy_bytes(next, prefix), zeros), body);
    if (!pads_left) fill<' '>(next, padding);
    result_.advance(length + padding);
  }

  void add_integer(int base, unsigned extra_features) {
    const Integer number = call_.check_integer(argument_);
    allow(Conversion::left | Conversion::zeros | Conversion::precise | extra_features);
    const bool negative = number < 0 && (extra_features & Conversion::plus) != 0;
    const Unsigned magnitude = negative ? 0 - static_cast<Unsigned>(number) : number;
    Digits digits;
    char* end = std::to_chars(digits.begin(), digits.end(), magnitude, base).ptr;
    if (conversion_.letter == 'X') to_upper_case(digits.begin(), end);
    if (conversion_.has(Conversion::precise)) {
      conversion_.features &= ~Conversion::zeros;
      if (number == 0 && conversion_.precision == 0) end = digits.begin();
    }
    const std::string_view body = written(digits, end);
    std::size_t zeros = std::max(conversion_.precision, body.size()) - body.size();
    std::string_view prefix = conversion_.sign(negative);
    if (conversion_.has(Conversion::alternate)) {
      if (base == 16 && number != 0) prefix = conversion_.letter == 'X' ? "0X" : "0x";
      if (base == 8 && zeros == 0 && body != "0") zeros = 1;
    }
    add_padded(prefix, zeros, body);
  }

  void add_float(std::chars_format style) {
    const double number = call_.check_float(argument_);
    allow(~Conversion::malformed);
    if (style == std::chars_format::hex || conversion_.has(Conversion::alternate)) {
      return add_printed(spelling().c_str(), number);
    }
    const int precision =
        conversion_.has(Conversion::precise) ? static_cast<int>(conversion_.precision) : 6;
    Digits digits;
    const double magnitude = std::fabs(number);
    const char* end = style == std::chars_format::fixed
                          ? write_fixed(magnitude, precision, digits.begin())
                          : nullptr;
    if (end == nullptr)
      end = std::to_chars(digits.begin(), digits.end(), magnitude, style, precision).ptr;
    call_.state().charge(4 + (precision + (end - digits.begin())) / 8);
    if (conversion_.letter < 'a') to_upper_case(digits.begin(), end);
    if (!std::isfinite(number)) conversion_.features &= ~Conversion::zeros;
    add_padded(conversion_.sign(std::signbit(number)), 0, written(digits, end));
  }

  // For the rare forms that only printf has. Its exact arithmetic is slow for extreme exponents.
  void add_printed(const char* specification, double number) {
    int exponent = 0;
    if (std::isfinite(number)) std::frexp(number, &exponent);
    call_.state().charge(8 + static_cast<Integer>(conversion_.precision) + std::abs(exponent) / 4);
    Digits digits;
    const int length = std::snprintf(digits.data(), digits.size(), specification, number);
    std::replace(digits.begin(), digits.begin() + length, ',', '.');  // Whatever the locale.
    result_.append(written(digits, digits.begin() + length));
  }

  void add_string() {
    // The argument stays as it is, since the interpreter may have to make this call again.
    const Value argument = call_.at(argument_);
    const bool is_plain =
        argument.is_string() && call_.state().metamethod(argument, Metamethod::to_string).is_nil();
    String* converted = is_plain ? argument.as_string() : to_string(call_.thread(), argument);
    const Pin pin(call_.state().heap, converted);
    std::string_view text = converted->view();
    if (conversion_.modifiers.empty()) return result_.append(text);
    call_.state().charge_bytes(text.size());
    if (text.find('\0') != std::string_view::npos) {
      call_.argument_error(argument_, "string contains zeros");
    }
    allow(Conversion::left | Conversion::precise);
    add_padded("", 0,
               conversion_.has(Conversion::precise) ? text.substr(0, conversion_.precision) : text);
  }

  // `%q`: source text that reads back as the same value.
  void add_literal() {
    if (!conversion_.modifiers.empty()) call_.fail("specifier '%q' cannot have modifiers");
    const Value value = call_[argument_];
    switch (value.tag) {
      case Tag::nil: return result_.append("nil");
      case Tag::boolean_false: return result_.append("false");
      case Tag::boolean_true: return result_.append("true");
      case Tag::string: return add_quoted(value.as_string()->view());
      case Tag::integer:
        // In decimal, the smallest integer would read back as a float.
        if (value.as_integer() == std::numeric_limits<Integer>::min()) {
          return result_.append("0x8000000000000000");
        }
        return result_.append_value(value);
      case Tag::floating:
        if (std::isnan(value.as_float())) return result_.append("(0/0)");
        if (std::isinf(value.as_float())) {
          return result_.append(value.as_float() > 0 ? "1e9999" : "-1e9999");
        }
        return add_printed("%a", value.as_float());
      default: call_.argument_error(argument_, "value has no literal form");
    }
  }

  void add_quoted(std::string_view text) {
    call_.state().charge(static_cast<Integer>(text.size() / 4));
    result_.append('"');
    for (std::size_t index = 0; index < text.size(); ++index) {
      const auto byte = static_cast<unsigned char>(text[index]);
      const bool is_control = (byte < ' ' && byte != '\n') || byte == 127;
      if (is_control || byte == '"' || byte == '\\' || byte == '\n') result_.append('\\');
      if (!is_control) {
        result_.append(text[index]);
        continue;
      }
      // A digit that follows must not become part of the escape.
      const bool all_three = index + 1 < text.size() && is_digit(text[index + 1]);
      if (all_three || byte >= 100) result_.append(static_cast<char>('0' + byte / 100));
      if (all_three || byte >= 10) result_.append(static_cast<char>('0' + byte / 10 % 10));
      result_.append(static_cast<char>('0' + byte % 10));
    }
    result_.append('"');
  }

  const NativeCall& call_;
  int argument_ = 1;
  Conversion conversion_;
  StringBuilder result_;
};

}  // namespace

Outcome string_format(NativeCall call) {
  return call.result(Formatter(call).run(call.check_string(1)->view()));
}

}  // namespace ember

// Lua's arithmetic on integers and floats, written once for the constant folder, both backends and
// the JIT's helpers.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <variant>

namespace ember {

using Integer = std::int64_t;
using Unsigned = std::uint64_t;
using Number = std::variant<Integer, double>;

// X(name, metamethod without its underscores, symbol)
#define EMBER_BINARY_ARITHMETIC(X) \
  X(add, add, "+")                 \
  X(subtract, sub, "-")            \
  X(multiply, mul, "*")            \
  X(modulo, mod, "%")              \
  X(power, pow, "^")               \
  X(divide, div, "/")              \
  X(floor_divide, idiv, "//")      \
  X(bit_and, band, "&")            \
  X(bit_or, bor, "|")              \
  X(bit_xor, bxor, "~")            \
  X(shift_left, shl, "<<")         \
  X(shift_right, shr, ">>")
#define EMBER_UNARY_ARITHMETIC(X) \
  X(negate, unm, "-")             \
  X(bit_not, bnot, "~")

enum class Arithmetic : std::uint8_t {
#define X(name, metamethod, symbol) name,
  EMBER_BINARY_ARITHMETIC(X) EMBER_UNARY_ARITHMETIC(X)
#undef X
};

constexpr bool is_bitwise(Arithmetic operation) {
  return (operation >= Arithmetic::bit_and && operation <= Arithmetic::shift_right) ||
         operation == Arithmetic::bit_not;
}

constexpr bool always_gives_float(Arithmetic operation) {
  return operation == Arithmetic::divide || operation == Arithmetic::power;
}

constexpr bool rejects_integer_zero(Arithmetic operation) {
  return operation == Arithmetic::modulo || operation == Arithmetic::floor_divide;
}

constexpr Integer shift_left(Integer value, Integer distance) {
  if (distance <= -64 || distance >= 64) return 0;
  const auto bits = static_cast<Unsigned>(value);
  return static_cast<Integer>(distance >= 0 ? bits << distance : bits >> -distance);
}

// Wraps around on overflow. Unary operations ignore `right`. The caller rules out a zero divisor
// and the operations that always give floats.
constexpr Integer integer_arithmetic(Arithmetic operation, Integer left, Integer right) {
  const auto x = static_cast<Unsigned>(left);
  const auto y = static_cast<Unsigned>(right);
  switch (operation) {
    case Arithmetic::add: return static_cast<Integer>(x + y);
    case Arithmetic::subtract: return static_cast<Integer>(x - y);
    case Arithmetic::multiply: return static_cast<Integer>(x * y);
    case Arithmetic::modulo: {
      if (right == -1) return 0;  // The hardware traps on the smallest integer.
      const Integer remainder = left % right;
      return remainder != 0 && (remainder ^ right) < 0 ? remainder + right : remainder;
    }
    case Arithmetic::floor_divide:
      if (right == -1) return static_cast<Integer>(0 - x);
      return left / right - ((left ^ right) < 0 && left % right != 0 ? 1 : 0);
    case Arithmetic::bit_and: return left & right;
    case Arithmetic::bit_or: return left | right;
    case Arithmetic::bit_xor: return left ^ right;
    case Arithmetic::shift_left: return shift_left(left, right);
    case Arithmetic::shift_right: return shift_left(left, static_cast<Integer>(0 - y));
    case Arithmetic::negate: return static_cast<Integer>(0 - x);
    case Arithmetic::bit_not: return ~left;
    default: return 0;
  }
}

// The last value that `for i = start, limit, step` takes, given that it takes any.
constexpr Integer last_loop_value(Integer start, Integer limit, Integer step) {
  const auto first = static_cast<Unsigned>(start);
  const auto bound = static_cast<Unsigned>(limit);
  const auto stride = static_cast<Unsigned>(step);
  if (step == 1 || step == -1) return limit;
  return static_cast<Integer>(step > 0 ? bound - (bound - first) % stride
                                       : bound + (first - bound) % (0 - stride));
}

// The first rounds the quotient towards zero, as `math.fmod` does; the second, down, as `%` does.
double float_remainder(double left, double right);
double float_modulo(double left, double right);

// Code that was written before Lua had shifts computes powers of two all the time.
inline double float_power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (base == 2 && std::abs(exponent) < 1023 && exponent == static_cast<int>(exponent))
    return std::bit_cast<double>(static_cast<Unsigned>(1023 + static_cast<int>(exponent)) << 52);
  return std::pow(base, exponent);
}

// Not for bitwise operations, which convert their operands to integers first.
inline double float_arithmetic(Arithmetic operation, double left, double right) {
  switch (operation) {
    case Arithmetic::add: return left + right;
    case Arithmetic::subtract: return left - right;
    case Arithmetic::multiply: return left * right;
    case Arithmetic::modulo: return float_modulo(left, right);
    case Arithmetic::power: return float_power(left, right);
    case Arithmetic::divide: return left / right;
    case Arithmetic::floor_divide: return std::floor(left / right);
    case Arithmetic::negate: return -left;
    default: return 0;
  }
}

constexpr bool in_integer_range(double value) { return value >= -0x1p63 && value < 0x1p63; }
constexpr bool is_exact_as_float(Integer value) {
  return static_cast<Unsigned>(value) + (1ULL << 53) <= 1ULL << 54;
}

// The integer with exactly this value, if there is one.
constexpr std::optional<Integer> exact_integer(double value) {
  if (!in_integer_range(value)) return std::nullopt;
  const auto integer = static_cast<Integer>(value);
  if (static_cast<double>(integer) != value) return std::nullopt;
  return integer;
}

// Mixed comparisons are exact: converting the integer to a float could round it.
inline bool number_less(Integer left, double right) {
  return in_integer_range(right) ? left < static_cast<Integer>(std::ceil(right)) : right > 0;
}
inline bool number_less(double left, Integer right) {
  return in_integer_range(left) ? static_cast<Integer>(std::floor(left)) < right : left < 0;
}
inline bool number_less_equal(Integer left, double right) {
  return !std::isnan(right) && !number_less(right, left);
}
inline bool number_less_equal(double left, Integer right) {
  return !std::isnan(left) && !number_less(right, left);
}

constexpr double as_float(Number number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

constexpr std::optional<Integer> as_integer(Number number) {
  if (const auto* integer = std::get_if<Integer>(&number)) return *integer;
  return exact_integer(std::get<double>(number));
}

// Nothing where Lua raises an error: an integer division by zero, or a bitwise operation on a float
// that is not an integer. Unary operations take their operand twice.
inline std::optional<Number> number_arithmetic(Arithmetic operation, Number left, Number right) {
  const bool both_integers =
      std::holds_alternative<Integer>(left) && std::holds_alternative<Integer>(right);
  if (!is_bitwise(operation) && (!both_integers || always_gives_float(operation))) {
    return float_arithmetic(operation, as_float(left), as_float(right));
  }
  const auto x = as_integer(left);
  const auto y = as_integer(right);
  if (!x || !y || (rejects_integer_zero(operation) && *y == 0)) return std::nullopt;
  return integer_arithmetic(operation, *x, *y);
}

}  // namespace ember

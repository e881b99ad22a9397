#include "support/arithmetic.h"

namespace ember {
namespace {

double as_float(Number number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

std::optional<Integer> as_integer(Number number) {
  if (const auto* integer = std::get_if<Integer>(&number)) return *integer;
  return exact_integer(std::get<double>(number));
}

}  // namespace

double float_modulo(double left, double right) {
  // Whole numbers are the usual operands, and the hardware divides those far faster than fmod.
  if (left > 0 && right >= 1) {
    const auto dividend = exact_integer(left);
    const auto divisor = exact_integer(right);
    if (dividend && divisor) return static_cast<double>(*dividend % *divisor);
  }
  const double remainder = std::fmod(left, right);
  return (remainder > 0 && right < 0) || (remainder < 0 && right > 0) ? remainder + right
                                                                      : remainder;
}

std::optional<Number> number_arithmetic(Arithmetic operation, Number left, Number right) {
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

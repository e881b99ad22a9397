// Remainders of floats, in a time that does not grow with the operands.
#include "support/arithmetic.h"

#include <algorithm>
#include <bit>

namespace ember {
namespace {

using Wide = unsigned __int128;

// A finite float's magnitude, as `digits` times two to the power of `exponent`.
struct Scaled {
  explicit Scaled(double number) {
    const auto bits = std::bit_cast<std::uint64_t>(std::fabs(number));
    const int biased = static_cast<int>(bits >> 52);
    digits = biased == 0 ? bits : (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    exponent = std::max(biased, 1) - 1075;
  }
  std::uint64_t digits;
  int exponent;
};

// Some 64-bit number that is congruent to two to the power of `exponent`.
std::uint64_t power_of_two(int exponent, std::uint64_t modulus) {
  if (exponent < 64) return 1ULL << exponent;
  const std::uint64_t root = power_of_two(exponent / 2, modulus);
  return static_cast<std::uint64_t>((Wide{root} * root << (exponent % 2)) % modulus);
}

}  // namespace

// `fmod` takes a step for each bit by which the dividend is larger, which can be two thousand. That
// is too long for one instruction of a budget.
double float_remainder(double left, double right) {
  if (!std::isfinite(left) || right == 0 || !(std::fabs(left) > std::fabs(right))) {
    return std::fmod(left, right);
  }
  const Scaled dividend(left);
  const Scaled divisor(right);
  const Wide scale = power_of_two(dividend.exponent - divisor.exponent, divisor.digits);
  const auto digits = static_cast<std::uint64_t>(dividend.digits * scale % divisor.digits);
  return std::copysign(std::ldexp(static_cast<double>(digits), divisor.exponent), left);
}

double float_modulo(double left, double right) {
  // Whole numbers are the usual operands, and the hardware divides those far faster than fmod.
  if (left > 0 && right >= 1) {
    const auto dividend = exact_integer(left);
    const auto divisor = exact_integer(right);
    if (dividend && divisor) return static_cast<double>(*dividend % *divisor);
  }
  const double remainder = float_remainder(left, right);
  return (remainder > 0 && right < 0) || (remainder < 0 && right > 0) ? remainder + right
                                                                      : remainder;
}

}  // namespace ember

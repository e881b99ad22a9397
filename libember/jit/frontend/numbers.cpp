// Conversions between integers and floats, and division by a constant.
#include "jit/frontend/numbers.h"

#include <bit>

namespace ember::jit {
namespace {

Ref pure_call(Builder& ir, std::int64_t function, Ref first, Ref second) {
  return ir.append({.operation = Operation::call_pure,
                    .type = Type::floating,
                    .inputs = {first, second},
                    .immediate = function});
}

}  // namespace

Ref as_float(Walk& walk, Tagged value, Kinds kinds, Speculation speculation) {
  Builder& ir = walk.ir;
  kinds = kinds_of(walk, value, kinds);
  if ((kinds & seen::integer) == 0) return walk.guards.expect(value, Tag::floating, speculation);
  if ((kinds & seen::floating) == 0)
    return ir.unary(Operation::to_float, walk.guards.expect(value, Tag::integer, speculation));
  static_assert(tag_node(Tag::floating) == tag_node(Tag::integer) + 1);
  walk.guards.require(
      {Condition::below, ir.add(value.tag, -static_cast<int>(Tag::integer)), ir.word(2)},
      speculation);
  return ir.select(is(value, Tag::integer), ir.unary(Operation::to_float, word_of(walk, value)),
                   word_of(walk, value));
}

Ref as_exact_float(Walk& walk, Tagged value, Kinds kinds, Speculation speculation) {
  constexpr Integer largest_exact = Integer{1} << 53;
  Builder& ir = walk.ir;
  const Ref result = as_float(walk, value, kinds, speculation);
  if ((kinds_of(walk, value, kinds) & seen::integer) == 0) return result;
  const Ref integer = ir.select(is(value, Tag::integer), word_of(walk, value), zero);
  walk.guards.require(
      {Condition::below, ir.add(integer, largest_exact), ir.word(2 * largest_exact)}, speculation);
  return result;
}

Ref as_integer(Walk& walk, Tagged value, Kinds kinds) {
  Builder& ir = walk.ir;
  if ((kinds_of(walk, value, kinds) & seen::floating) == 0)
    return walk.guards.expect(value, Tag::integer);
  const Ref number = as_float(walk, value, kinds);
  const Ref whole = ir.unary(Operation::truncate, number);
  walk.guards.require({Condition::equal, ir.unary(Operation::to_float, whole), number});
  return ir.select(is(value, Tag::integer), word_of(walk, value), whole);
}

// Flipping a negative dividend's bits, and then the quotient's, rounds down.
Ref floor_quotient(Builder& ir, Ref dividend, Ref divisor) {
  const auto known = ir.constant_of(divisor);
  const auto constant = static_cast<Unsigned>(known.value_or(0));
  if (known > 0 && std::has_single_bit(constant))
    return ir.binary(Operation::shift_signed, dividend, ir.word(std::countr_zero(constant)));
  const Ref sign = ir.binary(Operation::shift_signed, dividend, ir.word(63));
  const Ref magnitude = ir.binary(Operation::bit_xor, dividend, sign);
  if (known <= 0)
    return ir.binary(Operation::bit_xor, ir.binary(Operation::divide, magnitude, divisor), sign);

  // Multiplying by the rounded-up reciprocal is exact for every dividend of 63 bits.
  const int bits = std::bit_width(constant);
  const auto reciprocal =
      static_cast<Integer>((static_cast<unsigned __int128>(1) << (63 + bits)) / constant + 1);
  const Ref high = ir.binary(Operation::multiply_high, magnitude, ir.word(reciprocal));
  return ir.binary(Operation::bit_xor, ir.binary(Operation::shift_right, high, ir.word(bits - 1)),
                   sign);
}

Ref call_pure(Builder& ir, double (*function)(double), Ref argument) {
  return pure_call(ir, reinterpret_cast<std::int64_t>(function), argument, no_input);
}

Ref call_pure(Builder& ir, double (*function)(double, double), Ref first, Ref second) {
  return pure_call(ir, reinterpret_cast<std::int64_t>(function), first, second);
}

}  // namespace ember::jit

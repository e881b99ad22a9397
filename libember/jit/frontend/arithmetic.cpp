// The arithmetic and bitwise operators.
#include <bit>
#include <cmath>

#include "jit/frontend/instructions.h"
#include "jit/frontend/metamethods.h"
#include "jit/frontend/numbers.h"
#include "jit/frontend/type_prediction.h"

namespace ember::jit {
namespace {

// A divisor that is not positive is left to the interpreter.
Ref integer_division(Walk& walk, Arithmetic operation, Ref dividend, Ref divisor) {
  Builder& ir = walk.ir;
  walk.guards.require({Condition::not_at_most, divisor, zero});
  if (operation == Arithmetic::floor_divide) return floor_quotient(ir, dividend, divisor);
  const auto known = ir.constant_of(divisor);
  if (known > 0 && std::has_single_bit(static_cast<Unsigned>(*known)))
    return ir.binary(Operation::bit_and, dividend, ir.word(*known - 1));
  return ir.binary(Operation::subtract, dividend,
                   ir.binary(Operation::multiply, floor_quotient(ir, dividend, divisor), divisor));
}

Ref shift(Walk& walk, Operation operation, Ref value, Ref distance) {
  walk.guards.require({Condition::below, distance, walk.ir.word(64)});
  return walk.ir.binary(operation, value, distance);
}

Ref integer_operation(Walk& walk, Arithmetic operation, Ref left, Ref right) {
  Builder& ir = walk.ir;
  const auto first = ir.constant_of(left);
  const auto second = ir.constant_of(right);
  if (first && second && second != 0 && walk.may(Optimization::constant_folding))
    return ir.word(integer_arithmetic(operation, *first, *second));
  switch (operation) {
    case Arithmetic::add: return ir.binary(Operation::add, left, right);
    case Arithmetic::subtract: return ir.binary(Operation::subtract, left, right);
    case Arithmetic::multiply: return ir.binary(Operation::multiply, left, right);
    case Arithmetic::bit_and: return ir.binary(Operation::bit_and, left, right);
    case Arithmetic::bit_or: return ir.binary(Operation::bit_or, left, right);
    case Arithmetic::bit_xor: return ir.binary(Operation::bit_xor, left, right);
    case Arithmetic::negate: return ir.binary(Operation::subtract, zero, left);
    case Arithmetic::bit_not: return ir.binary(Operation::bit_xor, left, ir.word(-1));
    case Arithmetic::shift_left: return shift(walk, Operation::shift_left, left, right);
    case Arithmetic::shift_right: return shift(walk, Operation::shift_right, left, right);
    case Arithmetic::modulo:
    case Arithmetic::floor_divide: return integer_division(walk, operation, left, right);
    case Arithmetic::divide:
    case Arithmetic::power: break;
  }
  __builtin_unreachable();
}

std::optional<double> float_constant(const Builder& ir, Ref ref) {
  const auto bits = ir.constant_of(ref);
  return bits ? std::optional(std::bit_cast<double>(*bits)) : std::nullopt;
}

// Only a power of two has an exact reciprocal.
Ref float_quotient(Builder& ir, Ref dividend, Ref divisor) {
  const auto known = float_constant(ir, divisor);
  int exponent = 0;
  return known && std::frexp(*known, &exponent) == 0.5 && std::abs(exponent) < 1000
             ? ir.binary(Operation::multiply, dividend, ir.floating(1 / *known))
             : ir.binary(Operation::divide, dividend, divisor);
}

double power(double base, double exponent) {
  return float_arithmetic(Arithmetic::power, base, exponent);
}

void assign_float(Walk& walk, Ref result) {
  assign(walk, walk.here.instruction().a, tagged(Tag::floating, result));
}

// With a positive divisor and a quotient within 2^52, taking away that many divisors in one step
// rounds as Lua does. The result is negative only if the division rounded up to a whole number.
void lower_float_modulo(Walk& walk, Ref dividend, Ref divisor) {
  Builder& ir = walk.ir;
  const Ref none = ir.floating(0);
  const Ref quotient = ir.unary(Operation::floor, float_quotient(ir, dividend, divisor));
  const Ref remainder = ir.append({.operation = Operation::multiply_subtract,
                                   .type = Type::floating,
                                   .inputs = {quotient, divisor, dividend}});
  Paths others;
  if (!(float_constant(ir, divisor) > 0))
    walk.flow.divert({Condition::not_less, none, divisor}, others);
  walk.flow.divert({Condition::not_at_most, none, remainder}, others);
  walk.flow.divert({Condition::not_less, quotient, ir.floating(0x1p52)}, others);
  walk.flow.if_else(
      {Condition::less, none, dividend}, [&] { assign_float(walk, remainder); },
      [&] {
        walk.flow.divert({Condition::not_less, ir.floating(-0x1p52), quotient}, others);
        // A zero has the dividend's sign.
        const Ref sign = ir.binary(Operation::bit_and, dividend, ir.floating(-0.0));
        assign_float(walk, ir.select({Condition::less, none, remainder}, remainder, sign));
      });
  walk.flow.or_else(others, [&] {
    walk.flow.mark_side_path_cold();
    assign_float(walk, call_pure(ir, float_modulo, dividend, divisor));
  });
}

void lower_float_operation(Walk& walk, Arithmetic operation, Ref left, Ref right) {
  Builder& ir = walk.ir;
  const auto binary = [&](Operation node, Ref second) {
    assign_float(walk, ir.binary(node, left, second));
  };
  switch (operation) {
    case Arithmetic::add: return binary(Operation::add, right);
    case Arithmetic::subtract: return binary(Operation::subtract, right);
    case Arithmetic::multiply: return binary(Operation::multiply, right);
    case Arithmetic::negate: return binary(Operation::bit_xor, ir.floating(-0.0));
    case Arithmetic::divide: return assign_float(walk, float_quotient(ir, left, right));
    case Arithmetic::modulo: return lower_float_modulo(walk, left, right);
    case Arithmetic::floor_divide:
      return assign_float(walk, ir.unary(Operation::floor, float_quotient(ir, left, right)));
    case Arithmetic::power:
      if (float_constant(ir, right) == 2) return binary(Operation::multiply, left);
      return assign_float(walk, call_pure(ir, power, left, right));
    case Arithmetic::bit_and:
    case Arithmetic::bit_or:
    case Arithmetic::bit_xor:
    case Arithmetic::bit_not:
    case Arithmetic::shift_left:
    case Arithmetic::shift_right: break;
  }
  __builtin_unreachable();
}

}  // namespace

void lower_arithmetic(Walk& walk, Arithmetic operation) {
  const Instruction& instruction = walk.here.instruction();
  const bool is_unary = operation == Arithmetic::negate || operation == Arithmetic::bit_not;
  const Tagged left = operand(walk, instruction.b);
  const Tagged right = is_unary ? left : operand(walk, instruction.c);
  const Kinds left_kinds = first_kinds(walk, left);
  const Kinds right_kinds = is_unary ? left_kinds : second_kinds(walk, right);
  const bool only_numbers = are_only(left_kinds | right_kinds, seen::number);
  if (!only_numbers && call_known_metamethod(walk, metamethod_for(operation), {left, right}))
    return;
  if (!only_numbers || walk.here.has_failed(Speculation::feedback))
    return operate_generically(walk);

  const auto integers = [&](Ref first, Ref second) {
    assign(walk, instruction.a,
           tagged(Tag::integer, integer_operation(walk, operation, first, second)));
  };
  const auto floats = [&] {
    const Ref first = as_float(walk, left, left_kinds);
    lower_float_operation(walk, operation, first, as_float(walk, right, right_kinds));
  };
  if (is_bitwise(operation)) {
    const Ref first = as_integer(walk, left, left_kinds);
    return integers(first, as_integer(walk, right, right_kinds));
  }
  if (always_gives_float(operation)) return floats();
  // Each operand has been an integer, but perhaps never both at once.
  if ((left_kinds & right_kinds & seen::integer) != 0 &&
      (left_kinds | right_kinds) == seen::number &&
      !walk.here.has_failed(Speculation::predicted_type) &&
      kinds_at_next_use(walk, walk.here.offset(), instruction.a) == seen::floating) {
    walk.guards.require(!are_integers(walk, left, right), Speculation::predicted_type);
    return floats();
  }
  by_number_kinds(walk, {left, left_kinds}, {right, right_kinds}, integers, floats);
}

}  // namespace ember::jit

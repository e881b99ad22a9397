// Arithmetic, length and concatenation.
#include <bit>
#include <cmath>

#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {
namespace {

double power(double base, double exponent) {
  return float_arithmetic(Arithmetic::power, base, exponent);
}

}  // namespace

Ref Translator::as_real(Tagged value, unsigned kinds, Doubt doubt) {
  kinds = kinds_of(value, kinds);
  if ((kinds & seen::integer) == 0) return expect(value, Tag::floating, doubt);
  if ((kinds & seen::floating) == 0) {
    return builder_.unary(Operation::to_real, Type::real, expect(value, Tag::integer, doubt));
  }
  guard({Condition::below, builder_.add(value.tag, -static_cast<int>(Tag::integer)),
         builder_.word(2)},
        doubt);
  return builder_.select(is(value, Tag::integer),
                         builder_.unary(Operation::to_real, Type::real, word_of(value)),
                         word_of(value));
}

// For comparing, where rounding an integer could change the answer.
Ref Translator::exact_real(Tagged value, unsigned kinds, Doubt doubt) {
  const Ref real = as_real(value, kinds, doubt);
  if ((kinds_of(value, kinds) & seen::integer) == 0) return real;
  const Ref integer = builder_.select(is(value, Tag::integer), word_of(value), builder_.zero());
  guard(
      {Condition::below, builder_.add(integer, Integer{1} << 53), builder_.word(Integer{1} << 54)},
      doubt);
  return real;
}

Ref Translator::exact_integer_of(Ref real, Doubt doubt) {
  const Ref whole = builder_.unary(Operation::truncate, Type::word, real);
  guard({Condition::equal, builder_.unary(Operation::to_real, Type::real, whole), real}, doubt);
  return whole;
}

Ref Translator::as_integer(Tagged value, unsigned kinds, Doubt doubt) {
  if ((kinds_of(value, kinds) & seen::floating) == 0) return expect(value, Tag::integer, doubt);
  const Ref converted = exact_integer_of(as_real(value, kinds, doubt), doubt);
  return builder_.select(is(value, Tag::integer), word_of(value), converted);
}

// For a positive divisor. Flipping a negative dividend's bits, and then the quotient's, rounds
// down.
Ref Translator::floor_quotient(Ref dividend, Ref divisor) {
  const auto known = builder_.constant_of(divisor);
  const auto constant = static_cast<Unsigned>(known.value_or(0));
  if (known > 0 && std::has_single_bit(constant)) {
    return builder_.binary(Operation::shift_signed, dividend,
                           builder_.word(std::countr_zero(constant)));
  }
  const Ref sign = builder_.binary(Operation::shift_signed, dividend, builder_.word(63));
  const Ref magnitude = builder_.binary(Operation::bit_xor, dividend, sign);
  Ref quotient = 0;
  if (known > 0) {
    // Multiplying by the rounded-up reciprocal is exact for every dividend of 63 bits.
    const int bits = std::bit_width(constant);
    const auto reciprocal =
        static_cast<Unsigned>((static_cast<unsigned __int128>(1) << (63 + bits)) / constant + 1);
    quotient = builder_.binary(Operation::shift_right,
                               builder_.binary(Operation::multiply_high, magnitude,
                                               builder_.word(static_cast<Integer>(reciprocal))),
                               builder_.word(bits - 1));
  } else {
    quotient = builder_.binary(Operation::divide, magnitude, divisor);
  }
  return builder_.binary(Operation::bit_xor, quotient, sign);
}

Ref Translator::integer_operation(Arithmetic operation, Ref left, Ref right) {
  const Ref zero = builder_.zero();
  const auto first = builder_.constant_of(left);
  const auto known = builder_.constant_of(right);
  if (first && known && known != 0)
    return builder_.word(integer_arithmetic(operation, *first, *known));
  switch (operation) {
    case Arithmetic::add: return builder_.binary(Operation::add, left, right);
    case Arithmetic::subtract: return builder_.binary(Operation::subtract, left, right);
    case Arithmetic::multiply: return builder_.binary(Operation::multiply, left, right);
    case Arithmetic::bit_and: return builder_.binary(Operation::bit_and, left, right);
    case Arithmetic::bit_or: return builder_.binary(Operation::bit_or, left, right);
    case Arithmetic::bit_xor: return builder_.binary(Operation::bit_xor, left, right);
    case Arithmetic::negate: return builder_.binary(Operation::subtract, zero, left);
    case Arithmetic::bit_not: return builder_.binary(Operation::bit_xor, left, builder_.word(-1));
    case Arithmetic::shift_left:
    case Arithmetic::shift_right:
      guard({Condition::below, right, builder_.word(64)});
      return builder_.binary(
          operation == Arithmetic::shift_left ? Operation::shift_left : Operation::shift_right,
          left, right);
    default: break;
  }
  guard({Condition::not_at_most, right, zero});
  if (operation == Arithmetic::floor_divide) return floor_quotient(left, right);
  if (known > 0 && std::has_single_bit(static_cast<Unsigned>(*known))) {
    return builder_.binary(Operation::bit_and, left, builder_.word(*known - 1));
  }
  return builder_.binary(Operation::subtract, left,
                         builder_.binary(Operation::multiply, floor_quotient(left, right), right));
}

Ref Translator::call_pure(const void* function, Ref first, Ref second) {
  return builder_.append({.operation = Operation::call_pure,
                          .type = Type::real,
                          .inputs = {first, second},
                          .immediate = reinterpret_cast<std::int64_t>(function)});
}

// With positive operands and a quotient below 2^52, taking away that many divisors in one step is
// exact. The result is negative only if the division rounded up to a whole number.
void Translator::translate_real_modulo(Ref dividend, Ref divisor) {
  const Ref quotient = real_operation(Arithmetic::floor_divide, dividend, divisor);
  const Ref remainder = builder_.append({.operation = Operation::multiply_subtract,
                                         .type = Type::real,
                                         .inputs = {quotient, divisor, dividend}});
  Paths others;
  Paths done;
  divert({Condition::not_less, builder_.real(0), dividend}, others);
  divert({Condition::not_less, builder_.real(0), divisor}, others);
  divert({Condition::not_less, quotient, builder_.real(0x1p52)}, others);
  divert({Condition::not_at_most, builder_.real(0), remainder}, others);
  assign(instruction().a, {tag(Tag::floating), remainder});
  join(done);
  merge(std::move(others));
  assign(instruction().a,
         {tag(Tag::floating),
          call_pure(reinterpret_cast<const void*>(float_modulo), dividend, divisor)});
  join(done);
  merge(std::move(done));
}

Ref Translator::real_operation(Arithmetic operation, Ref left, Ref right) {
  const auto bits = builder_.constant_of(right);
  const double known = bits ? std::bit_cast<double>(*bits) : 0;
  int exponent = 0;
  switch (operation) {
    case Arithmetic::add: return builder_.binary(Operation::add, left, right);
    case Arithmetic::subtract: return builder_.binary(Operation::subtract, left, right);
    case Arithmetic::multiply: return builder_.binary(Operation::multiply, left, right);
    case Arithmetic::negate: return builder_.binary(Operation::bit_xor, left, builder_.real(-0.0));
    case Arithmetic::power:
      return known == 2 ? builder_.binary(Operation::multiply, left, left)
                        : call_pure(reinterpret_cast<const void*>(power), left, right);
    case Arithmetic::floor_divide:
      return builder_.unary(Operation::round, Type::real,
                            real_operation(Arithmetic::divide, left, right), 1);
    default:
      // Only a power of two has an exact reciprocal.
      return std::frexp(known, &exponent) == 0.5 && std::abs(exponent) < 1000
                 ? builder_.binary(Operation::multiply, left, builder_.real(1 / known))
                 : builder_.binary(Operation::divide, left, right);
  }
}

void Translator::translate_arithmetic(Arithmetic operation) {
  const int a = instruction().a;
  const bool is_unary = operation == Arithmetic::negate || operation == Arithmetic::bit_not;
  const Tagged left = operand(instruction().b);
  const Tagged right = is_unary ? left : operand(instruction().c);
  const unsigned left_kinds = kinds_of(left, linked().first_kinds());
  const unsigned right_kinds = is_unary ? left_kinds : kinds_of(right, linked().second_kinds());
  const bool only_numbers = ((left_kinds | right_kinds) & ~seen::number) == 0;
  if (!only_numbers && inline_metamethod(metamethod_for(operation), {left, right})) return;
  if (!only_numbers || doubts(Doubt::feedback)) return operate();

  const auto integers = [&](Ref first, Ref second) {
    assign(a, {tag(Tag::integer), integer_operation(operation, first, second)});
  };
  const auto reals = [&] {
    // Where both may be either, the case of two integers has already gone its own way.
    const Ref first = as_real(left, left_kinds);
    const Ref second = as_real(right, right_kinds);
    if (operation == Arithmetic::modulo) return translate_real_modulo(first, second);
    assign(a, {tag(Tag::floating), real_operation(operation, first, second)});
  };
  if (is_bitwise(operation)) {
    const Ref first = as_integer(left, left_kinds);
    return integers(first, as_integer(right, right_kinds));
  }
  if (always_gives_float(operation)) return reals();
  by_number_kinds(left, left_kinds, right, right_kinds, integers, reals);
}

void Translator::translate_length() {
  const int a = instruction().a;
  const Tagged value = operand(instruction().b);
  const unsigned kinds = kinds_of(value, linked().first_kinds());
  if (linked().has_seen(seen::metamethod) && inline_metamethod(Metamethod::length, {value, value}))
    return;
  if (doubts(Doubt::feedback) || linked().has_seen(seen::metamethod) ||
      (kinds & ~(seen::string | seen::table)) != 0) {
    return operate();
  }
  const auto of_string = [&] {
    const Ref string = expect(value, Tag::string);
    const auto* fixed = known_object<String>(string, ObjectKind::string);
    assign(a,
           {tag(Tag::integer),
            fixed != nullptr ? builder_.word(static_cast<Integer>(fixed->length))
                             : load_member(Memory::unchanging, string, offsetof(String, length))});
  };
  const auto of_table = [&] {
    const Ref table = expect(value, Tag::table);
    guard(lacks(metatable_of(table), Metamethod::length));
    assign(a, {tag(Tag::integer), length_of(table)});
  };
  if (kinds == seen::string) return of_string();
  kinds == seen::table ? of_table() : if_else(is(value, Tag::string), of_string, of_table);
}

void Translator::translate_concatenate() {
  if (doubts(Doubt::feedback) || linked().has_seen(seen::metamethod)) return leave_to_interpreter();
  const int first = active_->base + instruction().a;
  for (int index = 0; index < instruction().b; ++index) flush(first + index);
  const Ref joined =
      call_helper(helpers::concatenate, {slot_pointer(first), builder_.word(instruction().b)});
  assign(instruction().a, {tag(Tag::string), joined});
}

}  // namespace ember::jit

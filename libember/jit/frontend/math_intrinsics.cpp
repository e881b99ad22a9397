// The mathematical functions.
#include <bit>
#include <cmath>
#include <limits>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/numbers.h"

namespace ember::jit {
namespace {

// A call's feedback has the kinds of its first two arguments, together.
Kinds number_kinds(const IntrinsicCall& call, Tagged value) {
  const Kinds seen_kinds = call.walk.here.feedback().second_kinds() & seen::number;
  return kinds_of(call.walk, value, seen_kinds != 0 ? seen_kinds : seen::number);
}

Ref float_argument(const IntrinsicCall& call, int number = 1) {
  const Tagged value = call.argument(number);
  return as_float(call.walk, value, number_kinds(call, value), call.plain);
}

int give_function_of_two(const IntrinsicCall& call, double (*function)(double, double)) {
  const Ref first = float_argument(call);
  const Ref second = float_argument(call, 2);
  return call.give(tagged(Tag::floating, call_pure(call.walk.ir, function, first, second)));
}

// Each case takes the first argument's payload, and gives the result.
template <typename OfInteger, typename OfFloat>
ResultCount by_kind_of_argument(const IntrinsicCall& call, OfInteger of_integer, OfFloat of_float) {
  if (call.count == 0) return declined;
  const NumberOperand number{call.argument(1), number_kinds(call, call.argument(1))};
  by_number_kinds(
      call.walk, number, number, [&](Ref value, Ref /*same*/) { call.give(of_integer(value)); },
      [&] {
        call.give(of_float(call.walk.guards.expect(number.value, Tag::floating, call.plain)));
      },
      call.plain);
  return 1;
}

// `math.floor(a / b)` of integers is `a // b`, as long as they are too small for the division to
// round to a whole number. Nothing if the value is no such division, by a constant.
OptionalRef floor_of_division(Walk& walk, Ref quotient) {
  constexpr Integer bound = Integer{1} << 52;
  const Graph& graph = walk.ir.graph;
  const Node node = graph[quotient];
  const bool divides = node.operation == Operation::divide;
  if ((!divides && node.operation != Operation::multiply) ||
      walk.here.has_failed(Speculation::usual_range) ||
      graph[node.inputs[0]].operation != Operation::to_float ||
      !graph.is_constant(node.inputs[1])) {
    return {};
  }
  // A division by a power of two has already become a multiplication.
  const auto factor = std::bit_cast<double>(graph[node.inputs[1]].immediate);
  int exponent = 0;
  if (!divides && std::frexp(factor, &exponent) != 0.5) return {};
  const auto divisor = exact_integer(divides ? factor : 1 / factor);
  if (!divisor || *divisor <= 0 || *divisor >= bound) return {};
  const Ref dividend = graph[node.inputs[0]].inputs[0];
  walk.guards.require({Condition::below, walk.ir.add(dividend, bound), walk.ir.word(2 * bound)},
                      Speculation::usual_range);
  return floor_quotient(walk.ir, dividend, walk.ir.word(*divisor));
}

// The second wins only if it is strictly beyond the first, and keeps its own type.
Tagged extreme_of(const IntrinsicCall& call, bool greatest, Tagged first, Tagged second) {
  Walk& walk = call.walk;
  const bool are_integers =
      (number_kinds(call, first) | number_kinds(call, second)) == seen::integer;
  const auto comparable = [&](Tagged value) {
    return are_integers ? walk.guards.expect(value, Tag::integer, call.plain)
                        : as_exact_float(walk, value, number_kinds(call, value), call.plain);
  };
  const Ref left = comparable(first);
  const Ref right = comparable(second);
  const Test second_wins{Condition::less, greatest ? left : right, greatest ? right : left};
  const Ref tag = walk.ir.select(second_wins, second.tag, first.tag);
  return {tag, tag == tag_node(Tag::floating) && !are_integers
                   ? walk.ir.binary(greatest ? Operation::maximum : Operation::minimum, right, left)
                   : walk.ir.select(second_wins, word_of(walk, second), word_of(walk, first))};
}

}  // namespace

ResultCount lower_abs(const IntrinsicCall& call) {
  Builder& ir = call.walk.ir;
  return by_kind_of_argument(
      call,
      [&](Ref value) {
        const Ref negated = ir.binary(Operation::subtract, zero, value);
        return tagged(Tag::integer, ir.select({Condition::less, value, zero}, negated, value));
      },
      [&](Ref value) {
        const Ref all_but_sign =
            ir.as_type(Type::floating, ir.word(std::numeric_limits<Integer>::max()));
        return tagged(Tag::floating, ir.binary(Operation::bit_and, value, all_but_sign));
      });
}

ResultCount lower_rounding(const IntrinsicCall& call, Operation rounding) {
  Builder& ir = call.walk.ir;
  const auto of_float = [&](Ref value) {
    OptionalRef whole =
        rounding == Operation::floor ? floor_of_division(call.walk, value) : OptionalRef();
    if (!whole) {
      whole = ir.unary(Operation::truncate, ir.unary(rounding, value));
      call.require({Condition::not_equal, *whole, ir.word(std::numeric_limits<Integer>::min())});
    }
    return tagged(Tag::integer, *whole);
  };
  return by_kind_of_argument(call, [](Ref value) { return tagged(Tag::integer, value); }, of_float);
}

ResultCount lower_extreme(const IntrinsicCall& call, bool greatest) {
  if (call.count < 2 || is_charged_for(call.count)) return declined;
  Tagged best = call.argument(1);
  for (int number = 2; number <= call.count; ++number)
    best = extreme_of(call, greatest, best, call.argument(number));
  return call.give(best);
}

ResultCount lower_sqrt(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  return call.give(
      tagged(Tag::floating, call.walk.ir.unary(Operation::square_root, float_argument(call))));
}

ResultCount lower_float_function(const IntrinsicCall& call, double (*function)(double)) {
  if (call.count != 1) return declined;
  return call.give(tagged(Tag::floating, call_pure(call.walk.ir, function, float_argument(call))));
}

ResultCount lower_atan(const IntrinsicCall& call) {
  if (call.count == 2) return give_function_of_two(call, std::atan2);
  return lower_float_function(call, [](double tangent) { return std::atan2(tangent, 1); });
}

// Of integers, it covers only those for which it agrees with `%`.
ResultCount lower_fmod(const IntrinsicCall& call) {
  if (call.count != 2) return declined;
  Builder& ir = call.walk.ir;
  const auto operand = [&](int number) {
    return NumberOperand{call.argument(number), number_kinds(call, call.argument(number))};
  };
  const auto of_integers = [&](Ref dividend, Ref divisor) {
    call.require({Condition::at_most, zero, dividend});
    call.require({Condition::less, zero, divisor});
    const Ref multiple =
        ir.binary(Operation::multiply, floor_quotient(ir, dividend, divisor), divisor);
    call.give(tagged(Tag::integer, ir.binary(Operation::subtract, dividend, multiple)));
  };
  const NumberOperand left = operand(1);
  by_number_kinds(
      call.walk, left, operand(2), of_integers,
      [&] { give_function_of_two(call, float_remainder); }, call.plain);
  return 1;
}

ResultCount lower_pow(const IntrinsicCall& call) {
  return call.count == 2 ? give_function_of_two(call, std::pow) : declined;
}

ResultCount lower_math_type(const IntrinsicCall& call) {
  const auto name = [&](int index) {
    return [&call, index](Ref /*value*/) {
      return call.walk.constants.value(call.native.values()[index]);
    };
  };
  return by_kind_of_argument(call, name(0), name(1));
}

ResultCount lower_random(const IntrinsicCall& call) {
  Walk& walk = call.walk;
  auto* generator = static_cast<RandomGenerator*>(call.native.values()[0].as_userdata());
  if (call.count > 2 || !generator->is_seeded()) return declined;
  const Ref source = walk.ir.word(generator);
  if (call.count == 0) {
    const Ref bits = call_helper(walk, helpers::random_float, {source});
    return call.give(tagged(Tag::floating, walk.ir.as_type(Type::floating, bits)));
  }
  const Ref low = call.count == 2 ? call.expect(1, Tag::integer) : walk.ir.word(1);
  const Ref high = call.expect(call.count, Tag::integer);
  call.require({Condition::at_most, low, high});
  return call.give(
      tagged(Tag::integer, call_helper(walk, helpers::random_integer, {source, low, high})));
}

}  // namespace ember::jit

// Numbers: getting a value as one kind or the other, and what several operators share.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

void expect_number(Walk& walk, Tagged value, Speculation speculation);
// Each guards that the value is of the given kinds, and converts it.
Ref as_float(Walk& walk, Tagged value, Kinds kinds,
             Speculation speculation = Speculation::feedback);
// For comparing, where rounding an integer could change the answer.
Ref as_exact_float(Walk& walk, Tagged value, Kinds kinds,
                   Speculation speculation = Speculation::feedback);
Ref as_integer(Walk& walk, Tagged value, Kinds kinds);

Test are_integers(Walk& walk, Tagged first, Tagged second);

// The divisor must be positive.
Ref floor_quotient(Builder& ir, Ref dividend, Ref divisor);
Ref call_pure(Builder& ir, double (*function)(double), Ref argument);
Ref call_pure(Builder& ir, double (*function)(double, double), Ref first, Ref second);

struct NumberOperand {
  Tagged value;
  Kinds kinds;
};

// Calls `integers` with both payloads for the case of two integers, and `floats` for the rest. A
// case that the kinds rule out is left to a guard.
template <typename Integers, typename Floats>
void by_number_kinds(Walk& walk, NumberOperand left, NumberOperand right, Integers integers,
                     Floats floats, Speculation speculation = Speculation::feedback) {
  if ((left.kinds & right.kinds & seen::integer) == 0) return floats();
  if (((left.kinds | right.kinds) & seen::floating) == 0) {
    const Ref first = walk.guards.expect(left.value, Tag::integer, speculation);
    return integers(first, walk.guards.expect(right.value, Tag::integer, speculation));
  }
  Paths others;
  walk.flow.divert(!is(left.value, Tag::integer), others);
  walk.flow.divert(!is(right.value, Tag::integer), others);
  if (walk.flow.is_reachable()) integers(word_of(walk, left.value), word_of(walk, right.value));
  walk.flow.or_else(others, floats);
}

}  // namespace ember::jit

// The numeric `for`. Its registers hold the counter, the limit, the step and the variable. In a
// loop over integers the limit is the last value that the counter takes, so nothing can overflow.
#include <limits>

#include "jit/frontend/instructions.h"
#include "jit/frontend/numbers.h"

namespace ember::jit {
namespace {

void begin_loop(Walk& walk, Tag tag, Ref first, Ref limit, Ref step) {
  Builder& ir = walk.ir;
  const Ref no_step = ir.as_type(payload_type(tag), zero);
  walk.guards.require({Condition::not_equal, step, no_step});
  // A float's bits have its sign, so a constant of either type decides this.
  const auto known_step = ir.constant_of(step);
  const Test rises = known_step ? Test{Condition::less, zero, ir.word(*known_step)}
                                : Test{Condition::less, no_step, step};
  go_to_if(walk, {Condition::less, ir.select(rises, limit, first), ir.select(rises, first, limit)},
           walk.here.instruction().c);
  if (tag == Tag::integer && known_step != 1 && known_step != -1)
    limit = call_helper(walk, helpers::last_loop_value, {first, limit, step});
  int target = walk.here.instruction().a;
  for (const Ref value : {first, limit, step, first}) assign(walk, target++, tagged(tag, value));
}

// Past the integers, as with `math.huge`, a rising loop runs as far as they go.
Ref integer_limit_of(Walk& walk, Ref limit) {
  Builder& ir = walk.ir;
  const Ref floor = ir.unary(Operation::floor, limit);
  const Ref last =
      ir.select({Condition::at_most, ir.floating(0x1p63), floor},
                ir.word(std::numeric_limits<Integer>::max()), ir.unary(Operation::truncate, floor));
  walk.guards.require({Condition::not_equal, last, ir.word(std::numeric_limits<Integer>::min())});
  return last;
}

}  // namespace

void lower_for_prepare(Walk& walk) {
  const int a = walk.here.instruction().a;
  const Tagged start = operand(walk, a);
  const Tagged limit = operand(walk, a + 1);
  const Tagged step = operand(walk, a + 2);
  const Kinds start_kinds = first_kinds(walk, start);
  const Kinds limit_kinds = second_kinds(walk, limit);
  const Kinds step_kinds = first_kinds(walk, step);
  if (walk.here.has_failed(Speculation::feedback) ||
      !are_only(start_kinds | limit_kinds | step_kinds, seen::number))
    return leave_to_interpreter(walk);

  const auto integers = [&](Ref first, Ref stride) {
    const auto begin = [&](Ref last) { begin_loop(walk, Tag::integer, first, last, stride); };
    if (limit_kinds == seen::integer) return begin(walk.guards.expect(limit, Tag::integer));
    walk.guards.require({Condition::less, zero, stride});
    walk.flow.if_else(
        is(limit, Tag::integer), [&] { begin(word_of(walk, limit)); },
        [&] { begin(integer_limit_of(walk, walk.guards.expect(limit, Tag::floating))); });
  };
  const auto floats = [&] {
    walk.guards.require(!are_integers(walk, start, step));
    const Ref first = as_float(walk, start, start_kinds);
    const Ref last = as_float(walk, limit, limit_kinds);
    begin_loop(walk, Tag::floating, first, last, as_float(walk, step, step_kinds));
  };
  by_number_kinds(walk, {start, start_kinds}, {step, step_kinds}, integers, floats);
}

// The interpreter trusts the step's type for all three values, and so may this.
void lower_for_loop(Walk& walk) {
  Builder& ir = walk.ir;
  const Instruction& instruction = walk.here.instruction();
  const int after = walk.here.offset() + 1;
  const Tagged counter = operand(walk, instruction.a);
  const Tagged limit = operand(walk, instruction.a + 1);
  const Tagged step = operand(walk, instruction.a + 2);
  const auto go_round = [&](Tagged next) {
    assign(walk, instruction.a, next);
    assign(walk, instruction.a + 3, next);
    go_to(walk, instruction.c);
  };
  const auto integers = [&] {
    go_to_if(walk, {Condition::equal, word_of(walk, counter), word_of(walk, limit)}, after);
    go_round(tagged(Tag::integer,
                    ir.binary(Operation::add, word_of(walk, counter), word_of(walk, step))));
  };
  const auto floats = [&] {
    if (!walk.here.feedback().has_seen(seen::floating) && !known_tag(walk, step) &&
        !walk.here.has_failed(Speculation::feedback)) {
      return walk.guards.exit();
    }
    const Ref stride = ir.as_type(Type::floating, step.payload);
    const Ref last = ir.as_type(Type::floating, limit.payload);
    const Ref next = ir.binary(Operation::add, ir.as_type(Type::floating, counter.payload), stride);
    walk.flow.if_else(
        {Condition::less, ir.floating(0), stride},
        [&] { go_to_if(walk, {Condition::not_at_most, next, last}, after); },
        [&] { go_to_if(walk, {Condition::not_at_most, last, next}, after); });
    go_round(tagged(Tag::floating, next));
  };
  walk.flow.if_else(is(step, Tag::integer), integers, floats);
}

}  // namespace ember::jit

// The jumps on `==`, `<` and `<=`.
#include <algorithm>

#include "jit/frontend/instructions.h"
#include "jit/frontend/metamethods.h"
#include "jit/frontend/numbers.h"
#include "jit/frontend/tables.h"

namespace ember::jit {
namespace {

void branch_on_answer(Walk& walk, Ref answer) {
  branch_on(walk, {Condition::equal, answer, walk.ir.word(helpers::yes)});
}

void compare_numbers(Walk& walk, Condition condition, NumberOperand left, NumberOperand right) {
  by_number_kinds(
      walk, left, right,
      [&](Ref first, Ref second) { branch_on(walk, {condition, first, second}); },
      [&] {
        const Ref first = as_exact_float(walk, left.value, left.kinds);
        branch_on(walk, {condition, first, as_exact_float(walk, right.value, right.kinds)});
      });
}

// Single characters are what scanners compare, and need no helper.
void compare_strings(Walk& walk, Ref left, Ref right, bool is_strict) {
  Builder& ir = walk.ir;
  Paths longer;
  const auto only_byte = [&](Ref string) {
    const String* fixed = walk.constants.known_string(string);
    if (fixed != nullptr && fixed->length == 1)
      return ir.word(static_cast<unsigned char>(fixed->bytes[0]));
    walk.flow.divert({Condition::not_equal, string_length(walk, string), ir.word(1)}, longer);
    return ir.load({string, sizeof(String)}, 1);
  };
  branch_on(walk,
            {is_strict ? Condition::less : Condition::at_most, only_byte(left), only_byte(right)});
  walk.flow.or_else(longer, [&] {
    branch_on_answer(
        walk, try_helper(walk, helpers::string_less, {left, right, ir.word(is_strict ? 0 : 1)}));
  });
}

void call_equal(Walk& walk, Tagged left, Tagged right) {
  branch_on_answer(walk,
                   try_helper(walk, helpers::equal,
                              {left.tag, word_of(walk, left), right.tag, word_of(walk, right)},
                              Speculation::raw_equality));
}

// For values of one type whose bits differ, and which are not floats. The paths on which that
// settles it go to `different`.
void divert_if_bits_decide(Walk& walk, Tagged left, Tagged right, Kinds kinds, Paths& different) {
  const auto is_short_constant = [&](Tagged value) {
    const String* string = walk.constants.known_string(value.payload);
    return string != nullptr && string->is_short() && known_tag(walk, value) == Tag::string;
  };
  if (is_short_constant(left) || is_short_constant(right)) return walk.flow.suspend(different);
  const Tagged typed = known_tag(walk, right) ? right : left;
  if ((kinds & seen::string) != 0) {
    Paths others;
    walk.flow.divert(!is(typed, Tag::string), others);
    walk.flow.divert({Condition::at_most, string_length(walk, word_of(walk, left)),
                      walk.ir.word(String::max_short_length)},
                     different);
    walk.flow.merge(others);
  }
  if ((kinds & seen::table) != 0) {
    Paths others;
    walk.flow.divert(!is(typed, Tag::table), others);
    for (const Tagged table : {left, right})
      walk.guards.require(lacks(walk, metatable_of(walk, word_of(walk, table)), Metamethod::equal));
    walk.flow.suspend(different);
    walk.flow.resume(others);
  }
  for (const Tag plain : {Tag::integer, Tag::closure, Tag::native}) {
    if ((kinds & seen::kind_of(plain)) != 0 || known_tag(walk, typed))
      walk.flow.divert(is(typed, plain), different);
  }
}

void compare_for_equality(Walk& walk, Tagged left, Kinds left_kinds, Tagged right,
                          Kinds right_kinds) {
  const Kinds kinds = left_kinds | right_kinds;
  // The interpreter stops noting kinds once it has met two that differ.
  const Kinds common_kinds = kinds_of(walk, left, kinds) & kinds_of(walk, right, kinds);
  const auto may_be_number = [&](Tagged value) {
    return (kinds_of(walk, value, seen::kinds) & seen::number) != 0;
  };
  if (may_be_number(left) && may_be_number(right)) {
    if ((kinds & seen::floating) != 0) return call_equal(walk, left, right);
    walk.guards.require(!is(left, Tag::floating));
    walk.guards.require(!is(right, Tag::floating));
  }
  if (left_kinds == right_kinds && (kinds == seen::string || kinds == seen::table) &&
      !walk.here.has_failed(Speculation::fast_path)) {
    for (const Tagged value : {left, right})
      walk.guards.expect(value, kinds == seen::string ? Tag::string : Tag::table,
                         Speculation::fast_path);
  }

  // From here on, values of different types differ, and those with the same bits are equal.
  Paths same;
  Paths different;
  walk.flow.divert({Condition::not_equal, left.tag, right.tag}, different);
  const Ref tag = known_tag(walk, right) ? right.tag : left.tag;
  walk.flow.divert({Condition::below, tag, tag_node(Tag::integer)}, same);
  walk.flow.divert({Condition::equal, word_of(walk, left), word_of(walk, right)}, same);
  divert_if_bits_decide(walk, left, right, common_kinds, different);
  if (walk.flow.is_reachable()) call_equal(walk, left, right);

  const Instruction& instruction = walk.here.instruction();
  const bool jumps_if_same = jumps_if_true(instruction.opcode);
  send_forward(walk, jumps_if_same ? same : different, instruction.c);
  walk.flow.merge(jumps_if_same ? different : same);
}

// `__eq` is only for two tables that are not one.
void compare_by_metamethod(Walk& walk, Tagged left, Tagged right) {
  if (first_kinds(walk, left) != seen::table || second_kinds(walk, right) != seen::table ||
      walk.here.has_failed(Speculation::same_metamethod)) {
    return operate_generically(walk);
  }
  const Ref first = walk.guards.expect(left, Tag::table, Speculation::same_metamethod);
  const Ref second = walk.guards.expect(right, Tag::table, Speculation::same_metamethod);
  const Test are_one{Condition::equal, first, second};
  walk.flow.if_else(
      are_one, [&] { branch_on(walk, is_zero(zero)); },
      [&] {
        if (!call_known_metamethod(walk, Metamethod::equal, {left, right}))
          operate_generically(walk);
      });
}

// `type(x) == "table"` is a test of x's tag, which then need not be checked again.
std::optional<Test> test_of_type(Walk& walk, Tagged name, Tagged other) {
  Builder& ir = walk.ir;
  const auto& names = walk.state.type_names;
  const String* wanted = walk.constants.known_string(other.payload);
  const Node load = ir.graph[name.payload];
  if (wanted == nullptr || known_tag(walk, other) != Tag::string ||
      load.operation != Operation::load ||
      ir.constant_of(load.inputs[0]) != reinterpret_cast<std::int64_t>(names.data()) ||
      load.inputs[1] == no_input || load.immediate != 0 ||
      wanted->view() == type_name(Tag::userdata)) {
    return std::nullopt;
  }
  // The tags of every other type are next to each other.
  const auto first = std::find(names.begin(), names.end(), wanted) - names.begin();
  const auto count = std::count(names.begin(), names.end(), wanted);
  if (count == 1) return Test{Condition::equal, load.inputs[1], ir.word(first)};
  return Test{Condition::below, ir.add(load.inputs[1], -first), ir.word(count)};
}

}  // namespace

void lower_equality(Walk& walk) {
  const Tagged left = operand(walk, walk.here.instruction().a);
  const Tagged right = operand(walk, walk.here.instruction().b);
  const auto has_only_a_tag = [&](Tagged value) {
    const auto tag = known_tag(walk, value);
    return tag && !Value(*tag, 0).has_payload();
  };
  if (has_only_a_tag(right)) return branch_on(walk, {Condition::equal, left.tag, right.tag});
  if (has_only_a_tag(left)) return branch_on(walk, {Condition::equal, right.tag, left.tag});
  if (const auto test = test_of_type(walk, left, right)) return branch_on(walk, *test);

  const Kinds left_kinds = first_kinds(walk, left);
  const Kinds right_kinds = second_kinds(walk, right);
  const bool only_numbers = are_only(left_kinds | right_kinds, seen::number);
  if (!only_numbers && walk.here.feedback().has_seen(seen::metamethod))
    return compare_by_metamethod(walk, left, right);
  if (walk.here.has_failed(Speculation::raw_equality)) return operate_generically(walk);
  if (walk.here.has_failed(Speculation::feedback)) return call_equal(walk, left, right);
  if (only_numbers)
    return compare_numbers(walk, Condition::equal, {left, left_kinds}, {right, right_kinds});
  compare_for_equality(walk, left, left_kinds, right, right_kinds);
}

void lower_ordering(Walk& walk, bool is_strict) {
  const Tagged left = operand(walk, walk.here.instruction().a);
  const Tagged right = operand(walk, walk.here.instruction().b);
  const Kinds left_kinds = first_kinds(walk, left);
  const Kinds right_kinds = second_kinds(walk, right);
  const bool only_numbers = are_only(left_kinds | right_kinds, seen::number);
  if (!only_numbers && walk.here.feedback().has_seen(seen::metamethod)) {
    // Without `__le` the runtime goes on to try `__lt`.
    if (!call_known_metamethod(walk, is_strict ? Metamethod::less : Metamethod::less_equal,
                               {left, right}))
      operate_generically(walk);
    return;
  }
  if (walk.here.has_failed(Speculation::feedback)) return operate_generically(walk);
  if (only_numbers) {
    return compare_numbers(walk, is_strict ? Condition::less : Condition::at_most,
                           {left, left_kinds}, {right, right_kinds});
  }
  if ((left_kinds | right_kinds) != seen::string) return operate_generically(walk);
  const Ref first = walk.guards.expect(left, Tag::string);
  compare_strings(walk, first, walk.guards.expect(right, Tag::string), is_strict);
}

}  // namespace ember::jit

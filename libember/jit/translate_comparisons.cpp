// Conditional jumps.
#include <algorithm>

#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {

// The jump's own test holds exactly where this one does.
void Translator::branch_on(Test test) {
  go_to_if(jumps_if_true(instruction().opcode) ? test : !test, instruction().c);
}

void Translator::compare_numbers(Condition condition, Tagged left, unsigned left_kinds,
                                 Tagged right, unsigned right_kinds) {
  by_number_kinds(
      left, left_kinds, right, right_kinds,
      [&](Ref first, Ref second) { branch_on({condition, first, second}); },
      [&] {
        const Ref first = exact_real(left, left_kinds);
        branch_on({condition, first, exact_real(right, right_kinds)});
      });
}

void Translator::compare_for_equality(Tagged left, unsigned left_kinds, Tagged right,
                                      unsigned right_kinds) {
  const unsigned kinds = left_kinds | right_kinds;
  // The interpreter stops noting kinds once it has met two that differ.
  const unsigned both = kinds_of(left, kinds) & kinds_of(right, kinds);
  const auto call_equal = [&] {
    const Ref answer = call_helper(
        helpers::equal, {left.tag, word_of(left), right.tag, word_of(right)}, Doubt::raw_equality);
    branch_on({Condition::equal, answer, builder_.word(2)});
  };
  const auto is_surely_not_number = [&](Tagged value) {
    return known_tag(value) && (kinds_of(value, 0) & seen::number) == 0;
  };
  if (doubts(Doubt::feedback)) return call_equal();
  if (!is_surely_not_number(left) && !is_surely_not_number(right)) {
    if ((kinds & seen::floating) != 0) return call_equal();
    guard(!is(left, Tag::floating));
    guard(!is(right, Tag::floating));
  }

  // From here on, values of different types differ, and those with the same bits are equal.
  Paths same;
  Paths different;
  const bool one_kind =
      left_kinds == right_kinds && (kinds == seen::string || kinds == seen::table);
  if (one_kind && !doubts(Doubt::shortcut)) {
    const Tag expected = kinds == seen::string ? Tag::string : Tag::table;
    expect(left, expected, Doubt::shortcut);
    expect(right, expected, Doubt::shortcut);
  }
  divert({Condition::not_equal, left.tag, right.tag}, different);
  divert({Condition::below, known_tag(right) ? right.tag : left.tag, tag(Tag::integer)}, same);
  divert({Condition::equal, word_of(left), word_of(right)}, same);

  const auto is_short_constant = [&](Tagged value) {
    const auto* string = known_object<String>(value.payload, ObjectKind::string);
    return string != nullptr && string->is_short() && known_tag(value) == Tag::string;
  };
  const Tagged typed = known_tag(right) ? right : left;
  if (is_short_constant(left) || is_short_constant(right)) join(different);
  if ((both & seen::string) != 0) {
    Paths others;
    divert(!is(typed, Tag::string), others);
    divert({Condition::at_most,
            load_member(Memory::unchanging, word_of(left), offsetof(String, length)),
            builder_.word(String::max_short_length)},
           different);
    join(others);
    merge(std::move(others));
  }
  if ((both & seen::table) != 0) {
    Paths others;
    divert(!is(typed, Tag::table), others);
    guard(lacks(metatable_of(word_of(left)), Metamethod::equal));
    guard(lacks(metatable_of(word_of(right)), Metamethod::equal));
    join(different);
    merge(std::move(others));
  }
  for (const Tag plain : {Tag::integer, Tag::closure, Tag::native}) {
    if ((both & seen::kind_of(plain)) != 0 || known_tag(typed)) {
      divert(is(typed, plain), different);
    }
  }
  if (!path_.dead) call_equal();

  const bool jumps_if_same = jumps_if_true(instruction().opcode);
  Paths& onward = jumps_if_same ? different : same;
  join(onward);
  send_forward(std::move(jumps_if_same ? same : different), instruction().c);
  merge(std::move(onward));
}

// `type(x) == "table"` is a test of x's tag, which then need not be checked again.
std::optional<Test> Translator::test_of_type(Tagged name, Tagged other) {
  const auto subject = type_names_.find(name.payload);
  const auto* wanted = known_object<String>(other.payload, ObjectKind::string);
  if (subject == type_names_.end() || wanted == nullptr || known_tag(other) != Tag::string ||
      wanted->view() == type_name(Tag::userdata)) {
    return std::nullopt;
  }
  // The tags of every other type are next to each other.
  const auto& names = state_.type_names;
  const auto first = std::find(names.begin(), names.end(), wanted) - names.begin();
  const auto count = std::count(names.begin(), names.end(), wanted);
  if (count == 1) return Test{Condition::equal, subject->second, builder_.word(first)};
  return Test{Condition::below, builder_.add(subject->second, -first), builder_.word(count)};
}

void Translator::translate_comparison() {
  const Opcode opcode = instruction().opcode;
  const Tagged left = operand(instruction().a);
  const Tagged right = operand(instruction().b);
  const unsigned left_kinds = kinds_of(left, linked().first_kinds());
  const unsigned right_kinds = kinds_of(right, linked().second_kinds());
  const bool is_equality = opcode == Opcode::if_equal || opcode == Opcode::if_not_equal;
  const bool is_strict = opcode == Opcode::if_less || opcode == Opcode::if_not_less;
  const auto is_bare = [&](Tagged value) {
    return known_tag(value) && known_tag(value) < Tag::integer;
  };
  if (is_equality && (is_bare(left) || is_bare(right))) {
    return branch_on({Condition::equal, is_bare(left) ? right.tag : left.tag,
                      is_bare(left) ? left.tag : right.tag});
  }
  if (const auto test = is_equality ? test_of_type(left, right) : std::nullopt)
    return branch_on(*test);
  const bool only_numbers = ((left_kinds | right_kinds) & ~seen::number) == 0;
  if (!only_numbers && linked().has_seen(seen::metamethod)) {
    if (!is_equality &&
        inline_metamethod(is_strict ? Metamethod::less : Metamethod::less_equal, {left, right})) {
      return;
    }
    return operate();
  }
  if (is_equality && doubts(Doubt::raw_equality)) return operate();
  if (doubts(Doubt::feedback))
    return is_equality ? compare_for_equality(left, seen::kinds, right, seen::kinds) : operate();
  if (only_numbers) {
    const Condition condition = is_equality ? Condition::equal
                                : is_strict ? Condition::less
                                            : Condition::at_most;
    return compare_numbers(condition, left, left_kinds, right, right_kinds);
  }
  if (is_equality) return compare_for_equality(left, left_kinds, right, right_kinds);
  if ((left_kinds | right_kinds) != seen::string) return operate();
  const Ref first = expect(left, Tag::string);
  const Ref second = expect(right, Tag::string);
  // Single characters are what scanners compare, and cost nothing to compare.
  Paths others;
  Paths done;
  std::array<Ref, 2> bytes = {first, second};
  for (Ref& each : bytes) {
    const auto* fixed = known_object<String>(each, ObjectKind::string);
    if (fixed != nullptr && fixed->length == 1) {
      each = builder_.word(static_cast<unsigned char>(fixed->bytes[0]));
      continue;
    }
    divert({Condition::not_equal, load_member(Memory::unchanging, each, offsetof(String, length)),
            builder_.word(1)},
           others);
    each = builder_.load({each, sizeof(String)}, 1);
  }
  branch_on({is_strict ? Condition::less : Condition::at_most, bytes[0], bytes[1]});
  join(done);
  merge(std::move(others));
  const Ref answer =
      call_helper(helpers::string_less, {first, second, builder_.word(is_strict ? 0 : 1)});
  branch_on({Condition::equal, answer, builder_.word(2)});
  join(done);
  merge(std::move(done));
}

}  // namespace ember::jit

// Handlers for forward jumps: tests and comparisons.
#include <algorithm>

#include "vm/numeric_choice.h"

// Two separate dispatches, so that the processor predicts a branch and never waits for the test.
#define EMBER_JUMP_IF(condition)     \
  do {                               \
    if (condition) {                 \
      ++pc->branch.outcomes.taken;   \
      EMBER_GO(branch_target(pc));   \
    }                                \
    asm volatile("");                \
    ++pc->branch.outcomes.not_taken; \
    EMBER_NEXT();                    \
  } while (false)

namespace ember {
namespace {

EMBER_QUICK_HANDLER(jump) { EMBER_GO(branch_target(pc)); }

template <bool Wanted>
EMBER_QUICK_HANDLER(test) {
  EMBER_JUMP_IF(at(base, pc->a).is_truthy() == Wanted);
}

template <Opcode Test, typename Type>
bool holds(Type left, Type right) {
  if (Test == Opcode::if_equal || Test == Opcode::if_not_equal) return left == right;
  return Test == Opcode::if_less || Test == Opcode::if_not_less ? left < right : left <= right;
}

bool is_exact(const Value& number) {
  return number.is_float() || is_exact_as_float(number.as_integer());
}

template <Opcode Test, Form Operands, Numbers Types>
EMBER_QUICK_HANDLER(compare) {
  const Value &left = numeric_operand < Operands == Form::constant_left, Types > (pc, base, pc->a);
  const Value &right = numeric_operand < Operands == Form::constant_right,
              Types > (pc, base, pc->b);
  EMBER_EXPECT_OR(compare_by_metamethod, are_expected<Types>(left, right));
  if (left.is_integer() && right.is_integer()) {
    EMBER_JUMP_IF(holds<Test>(left.as_integer(), right.as_integer()) == jumps_if_true(Test));
  }
  EMBER_EXPECT(is_exact(left) && is_exact(right));
  EMBER_JUMP_IF(holds<Test>(left.number_as_float(), right.number_as_float()) ==
                jumps_if_true(Test));
}

// The compiler turns a condition round, so most of those in a program are the negated ones.
constexpr bool is_common(Opcode test, Form operands, Numbers types) {
  const bool is_equality = test <= Opcode::if_not_equal;
  if (types == Numbers::integers) {
    return is_equality ? operands != Form::constant_left
                       : !jumps_if_true(test) || operands == Form::registers;
  }
  return types == Numbers::floats && test == Opcode::if_not_less;
}

template <Opcode Test>
struct Comparison {
  template <Form Operands, Numbers Types>
  static constexpr Variants handler =
      fusible_if<compare<Test, Operands, Types>, is_common(Test, Operands, Types)>();
};

template <Opcode Test, Form Operands>
EMBER_HANDLER(order_strings) {
  const Value left = Operands == Form::constant_left ? Value(pc->key) : at(base, pc->a);
  const Value right = Operands == Form::constant_right ? Value(pc->key) : at(base, pc->b);
  EMBER_EXPECT(left.is_string() && right.is_string());
  const std::string_view first = left.as_string()->view();
  const std::string_view second = right.as_string()->view();
  const std::size_t shared = std::min(first.size(), second.size());
  EMBER_EXPECT_OR(settled_handler, shared < State::bytes_per_instruction);
  for (std::size_t index = 0; index < shared; ++index) {
    const auto one = static_cast<unsigned char>(first[index]);
    const auto other = static_cast<unsigned char>(second[index]);
    if (one != other) EMBER_JUMP_IF(holds<Test>(one, other) == jumps_if_true(Test));
  }
  EMBER_JUMP_IF(holds<Test>(first.size(), second.size()) == jumps_if_true(Test));
}

// Against a constant that equals only itself: nil, a boolean or a short string. Operand A is the
// register, and B the constant's tag.
template <bool Wanted, bool HasPayload>
EMBER_QUICK_HANDLER(is_constant_itself) {
  const Value& value = at(base, pc->a);
  const bool same = (!HasPayload || value.payload == pc->payload) &&
                    value.tag == (HasPayload ? Tag::string : static_cast<Tag>(pc->b));
  EMBER_JUMP_IF(same == Wanted);
}

// Against a number, where the register holds other things too.
template <bool Wanted>
EMBER_HANDLER(equals_number) {
  const Value& value = at(base, pc->a);
  if (!value.is_number()) EMBER_JUMP_IF(!Wanted);
  if (value.tag != static_cast<Tag>(pc->b) || value.is_float()) EMBER_DEFER(settled_handler);
  EMBER_JUMP_IF((value.payload == pc->payload) == Wanted);
}

template <bool Wanted>
EMBER_QUICK_HANDLER(equals_anything) {
  const Value& left = at(base, pc->a);
  const Value& right = at(base, pc->b);
  if (left.tag != right.tag) {
    if (left.is_number() && right.is_number()) [[unlikely]]
      EMBER_DEFER(settled_handler);
    EMBER_JUMP_IF(!Wanted);
  }
  if (left.is_float()) EMBER_JUMP_IF((left.as_float() == right.as_float()) == Wanted);
  if (left.payload == right.payload || !left.has_payload()) EMBER_JUMP_IF(Wanted);
  const bool needs_more =
      left.is_table() ? !lacks(left.as_table()->metatable, Metamethod::equal) ||
                            !lacks(right.as_table()->metatable, Metamethod::equal)
                      : left.is_userdata() || (left.is_string() && !left.as_string()->is_short());
  EMBER_EXPECT_OR(compare_by_metamethod, !needs_more);
  EMBER_JUMP_IF(!Wanted);
}

template <bool Wanted>
void specialize_equality(const Site& site) {
  const auto [opcode, a, b, target] = site.instruction;
  if (!is_constant(a) && !is_constant(b)) return install(site, fusible<equals_anything<Wanted>>);
  const Value constant = site.operand(is_constant(a) ? a : b);
  if ((is_constant(a) && is_constant(b)) ||
      (constant.is_string() && !constant.as_string()->is_short())) {
    return install(site, settled_handler);
  }
  site.pc->a = static_cast<std::int16_t>((is_constant(a) ? b : a) * sizeof(Value));
  site.pc->b = static_cast<std::int16_t>(constant.tag);
  site.pc->payload = constant.payload;
  if (constant.is_number()) return install(site, equals_number<Wanted>);
  install(site, constant.is_string() ? fusible<is_constant_itself<Wanted, true>>
                                     : fusible<is_constant_itself<Wanted, false>>);
}

}  // namespace

template <Opcode Test>
void specialize_comparison(const Site& site) {
  const auto [opcode, a, b, target] = site.instruction;
  const auto choice = choose_numeric(site, a, b, site.pc->a, site.pc->b);
  const unsigned kinds = site.pc->first_kinds() | site.pc->second_kinds();
  if constexpr (Test == Opcode::if_equal || Test == Opcode::if_not_equal) {
    if ((kinds & ~seen::number) != 0) return specialize_equality<jumps_if_true(Test)>(site);
  } else if (kinds == seen::string && !(is_constant(a) && is_constant(b))) {
    site.pc->key = site.operand(is_constant(a) ? a : b).as_string();
    return install(site, is_constant(a)   ? order_strings<Test, Form::constant_left>
                         : is_constant(b) ? order_strings<Test, Form::constant_right>
                                          : order_strings<Test, Form::registers>);
  }
  choice ? install(site, numeric_variants<Comparison<Test>>(*choice))
         : install(site, compare_by_metamethod);
}

template void specialize_comparison<Opcode::if_equal>(const Site&);
template void specialize_comparison<Opcode::if_not_equal>(const Site&);
template void specialize_comparison<Opcode::if_less>(const Site&);
template void specialize_comparison<Opcode::if_not_less>(const Site&);
template void specialize_comparison<Opcode::if_at_most>(const Site&);
template void specialize_comparison<Opcode::if_not_at_most>(const Site&);

void specialize_jump(const Site& site) { install(site, fusible<jump>); }

void specialize_test(const Site& site, bool jumps_if) {
  install(site, jumps_if ? fusible<test<true>> : fusible<test<false>>);
}

}  // namespace ember

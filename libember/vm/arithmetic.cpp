// Handlers for arithmetic, and the other operators that give a value.
#include "vm/numeric_choice.h"
#include "vm/semantics.h"

namespace ember {
namespace {

// Only the common cases are worth the code that fusing takes.
constexpr bool is_common(Arithmetic operation, Form operands, Numbers types) {
  if (types == Numbers::mixed) return false;
  if (operation == Arithmetic::multiply) return true;
  if (operands == Form::constant_left) return false;
  return operation <= Arithmetic::subtract ||
         operation == (types == Numbers::integers ? Arithmetic::modulo : Arithmetic::divide);
}

template <Arithmetic Operation>
struct Binary {
  template <Form Operands, Numbers Types>
  static constexpr Variants handler = fusible_if<binary<Operation, Operands, Types, dispatch>,
                                                 is_common(Operation, Operands, Types)>();
};

template <Arithmetic Operation>
EMBER_HANDLER(unary) {
  const Value& operand = at(base, pc->b);
  if (operand.is_table()) EMBER_DEFER(unary_by_metamethod);
  if (operand.is_integer()) {
    at(base, pc->a) = Value::integer(integer_arithmetic(Operation, operand.as_integer(), 0));
    EMBER_NEXT();
  }
  EMBER_EXPECT(operand.is_float() && Operation == Arithmetic::negate);
  at(base, pc->a) = Value::floating(-operand.as_float());
  EMBER_NEXT();
}

EMBER_HANDLER(logical_not) {
  at(base, pc->a).tag = Value::boolean(!at(base, pc->b).is_truthy()).tag;
  EMBER_NEXT();
}

EMBER_QUICK_HANDLER(length) {
  const Value& operand = at(base, pc->b);
  if (operand.is_table()) {
    EMBER_EXPECT_OR(unary_by_metamethod, lacks(operand.as_table()->metatable, Metamethod::length));
    at(base, pc->a) = Value::integer(operand.as_table()->length);
    EMBER_NEXT();
  }
  EMBER_EXPECT(operand.is_string());
  at(base, pc->a) = Value::integer(static_cast<Integer>(operand.as_string()->length));
  EMBER_NEXT();
}

VmInstruction* concatenate(Thread& thread, VmInstruction* pc) {
  begin_slow_path(thread, pc, &at(thread.frame->base, pc->a) + pc->b);
  return run_concatenate(thread, pc);
}

EMBER_QUICK_HANDLER(concatenate_two) {
  const Value* operands = &at(base, pc->a);
  EMBER_EXPECT_OR(concatenate_by_metamethod, !operands[0].is_table() && !operands[1].is_table());
  EMBER_DEFER(slow_handler<concatenate>);
}

void note_only_operand(const Site& site) {
  site.pc->seen |= seen::kind_of(site.operand(site.instruction.b).tag);
}

template <Arithmetic Operation>
void specialize_binary(const Site& site) {
  const auto choice =
      choose_numeric(site, site.instruction.b, site.instruction.c, site.pc->b, site.pc->c);
  choice ? install(site, numeric_variants<Binary<Operation>>(*choice))
         : install(site, binary_by_metamethod);
}

}  // namespace

std::optional<NumericChoice> choose_numeric(const Site& site, std::int32_t left, std::int32_t right,
                                            std::int16_t& left_field, std::int16_t& right_field) {
  site.note_kinds(site.operand(left), site.operand(right));
  const unsigned first = site.pc->first_kinds();
  const unsigned second = site.pc->second_kinds();
  if ((first & seen::number) == 0 || (second & seen::number) == 0) return std::nullopt;
  if (is_constant(left) && is_constant(right)) return std::nullopt;

  const unsigned both = (first | second) & seen::number;
  NumericChoice choice{Form::registers, both == seen::integer    ? Numbers::integers
                                        : both == seen::floating ? Numbers::floats
                                                                 : Numbers::mixed};
  if (!is_constant(left) && !is_constant(right)) return choice;

  choice.form = is_constant(left) ? Form::constant_left : Form::constant_right;
  Value constant = site.operand(is_constant(left) ? left : right);
  // A small integer constant beside floats may as well be a float.
  if (((is_constant(left) ? second : first) & seen::number) == seen::floating &&
      (constant.is_float() || is_exact_as_float(constant.as_integer()))) {
    constant = Value::floating(constant.number_as_float());
    choice.types = Numbers::floats;
  }
  site.pc->payload = constant.payload;
  (is_constant(left) ? left_field : right_field) = static_cast<std::int16_t>(constant.tag);
  return choice;
}

void specialize_concatenate(const Site& site) {
  install(site, site.instruction.b == 2 ? fusible_with_copies<concatenate_two>
                                        : fusible_with_copies<slow_handler<concatenate>>);
}

void specialize_length(const Site& site) {
  note_only_operand(site);
  install(site, site.pc->first_kinds() == seen::table ? fusible<table_length<dispatch>>
                                                      : fusible_with_copies<length>);
}

void specialize_not(const Site& site) {
  note_only_operand(site);
  install(site, logical_not);
}

void specialize_arithmetic(const Site& site, Arithmetic operation) {
  switch (operation) {
#define X(name, metamethod, symbol) \
  case Arithmetic::name: return specialize_binary<Arithmetic::name>(site);
    EMBER_BINARY_ARITHMETIC(X)
#undef X
#define X(name, metamethod, symbol) \
  case Arithmetic::name: note_only_operand(site); return install(site, unary<Arithmetic::name>);
    EMBER_UNARY_ARITHMETIC(X)
#undef X
  }
}

}  // namespace ember

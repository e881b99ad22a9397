// Evaluation of compile-time constants.
#include "syntax/constants.h"

namespace ember {

using namespace ast;

namespace {

bool is_true(const Literal& literal) {
  return literal != Literal(false) && !std::holds_alternative<std::monostate>(literal);
}

std::optional<Number> number_of(const std::optional<Literal>& literal) {
  if (!literal) return std::nullopt;
  if (const auto* integer = std::get_if<Integer>(&*literal)) return *integer;
  if (const auto* floating = std::get_if<double>(&*literal)) return *floating;
  return std::nullopt;
}

// Lua leaves a division by zero, and a float result of zero or NaN, to run time.
std::optional<Literal> fold(Arithmetic operation, std::optional<Number> left,
                            std::optional<Number> right) {
  if (!left || !right) return std::nullopt;
  const bool divides = rejects_integer_zero(operation) || operation == Arithmetic::divide;
  if (divides && std::visit([](auto value) { return value == 0; }, *right)) return std::nullopt;
  const std::optional<Number> result = number_arithmetic(operation, *left, *right);
  if (!result) return std::nullopt;
  if (const auto* integer = std::get_if<Integer>(&*result)) return *integer;
  const double value = std::get<double>(*result);
  if (value == 0 || std::isnan(value)) return std::nullopt;
  return value;
}

std::optional<Literal> unary_value(const Unary& unary) {
  const std::optional<Literal> operand = constant_value(*unary.operand);
  if (!operand || unary.op == UnaryOperator::length) return std::nullopt;
  if (unary.op == UnaryOperator::logical_not) return !is_true(*operand);
  return fold(unary.op == UnaryOperator::negate ? Arithmetic::negate : Arithmetic::bit_not,
              number_of(operand), number_of(operand));
}

std::optional<Literal> binary_value(const Binary& chain) {
  std::optional<Literal> value = constant_value(*chain.first);
  for (const Operation& operation : chain.operations) {
    if (!value || is_comparison(operation.op)) return std::nullopt;
    value = fold(arithmetic_of(operation.op), number_of(value),
                 number_of(constant_value(*operation.operand)));
  }
  return value;
}

bool falls_through_to_last(const List<Expression>& operands, bool passing) {
  for (std::size_t index = 0; index + 1 < operands.size(); ++index) {
    const std::optional<Literal> value = constant_value(operands[index]);
    if (!value || is_true(*value) != passing) return false;
  }
  return true;
}

template <typename T, typename Value>
Expression* make_holding(Arena& arena, Value value) {
  T* node = arena.make<T>();
  node->value = value;
  return node;
}

}  // namespace

const Expression& essence_of(const Expression& expression) {
  if (const auto* paren = expression.try_as<Paren>()) return essence_of(*paren->inner);
  if (const auto* all = expression.try_as<And>();
      all && falls_through_to_last(all->operands, true)) {
    return essence_of(all->operands.back());
  }
  if (const auto* any = expression.try_as<Or>();
      any && falls_through_to_last(any->operands, false)) {
    return essence_of(any->operands.back());
  }
  return expression;  // NOLINT(bugprone-return-const-ref-from-parameter): nodes live in an arena.
}

std::optional<Literal> constant_value(const Expression& expression) {
  const Expression& node = essence_of(expression);
  switch (node.kind) {
    case Kind::nil: return std::monostate();
    case Kind::true_: return true;
    case Kind::false_: return false;
    case Kind::integer: return node.as<IntegerLiteral>().value;
    case Kind::floating: return node.as<FloatLiteral>().value;
    case Kind::string: return node.as<String>().value;
    case Kind::unary: return unary_value(node.as<Unary>());
    case Kind::binary: return binary_value(node.as<Binary>());
    case Kind::name: {
      const auto& name = node.as<Name>();
      if (name.global || name.storage != Storage::constant) return std::nullopt;
      return constant_value(*name.variable->constant);
    }
    default: return std::nullopt;
  }
}

const Expression* make_literal(Arena& arena, const Literal& literal, Span span) {
  Expression* node = nullptr;
  if (const auto* integer = std::get_if<Integer>(&literal)) {
    node = make_holding<IntegerLiteral>(arena, *integer);
  } else if (const auto* floating = std::get_if<double>(&literal)) {
    node = make_holding<FloatLiteral>(arena, *floating);
  } else if (const auto* string = std::get_if<std::string_view>(&literal)) {
    node = make_holding<String>(arena, *string);
  } else if (literal == Literal(true)) {
    node = arena.make<True>();
  } else if (literal == Literal(false)) {
    node = arena.make<False>();
  } else {
    node = arena.make<Nil>();
  }
  node->span = span;
  return node;
}

}  // namespace ember

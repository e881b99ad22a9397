// Compiles expressions for their values. Chains such as `a + b + c` and `a.b.c()` are flat lists in
// the tree, and loops here, so their length costs no stack.
#include <algorithm>
#include <cassert>
#include <cstdlib>

#include "compiler/function_compiler.h"
#include "syntax/origins.h"

namespace ember {
namespace {

Opcode opcode_of(Arithmetic operation) {
  switch (operation) {
#define X(name, metamethod, symbol) \
  case Arithmetic::name: return Opcode::name;
    EMBER_BINARY_ARITHMETIC(X)
    EMBER_UNARY_ARITHMETIC(X)
#undef X
  }
  std::abort();
}

Number number_of(const Constant& constant) {
  if (const auto* integer = std::get_if<Integer>(&constant)) return *integer;
  return std::get<double>(constant);
}

// Nothing if the operation fails, so that it fails when the program runs.
std::optional<Constant> fold(Arithmetic operation, const Constant& left, const Constant& right) {
  const auto result = number_arithmetic(operation, number_of(left), number_of(right));
  if (!result) return std::nullopt;
  return std::visit([](auto number) { return Constant(number); }, *result);
}

}  // namespace

FunctionCompiler::Operand FunctionCompiler::evaluate(const ast::Expression& expression,
                                                     int target) {
  using ast::Kind;
  switch (expression.kind) {
    case Kind::nil: return constant_of(std::monostate());
    case Kind::true_: return constant_of(true);
    case Kind::false_: return constant_of(false);
    case Kind::integer: return constant_of(expression.as<ast::IntegerLiteral>().value);
    case Kind::floating: return constant_of(expression.as<ast::FloatLiteral>().value);
    case Kind::string: return constant_of(code_.string(expression.as<ast::String>().value));
    case Kind::varargs: {
      const int result = result_register(expression.span, code_.top(), target);
      code_.emit(expression.span, Opcode::varargs, result, 1);
      return {result};
    }
    case Kind::name: {
      const auto& name = expression.as<ast::Name>();
      if (!name.global && name.storage == ast::Storage::local) return {name.index};
      if (!name.global && name.storage == ast::Storage::constant) {
        return evaluate(*name.variable->constant);
      }
      const int base = code_.top();
      return load(place_of(name), base, target);
    }
    case Kind::function: return closure(expression.as<ast::Function>());
    case Kind::table: return table(expression.as<ast::Table>());
    case Kind::paren: return evaluate(*expression.as<ast::Paren>().inner, target);
    case Kind::unary: return unary(expression.as<ast::Unary>(), target);
    case Kind::binary: {
      const auto& chain = expression.as<ast::Binary>();
      return binary(chain, chain.operations.size(), target);
    }
    case Kind::and_:
    case Kind::or_: return logical(expression, target);
    case Kind::concat: return concatenation(expression.as<ast::Concat>());
    case Kind::suffixed: {
      const auto& chain = expression.as<ast::Suffixed>();
      return suffixed(chain, chain.suffixes.size(), target);
    }
      // clang-format off
    case Kind::field: case Kind::index: case Kind::call: case Kind::method_call:
    case Kind::local: case Kind::local_function: case Kind::function_statement: case Kind::assign:
    case Kind::call_statement: case Kind::do_: case Kind::while_: case Kind::repeat:
    case Kind::if_: case Kind::numeric_for: case Kind::generic_for: case Kind::return_:
    case Kind::break_: case Kind::goto_: case Kind::label: case Kind::block:
    case Kind::variable: case Kind::item: case Kind::operation: case Kind::clause:
      break;
      // clang-format on
  }
  assert(false && "not an expression");
  std::abort();
}

int FunctionCompiler::in_register(Span span, const Operand& value) {
  if (!value.is_constant()) return value.index;
  const int temporary = code_.reserve(span);
  move(span, temporary, value);
  return temporary;
}

int FunctionCompiler::evaluate_to_register(const ast::Expression& expression) {
  return in_register(expression.span, evaluate(expression));
}

int FunctionCompiler::push(const ast::Expression& expression) {
  const int base = code_.top();
  const Operand value = evaluate(expression);
  move(expression.span, result_register(expression.span, base, no_register), value);
  return base;
}

void FunctionCompiler::push_values(const ast::Expression& expression, int count) {
  if (!expression.is<ast::Varargs>()) {
    final_call(expression.as<ast::Suffixed>(), Opcode::call, count);
  } else if (count != 0) {
    code_.emit(expression.span, Opcode::varargs, code_.top(), count);
  }
  code_.reserve(expression.span, count == all_values ? 1 : count);
}

int FunctionCompiler::push_list(const ast::List<ast::Expression>& list) {
  for (const ast::Expression& expression : list) {
    if (&expression == &list.back() && ast::has_multiple_values(expression)) {
      push_values(expression, all_values);
      return all_values;
    }
    push(expression);
  }
  return static_cast<int>(list.size());
}

void FunctionCompiler::push_adjusted(const ast::List<ast::Expression>& list, std::size_t first,
                                     std::size_t wanted, Span span) {
  const int end = code_.top() + static_cast<int>(wanted);
  for (std::size_t index = first; index < list.size(); ++index) {
    if (index + 1 == list.size() && ast::has_multiple_values(list[index])) {
      push_values(list[index], std::max(0, end - code_.top()));
    } else {
      push(list[index]);
    }
  }
  if (const int missing = end - code_.top(); missing > 0) {
    code_.emit(code_.continuing(span), Opcode::clear, code_.reserve(span, missing), missing);
  }
  code_.free_from(end);
}

FunctionCompiler::Operand FunctionCompiler::unary(const ast::Unary& unary, int target) {
  const int base = code_.top();
  const Operand operand = evaluate(*unary.operand);
  Opcode opcode = Opcode::length;
  if (unary.op == ast::UnaryOperator::logical_not) {
    if (shared_.optimizes && operand.is_constant()) return constant_of(!operand.is_true());
    opcode = Opcode::logical_not;
  } else if (unary.op != ast::UnaryOperator::length) {
    const Arithmetic operation =
        unary.op == ast::UnaryOperator::negate ? Arithmetic::negate : Arithmetic::bit_not;
    if (shared_.optimizes && operand.is_number()) {
      if (const auto folded = fold(operation, operand.constant, operand.constant)) {
        return constant_of(*folded);
      }
    }
    opcode = opcode_of(operation);
  }
  const int input = in_register(unary.operand->span, operand);
  const int result = result_register(unary.span, base, target);
  code_.emit(unary.span, opcode, result, input);
  if (opcode != Opcode::logical_not) code_.blame(0, origin_of(*unary.operand));
  return {result};
}

// The value after the first `steps` operations.
FunctionCompiler::Operand FunctionCompiler::binary(const ast::Binary& chain, std::size_t steps,
                                                   int target) {
  const int base = code_.top();
  Operand value = evaluate(*chain.first);
  for (std::size_t step = 0; step < steps; ++step) {
    const ast::Operation& operation = chain.operations[step];
    const int step_target = step + 1 == steps ? target : no_register;
    if (ast::is_comparison(operation.op)) {
      JumpList when_true;
      compare(operation, value, true, when_true);
      value = boolean(operation.span, when_true, base, step_target);
    } else {
      value = arithmetic(chain, step, value, base, step_target);
    }
  }
  return value;
}

FunctionCompiler::Operand FunctionCompiler::arithmetic(const ast::Binary& chain, std::size_t step,
                                                       Operand left, int base, int target) {
  const ast::Operation& node = chain.operations[step];
  const Arithmetic operation = ast::arithmetic_of(node.op);
  const Operand right = evaluate(*node.operand);
  if (shared_.optimizes && left.is_number() && right.is_number()) {
    if (const auto folded = fold(operation, left.constant, right.constant)) {
      return constant_of(*folded);
    }
  }
  const std::int32_t b = encode(left);
  const std::int32_t c = encode(right);
  const int result = result_register(node.span, base, target);
  code_.emit(node.span, opcode_of(operation), result, b, c);

  const auto may_be_wrong = [&](const Operand& operand) {
    return is_bitwise(operation) ? !operand.holds<Integer>() : !operand.is_number();
  };
  if (may_be_wrong(left)) code_.blame(0, origin_of_prefix(chain, step));
  if (may_be_wrong(right)) code_.blame(1, origin_of(*node.operand));
  return {result};
}

FunctionCompiler::Operand FunctionCompiler::concatenation(const ast::Concat& concat) {
  const int base = code_.top();
  for (const ast::Expression& operand : concat.operands) push(operand);
  code_.emit(concat.span, Opcode::concatenate, base, code_.top() - base);
  for (std::size_t index = 0; index < concat.operands.size(); ++index) {
    const ast::Expression& operand = concat.operands[index];
    if (!operand.is<ast::String>()) code_.blame(index, origin_of(operand));
  }
  code_.free_from(base + 1);
  return {base};
}

// The value after the first `steps` suffixes.
FunctionCompiler::Operand FunctionCompiler::suffixed(const ast::Suffixed& chain, std::size_t steps,
                                                     int target) {
  if (steps == 0) return evaluate(*chain.first, target);
  const int base = code_.top();
  std::optional<Operand> value = start_of(chain);
  for (std::size_t step = 0; step < steps; ++step) {
    if (ast::is_call(chain.suffixes[step])) {
      call(chain, step, *value, base, Opcode::call, 1);
      value = Operand{code_.reserve(chain.span)};
    } else {
      value = load(place_of(chain, step, value), base, step + 1 == steps ? target : no_register);
    }
  }
  return *value;
}

// The results arrive from register `base` up, and the caller reserves them.
void FunctionCompiler::call(const ast::Suffixed& chain, std::size_t step, Operand callee, int base,
                            Opcode opcode, int results) {
  const ast::Suffix& suffix = chain.suffixes[step];
  const Span callee_span = step == 0 ? chain.first->span : chain.suffixes[step - 1].span;
  const auto* method = suffix.try_as<ast::MethodCall>();
  int count = 0;
  if (method != nullptr) {
    const int object = in_register(callee_span, callee);
    code_.free_from(base);
    code_.reserve(suffix.span, 2);
    code_.emit({suffix.span.begin, std::max(suffix.span.begin, method->name_span.end),
                method->name_span.line},
               Opcode::method, base, object, code_.constant(code_.string(method->name)));
    code_.blame(0, origin_of_prefix(chain, step));
    count = push_list(method->arguments);
    if (count != all_values) ++count;
  } else {
    move(callee_span, result_register(suffix.span, base, no_register), callee);
    count = push_list(suffix.as<ast::Call>().arguments);
  }
  code_.emit(suffix.span, opcode, base, count, results);
  code_.blame(0, method != nullptr ? origin_of_method(*method) : origin_of_prefix(chain, step));
  code_.free_from(base);
}

void FunctionCompiler::final_call(const ast::Suffixed& chain, Opcode opcode, int results) {
  const int base = code_.top();
  const std::size_t last = chain.suffixes.size() - 1;
  call(chain, last, suffixed(chain, last, no_register), base, opcode, results);
}

}  // namespace ember

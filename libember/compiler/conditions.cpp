// Compiles comparisons, `and`, `or` and `not` into jumps. A true or false is made only where the
// program keeps one.
#include <cassert>
#include <utility>

#include "compiler/function_compiler.h"

namespace ember {
namespace {

const ast::Binary* as_comparison(const ast::Expression& expression) {
  const auto* chain = expression.try_as<ast::Binary>();
  return chain != nullptr && ast::is_comparison(chain->operations.back().op) ? chain : nullptr;
}

const ast::Expression* negated_by(const ast::Expression& expression) {
  const auto* unary = expression.try_as<ast::Unary>();
  return unary != nullptr && unary->op == ast::UnaryOperator::logical_not ? unary->operand
                                                                          : nullptr;
}

// An `and` stops at its first false operand, and an `or` at its first true one.
struct ShortCircuit {
  const ast::List<ast::Expression>& operands;
  bool stops_at;
};

std::optional<ShortCircuit> as_short_circuit(const ast::Expression& expression) {
  if (const auto* all = expression.try_as<ast::And>()) return ShortCircuit{all->operands, false};
  if (const auto* any = expression.try_as<ast::Or>()) return ShortCircuit{any->operands, true};
  return std::nullopt;
}

Opcode test_for(bool truth) { return truth ? Opcode::if_true : Opcode::if_false; }

}  // namespace

void FunctionCompiler::jump_if(const ast::Expression& written, bool when, JumpList& jumps) {
  const ast::Expression& expression = without_parentheses(written);
  const int base = code_.top();
  if (const ast::Binary* chain = as_comparison(expression)) {
    const Operand left = binary(*chain, chain->operations.size() - 1, no_register);
    compare(chain->operations.back(), left, when, jumps);
  } else if (const ast::Expression* operand = negated_by(expression)) {
    jump_if(*operand, !when, jumps);
  } else if (const auto circuit = as_short_circuit(expression)) {
    JumpList otherwise;
    for (std::size_t index = 0; index + 1 < circuit->operands.size(); ++index) {
      jump_if(circuit->operands[index], circuit->stops_at,
              circuit->stops_at == when ? jumps : otherwise);
    }
    jump_if(circuit->operands.back(), when, jumps);
    code_.land(otherwise);
  } else if (const Operand value = evaluate_to_test(expression); !value.is_constant()) {
    code_.emit_jump(jumps, code_.continuing(expression.span), test_for(when), value.index);
  } else if (value.is_true() == when) {
    code_.emit_jump(jumps, expression.span);
  }
  code_.free_from(base);
}

void FunctionCompiler::compare(const ast::Operation& comparison, const Operand& left, bool when,
                               JumpList& jumps) {
  using enum ast::BinaryOperator;
  const Operand right = evaluate(*comparison.operand);
  std::int32_t a = encode(left);
  std::int32_t b = encode(right);
  const ast::BinaryOperator op = comparison.op;
  if (op == greater || op == greater_equal) std::swap(a, b);

  // `not (a < b)` is not `b <= a` when one is NaN, so each comparison has its own opposite.
  const auto jump = [&](Opcode if_so, Opcode if_not) {
    code_.emit_jump(jumps, comparison.span, when ? if_so : if_not, a, b);
  };
  switch (op) {
    case equal: return jump(Opcode::if_equal, Opcode::if_not_equal);
    case not_equal: return jump(Opcode::if_not_equal, Opcode::if_equal);
    case less:
    case greater: return jump(Opcode::if_less, Opcode::if_not_less);
    case less_equal:
    case greater_equal: return jump(Opcode::if_at_most, Opcode::if_not_at_most);
#define X(name, metamethod, symbol) case name:
      EMBER_BINARY_ARITHMETIC(X)
#undef X
      assert(false && "not a comparison");
  }
}

// Turns the two ways out of a comparison into a value.
FunctionCompiler::Operand FunctionCompiler::boolean(Span span, JumpList& when_true, int base,
                                                    int target) {
  const int result = result_register(span, base, target);
  JumpList done;
  move(span, result, constant_of(false));
  code_.emit_jump(done, span);
  code_.land(when_true);
  move(span, result, constant_of(true));
  code_.land(done);
  return {result};
}

FunctionCompiler::Operand FunctionCompiler::logical(const ast::Expression& expression, int target) {
  const auto [operands, stops_at] = *as_short_circuit(expression);
  const int base = code_.top();
  const bool is_variable = target != no_register;
  const int result = is_variable ? target : base;
  JumpList done;
  for (std::size_t index = 0; index + 1 < operands.size(); ++index) {
    finish_if(operands[index], stops_at, result, is_variable, done);
  }
  const Operand last = evaluate(operands.back(), target);
  move(operands.back().span, result_register(expression.span, base, target), last);
  code_.land(done);
  return {result};
}

// If the expression's truth is `when`, puts its value in `result` and jumps to `done`; otherwise
// goes on. A result that is a variable keeps its old value in that case, as later operands may read
// it. Any other result is the first free register.
void FunctionCompiler::finish_if(const ast::Expression& written, bool when, int result,
                                 bool is_variable, JumpList& done) {
  const ast::Expression& expression = without_parentheses(written);
  const int base = code_.top();
  JumpList otherwise;
  const auto finish_with = [&](const Operand& value) {
    const Span span = code_.continuing(expression.span);
    move(span, result_register(span, base, is_variable ? result : no_register), value);
    code_.emit_jump(done, span);
  };

  if (const auto circuit = as_short_circuit(expression)) {
    // In `c and a or b`, only the truth of `c` matters.
    for (const ast::Expression& operand : circuit->operands) {
      if (circuit->stops_at == when || &operand == &circuit->operands.back()) {
        finish_if(operand, when, result, is_variable, done);
      } else {
        jump_if(operand, !when, otherwise);
      }
    }
  } else if (as_comparison(expression) != nullptr || negated_by(expression) != nullptr) {
    jump_if(expression, !when, otherwise);
    finish_with(constant_of(when));
  } else if (const Operand value = evaluate_to_test(expression); value.is_constant()) {
    if (value.is_true() == when) finish_with(value);
  } else if (value.index == result || !is_variable) {
    const Span span = code_.continuing(expression.span);
    move(span, result_register(span, base, is_variable ? result : no_register), value);
    code_.emit_jump(done, span, test_for(when), result);
  } else {
    code_.emit_jump(otherwise, code_.continuing(expression.span), test_for(!when), value.index);
    finish_with(value);
  }
  code_.land(otherwise);
  code_.free_from(base);
}

}  // namespace ember

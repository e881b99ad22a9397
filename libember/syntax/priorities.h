// How tightly each operator binds, from section 3.4.8 of Lua's manual. The parser builds trees by
// these, and the printer of Lua sets parentheses by them.
#pragma once

#include "syntax/ast.h"

namespace ember::ast {

inline constexpr int or_priority = 1;
inline constexpr int and_priority = 2;
inline constexpr int concat_priority = 9;
inline constexpr int unary_priority = 12;

constexpr int priority_of(BinaryOperator op) {
  using enum BinaryOperator;
  switch (op) {
#define X(name, symbol) case name:
    EMBER_COMPARISONS(X)
#undef X
    return 3;
    case bit_or: return 4;
    case bit_xor: return 5;
    case bit_and: return 6;
    case shift_left:
    case shift_right: return 7;
    case add:
    case subtract: return 10;
    case multiply:
    case divide:
    case floor_divide:
    case modulo: return 11;
    case power: break;
  }
  return 14;
}

// The right operand takes the operators that bind tighter than this. Only `^` takes its own kind.
constexpr int right_priority_of(BinaryOperator op) {
  return priority_of(op) - (op == BinaryOperator::power ? 1 : 0);
}

}  // namespace ember::ast

// Lists of `case` labels, so that every switch over opcodes can name them all and need no
// `default`. A new opcode then fails to compile until each switch says what it does with it.
#pragma once

#include "bytecode/opcode.h"
#include "support/arithmetic.h"

// clang-format off
#define EMBER_OPCODE_CASE(name, ...) case Opcode::name:
#define EMBER_BINARY_CASES EMBER_BINARY_ARITHMETIC(EMBER_OPCODE_CASE)
#define EMBER_UNARY_CASES EMBER_UNARY_ARITHMETIC(EMBER_OPCODE_CASE)
#define EMBER_COMPARISON_CASES \
  case Opcode::if_equal: case Opcode::if_not_equal: case Opcode::if_less: \
  case Opcode::if_not_less: case Opcode::if_at_most: case Opcode::if_not_at_most:
#define EMBER_ACCESS_CASES \
  case Opcode::get_global: case Opcode::get: case Opcode::method: \
  case Opcode::set_global: case Opcode::set:
// Those that no operand can make call a metamethod, other than `__call` and `__close`.
#define EMBER_PLAIN_CASES \
  case Opcode::move: case Opcode::clear: case Opcode::get_upvalue: case Opcode::set_upvalue: \
  case Opcode::new_table: case Opcode::init_field: case Opcode::init_items: \
  case Opcode::logical_not: case Opcode::jump: case Opcode::loop: case Opcode::if_true: \
  case Opcode::if_false: case Opcode::for_prepare: case Opcode::for_loop: \
  case Opcode::each_prepare: case Opcode::each_call: case Opcode::each_loop: \
  case Opcode::closure: case Opcode::varargs: case Opcode::call: case Opcode::tail_call: \
  case Opcode::mark_close: case Opcode::init_data:
// clang-format on

// Case labels for families of opcodes. A switch over opcodes has no `default`, so that the compiler
// points out each place that a new opcode needs a decision.
#pragma once

#include "bytecode/opcode.h"

// clang-format off

// Those that read and write no register but the ones that their operands name, and do no
// arithmetic.
#define EMBER_CASE_ACCESS_OR_BRANCH \
  case Opcode::move: case Opcode::get_upvalue: case Opcode::set_upvalue: case Opcode::get_global: \
  case Opcode::set_global: case Opcode::get: case Opcode::set: case Opcode::logical_not: \
  case Opcode::length: case Opcode::jump: case Opcode::loop: case Opcode::if_true: \
  case Opcode::if_false: case Opcode::if_equal: case Opcode::if_not_equal: case Opcode::if_less: \
  case Opcode::if_not_less: case Opcode::if_at_most: case Opcode::if_not_at_most

#define EMBER_CASE_ARITHMETIC \
  case Opcode::add: case Opcode::subtract: case Opcode::multiply: case Opcode::modulo: \
  case Opcode::power: case Opcode::divide: case Opcode::floor_divide: case Opcode::bit_and: \
  case Opcode::bit_or: case Opcode::bit_xor: case Opcode::shift_left: case Opcode::shift_right: \
  case Opcode::negate: case Opcode::bit_not

// Those of which the kinds of their operands say all that the verifier needs to know.
#define EMBER_CASE_SIMPLE EMBER_CASE_ACCESS_OR_BRANCH: EMBER_CASE_ARITHMETIC

// clang-format on

// What instructions do to registers and to control. The verifier, the linker and the JIT all reason
// from these few facts.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include "bytecode/opcode_cases.h"
#include "bytecode/prototype.h"

namespace ember {

using RegisterSet = std::bitset<max_registers + 1>;

// Shifting a bitset would take several times as long.
inline RegisterSet registers_from(int first) {
  std::array<std::uint64_t, sizeof(RegisterSet) / 8> words;
  for (std::uint64_t& word : words) {
    word = first >= 64 ? 0 : ~std::uint64_t{0} << std::max(first, 0);
    first -= 64;
  }
  return std::bit_cast<RegisterSet>(words);
}

// The registers of the enclosing function that a closure of `child` captures.
RegisterSet captured_registers(const Prototype& child);

struct RegisterUse {
  RegisterSet reads;   // For a count of `all`, every register from the first one up.
  RegisterSet writes;  // Including those written on only one branch, and those discarded.
};

// A `closure` reads the registers that it captures. What a `close`, a call or a return reads
// through open upvalues and to-be-closed variables is left out: see find_open_registers.
RegisterUse register_use(const Prototype& prototype, const Instruction& instruction);

constexpr bool is_target(OperandKind kind) {
  return kind == OperandKind::forward || kind == OperandKind::backward;
}

constexpr std::optional<std::uint32_t> jump_target(const Instruction& instruction) {
  if (!is_target(describe(instruction.opcode).operands[2])) return std::nullopt;
  return instruction.c;
}

constexpr bool falls_through(Opcode opcode) {
  return opcode != Opcode::jump && opcode != Opcode::loop && opcode != Opcode::each_prepare &&
         opcode != Opcode::tail_call && opcode != Opcode::return_values;
}

constexpr std::optional<Arithmetic> arithmetic_of(Opcode opcode) {
  switch (opcode) {
#define X(name, metamethod, symbol) \
  case Opcode::name: return Arithmetic::name;
    EMBER_BINARY_ARITHMETIC(X)
    EMBER_UNARY_ARITHMETIC(X)
#undef X
    case Opcode::clear:
    case Opcode::method:
    case Opcode::new_table:
    case Opcode::init_field:
    case Opcode::init_data:
    case Opcode::init_items:
    case Opcode::concatenate:
    case Opcode::for_prepare:
    case Opcode::for_loop:
    case Opcode::each_prepare:
    case Opcode::each_call:
    case Opcode::each_loop:
    case Opcode::closure:
    case Opcode::varargs:
    case Opcode::call:
    case Opcode::tail_call:
    case Opcode::return_values:
    case Opcode::mark_close:
    case Opcode::close:
    EMBER_CASE_ACCESS_OR_BRANCH:
      break;
  }
  return std::nullopt;
}

// Whether a conditional jump is taken when its test holds, rather than when it does not.
constexpr bool jumps_if_true(Opcode opcode) {
  return opcode == Opcode::if_true || opcode == Opcode::if_equal || opcode == Opcode::if_less ||
         opcode == Opcode::if_at_most;
}

// Whether the instruction takes every value up to the top, as the one before it left them.
constexpr bool takes_all_values(const Instruction& instruction) {
  return instruction.b == all_values && instruction.opcode != Opcode::varargs &&
         describe(instruction.opcode).operands[1] == OperandKind::count;
}

// The offset at which each basic block starts, in order, and then the size of the code.
std::vector<std::uint32_t> find_block_starts(const Prototype& prototype);

// The registers that may be captured by an open upvalue, and those that may be waiting to be
// closed, just before an instruction runs.
struct OpenRegisters {
  RegisterSet captured;
  RegisterSet to_close;
};

// One entry for each instruction; or none at all, if the function never opens a register.
std::vector<OpenRegisters> find_open_registers(const Prototype& prototype);

}  // namespace ember

// The ways out of an instruction, named for people: in graphs, traces and the explorer.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bytecode/flow.h"

namespace ember {

// What must be so for the jump to be taken, or not taken. A test is "true" when the comparison or
// value that it names holds, whichever way the jump goes. Empty if there is no choice.
constexpr std::string_view branch_condition(const Instruction& instruction, bool is_taken) {
  const Opcode opcode = instruction.opcode;
  if (!jump_target(instruction) || !falls_through(opcode)) return "";
  if (opcode == Opcode::for_prepare) return is_taken ? "done" : "enter";
  if (opcode == Opcode::for_loop || opcode == Opcode::each_loop) return is_taken ? "again" : "done";
  return jumps_if_true(opcode) == is_taken ? "true" : "false";
}

struct BlockExit {
  std::uint32_t target;
  std::string_view condition;
  bool is_jump;
};

inline std::vector<BlockExit> exits_of(const Instruction& last, std::uint32_t offset) {
  std::vector<BlockExit> exits;
  if (falls_through(last.opcode))
    exits.push_back({offset + 1, branch_condition(last, false), false});
  if (const auto target = jump_target(last))
    exits.push_back({*target, branch_condition(last, true), true});
  return exits;
}

}  // namespace ember

// Finds, for each point of a function, which registers may be open and which may hold no value.
// This is a forward data-flow analysis: the sets only grow, so it settles after a bounded number of
// passes, and usually after one or two.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bytecode/flow.h"

namespace ember {

struct RegisterState {
  OpenRegisters open;
  RegisterSet unset;  // Never written, or discarded since.
};

// The lowest register that an instruction gives up, or that a call it makes may use as it likes.
inline std::optional<int> first_discarded(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::call:
    case Opcode::concatenate:
    case Opcode::tail_call: return instruction.a;
    case Opcode::each_call: return instruction.a + 4;
    case Opcode::new_table:
    case Opcode::closure: return instruction.a + 1;
    case Opcode::varargs:
      return instruction.b == all_values ? std::optional(instruction.a) : std::nullopt;
    case Opcode::clear:
    case Opcode::method:
    case Opcode::init_field:
    case Opcode::init_data:
    case Opcode::init_items:
    case Opcode::for_prepare:
    case Opcode::for_loop:
    case Opcode::each_prepare:
    case Opcode::each_loop:
    case Opcode::return_values:
    case Opcode::mark_close:
    case Opcode::close:
    EMBER_CASE_SIMPLE:
      break;
  }
  return std::nullopt;
}

// Keeps a state only for the start of each block, so that straight-line code costs no memory. The
// prototype's operands and jump targets must be in range.
class RegisterFlow {
public:
  explicit RegisterFlow(const Prototype& prototype);

  // Calls `visit(offset, state)` with the state just before each instruction. An instruction in a
  // loop may be visited again, with larger sets; the last visit has the whole truth.
  template <typename Visit>
  void run(Visit visit) {
    run_steps([&](std::uint32_t offset, RegisterState& state) {
      visit(offset, std::as_const(state));
      apply(prototype_.code[offset], state);
    });
  }
  // The same, but `step` must itself `apply` the instruction.
  template <typename Step>
  void run_steps(Step step) {
    while (const auto block = next_stale_block()) {
      RegisterState state = on_entry_[*block];
      for (auto offset = block_starts_[*block]; offset < block_starts_[*block + 1]; ++offset)
        step(offset, state);
      leave(*block, state);
    }
  }
  void apply(const Instruction& instruction, RegisterState& state) const;

  const RegisterSet& captured_by(std::size_t child) const { return captured_by_child_[child]; }

private:
  std::optional<std::uint32_t> next_stale_block();
  void leave(std::uint32_t block, const RegisterState& state);
  void enter(std::uint32_t block, RegisterState state, std::optional<int> set_on_the_way);

  const Prototype& prototype_;
  std::vector<RegisterSet> captured_by_child_;
  std::vector<std::uint32_t> block_starts_;
  std::vector<RegisterState> on_entry_;
  std::uint32_t first_unseen_ = 0;
  // The blocks that must be seen again: a heap of those still ahead in this pass, and the rest.
  std::vector<std::uint32_t> this_pass_;
  std::vector<std::uint32_t> next_pass_;
  std::uint32_t current_ = 0;
  std::vector<bool> is_stale_;
};

inline void RegisterFlow::apply(const Instruction& instruction, RegisterState& state) const {
  const auto [opcode, a, b, c] = instruction;
  const auto set = [&](int first, int count) {
    for (int index = first; index < first + count; ++index) state.unset[index] = false;
  };
  if (const auto first = first_discarded(instruction)) state.unset |= registers_from(*first);
  if (describe(opcode).operands[0] == OperandKind::output) set(a, 1);
  switch (opcode) {
    case Opcode::clear:
    case Opcode::varargs: return set(a, b);
    case Opcode::method: return set(a, 2);
    case Opcode::concatenate: return set(a, 1);
    case Opcode::each_call: return set(a + 4, b);
    case Opcode::call: return set(a, c);
    case Opcode::closure: state.open.captured |= captured_by_child_[b]; break;
    case Opcode::mark_close: state.open.to_close.set(a); break;
    case Opcode::each_prepare: state.open.to_close.set(a + 3); break;
    case Opcode::close:
      state.open.captured &= ~registers_from(a);
      state.open.to_close &= ~registers_from(a);
      break;
    case Opcode::new_table:
    case Opcode::init_field:
    case Opcode::init_data:
    case Opcode::init_items:
    case Opcode::for_prepare:
    case Opcode::for_loop:
    case Opcode::each_loop:
    case Opcode::tail_call:
    case Opcode::return_values:
    EMBER_CASE_SIMPLE:
      break;
  }
}

}  // namespace ember

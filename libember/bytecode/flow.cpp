// What each instruction reads and writes, and where control goes after it.
#include "bytecode/flow.h"

#include <cassert>

namespace ember {
namespace {

RegisterSet run_of(int first, int count) {
  if (count == all_values) return registers_from(first);
  return registers_from(first) & ~registers_from(first + count);
}

// A register and the `count` values after it, as a call's function and arguments are laid out.
RegisterSet head_and_run(int head, int count) { return run_of(head + 1, count).set(head); }

}  // namespace

RegisterSet captured_registers(const Prototype& child) {
  RegisterSet captured;
  for (const Capture& capture : child.captures) {
    if (capture.from_register) captured.set(capture.index);
  }
  return captured;
}

RegisterUse register_use(const Prototype& prototype, const Instruction& instruction) {
  const auto [opcode, a, b, c] = instruction;
  RegisterUse use;
  const std::array operands{a, b, c};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const OperandKind kind = describe(opcode).operands[index];
    const std::int32_t operand = operands[index];
    if (kind == OperandKind::output) use.writes.set(operand);
    if (kind == OperandKind::input || (kind == OperandKind::value && !is_constant(operand))) {
      use.reads.set(operand);
    }
  }

  switch (opcode) {
    case Opcode::clear:
    case Opcode::varargs: use.writes = run_of(a, b); break;
    case Opcode::method: use.writes = run_of(a, 2); break;
    case Opcode::new_table: use.writes = registers_from(a); break;
    case Opcode::init_items:
    case Opcode::tail_call: use.reads = head_and_run(a, b); break;
    case Opcode::concatenate: return {run_of(a, b), registers_from(a)};
    case Opcode::for_prepare: return {run_of(a, 3), run_of(a, 4)};
    case Opcode::for_loop: return {run_of(a, 3), run_of(a, 1).set(a + 3)};
    case Opcode::each_prepare: use.reads = run_of(a, 4); break;
    case Opcode::each_call: return {run_of(a, 3), registers_from(a + 4)};
    case Opcode::each_loop: return {run_of(a + 4, 1), run_of(a + 2, 1)};
    case Opcode::closure: return {captured_registers(prototype.children[b]), registers_from(a)};
    case Opcode::call: return {head_and_run(a, b), registers_from(a)};
    case Opcode::return_values: use.reads = run_of(a, b); break;
    case Opcode::init_field:
    case Opcode::init_data:
    case Opcode::mark_close:
    case Opcode::close:
    EMBER_CASE_SIMPLE:
      break;
  }
  return use;
}

std::vector<std::uint32_t> find_block_starts(const Prototype& prototype) {
  const std::size_t size = prototype.code.size();
  // First a flag for each offset; then, in place, the list of the flagged ones.
  std::vector<std::uint32_t> starts(size + 1);
  starts.front() = starts.back() = 1;
  for (std::size_t offset = 0; offset < size; ++offset) {
    const Instruction& instruction = prototype.code[offset];
    const bool jumps = is_target(describe(instruction.opcode).operands[2]);
    assert(!jumps || static_cast<std::size_t>(instruction.c) < size);
    starts[jumps ? instruction.c : 0] = 1;
    starts[offset + 1] |= jumps || !falls_through(instruction.opcode) ? 1 : 0;
  }
  std::size_t count = 0;
  for (std::size_t offset = 0; offset <= size; ++offset) {
    const std::uint32_t is_start = starts[offset];
    starts[count] = offset;
    count += is_start;
  }
  starts.resize(count);
  return starts;
}

}  // namespace ember

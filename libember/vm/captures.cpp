#include "vm/captures.h"

namespace ember {
namespace {

constexpr std::size_t max_analysed_length = 20'000;

// Adds the registers (or upvalues) of `prototype` that its children assign to.
void add_assigned_captures(const Prototype& prototype, bool registers, RegisterSet& assigned) {
  for (const Prototype& child : prototype.children) {
    const RegisterSet inner = assigned_upvalues(child);
    for (std::size_t index = 0; index < child.captures.size(); ++index) {
      const Capture& capture = child.captures[index];
      if (inner[index] && capture.from_register == registers) assigned.set(capture.index);
    }
  }
}

}  // namespace

RegisterSet assigned_upvalues(const Prototype& prototype) {
  RegisterSet assigned;
  for (const Instruction& instruction : prototype.code) {
    if (instruction.opcode == Opcode::set_upvalue) assigned.set(instruction.a);
  }
  add_assigned_captures(prototype, false, assigned);
  return assigned;
}

Captures analyse_captures(const Prototype& prototype, Sharing sharing) {
  Captures captures;
  for (const Prototype& child : prototype.children) captures.all |= captured_registers(child);
  if (captures.all.none() || prototype.code.size() > max_analysed_length) {
    return {captures.all, captures.all, captures.all};
  }
  const std::vector<OpenRegisters> open = find_open_registers(prototype);
  for (std::size_t offset = 0; offset < open.size(); ++offset) {
    const RegisterSet& captured = open[offset].captured;
    if (captured.none()) continue;
    const Instruction& instruction = prototype.code[offset];
    captures.assigned |= captured & register_use(prototype, instruction).writes;
    const bool leaves =
        instruction.opcode == Opcode::return_values || instruction.opcode == Opcode::tail_call;
    if (leaves && sharing == Sharing::if_outermost) captures.shared |= captured;
  }
  add_assigned_captures(prototype, true, captures.assigned);
  captures.shared |= sharing == Sharing::always ? captures.all : captures.assigned;
  return captures;
}

}  // namespace ember

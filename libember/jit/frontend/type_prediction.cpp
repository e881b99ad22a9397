// A short look ahead in the bytecode. A wrong guess costs a recompilation, and changes no result.
#include "jit/frontend/type_prediction.h"

namespace ember::jit {
namespace {

constexpr int max_distance = 48;

// What the instruction has met in a register that it reads.
Kinds kinds_met(const Instruction& instruction, const VmInstruction& feedback, int register_index) {
  const auto [opcode, a, b, c] = instruction;
  const auto of_operands = [&](int first, int second) {
    return first == register_index    ? feedback.first_kinds()
           : second == register_index ? feedback.second_kinds()
                                      : seen::kinds;
  };
  if (opcode == Opcode::negate || opcode == Opcode::bit_not) return feedback.first_kinds();
  if (arithmetic_of(opcode)) return of_operands(b, c);
  if (opcode == Opcode::get) return of_operands(b, c);
  if (opcode == Opcode::set) return of_operands(a, b);
  const bool orders = opcode == Opcode::if_less || opcode == Opcode::if_not_less ||
                      opcode == Opcode::if_at_most || opcode == Opcode::if_not_at_most;
  return orders ? of_operands(a, b) : seen::kinds;
}

}  // namespace

Kinds kinds_at_next_use(const Walk& walk, int offset, int register_index) {
  const Function& function = walk.here.function();
  const Prototype& prototype = function.prototype;
  if (!walk.may(Optimization::type_prediction)) return seen::kinds;
  const int end = std::min(offset + max_distance, static_cast<int>(prototype.code.size()));
  for (int next = offset + 1; next < end; ++next) {
    Budget::spend(16);
    const Instruction& instruction = prototype.code[next];
    const RegisterUse use = register_use(prototype, instruction);
    if (!function.code[next].has_seen(seen::executed)) break;
    if (use.reads[register_index]) {
      const Kinds kinds = kinds_met(instruction, function.code[next], register_index);
      return kinds != 0 ? kinds : seen::kinds;
    }
    // After a test of something else, the value may be used only when it is of the right type.
    const bool may_skip = jump_target(instruction) && instruction.opcode != Opcode::for_prepare;
    if (use.writes[register_index] || may_skip || !falls_through(instruction.opcode)) break;
  }
  return seen::kinds;
}

void expect_predicted_type(Walk& walk) {
  const int offset = walk.here.offset() - 1;
  if (offset < 0) return;
  const Instruction& load = walk.here.function().prototype.code[offset];
  if (load.opcode != Opcode::get && load.opcode != Opcode::get_upvalue &&
      load.opcode != Opcode::get_global)
    return;
  const SymbolicFrame::Slot slot = walk.frame.slot(walk.here.slot_of(load.a));
  if (!slot.payload || known_tag(walk.ir, *slot.tag) ||
      walk.here.has_failed(Speculation::predicted_type) ||
      walk.here.activation().profile.has_failed(offset, Speculation::loaded_type) ||
      register_use(walk.here.function().prototype, walk.here.instruction()).reads[load.a]) {
    return;
  }
  const Kinds kinds = kinds_at_next_use(walk, offset, load.a);
  for (const Tag tag : {Tag::integer, Tag::floating, Tag::table}) {
    if (kinds == seen::kind_of(tag))
      walk.guards.expect(operand(walk, load.a), tag, Speculation::predicted_type);
  }
}

}  // namespace ember::jit

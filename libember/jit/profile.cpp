// A profile's part in a collection, and the interpreter's feedback.
#include "jit/profile.h"

#include <algorithm>

#include "jit/compiled_code.h"
#include "runtime/heap/marker.h"
#include "vm/specialize.h"

namespace ember::jit {

std::size_t Profile::memory_size() const {
  return sizeof *this + analysis.memory_size() + failures_.size() * sizeof(std::uint32_t);
}

void Profile::trace(Marker& marker) {
  for (CompiledCode* code : compiled) marker.mark_object(code);
}

String* field_key(const Function& function, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const bool reads =
      opcode == Opcode::get_global || opcode == Opcode::get || opcode == Opcode::method;
  const bool writes =
      opcode == Opcode::set_global || opcode == Opcode::set || opcode == Opcode::init_field;
  const std::int32_t operand = reads ? instruction.c : instruction.b;
  if ((!reads && !writes) || !is_constant(operand) || !function.constant(operand).is_string())
    return nullptr;
  String* key = function.constant(operand).as_string();
  return key->is_short() ? key : nullptr;
}

void forget_mixed_numbers(Function& function, std::size_t first, std::size_t end) {
  for (std::size_t offset = first; offset < std::min(end, function.code.size()); ++offset) {
    const VmInstruction& pc = function.code[offset];
    const Instruction& instruction = function.prototype.code[offset];
    const bool compares =
        jump_target(instruction) && describe(instruction.opcode).operands[1] == OperandKind::value;
    if ((compares || arithmetic_of(instruction.opcode)) &&
        (pc.first_kinds() | pc.second_kinds()) == seen::number)
      forget_feedback(function, offset);
  }
}

std::uint64_t feedback_of(const Function& function, std::size_t offset) {
  const VmInstruction& pc = function.code[offset];
  const Instruction& instruction = function.prototype.code[offset];
  const bool has_name = field_key(function, instruction) != nullptr;
  if (!has_name && (instruction.opcode == Opcode::get || instruction.opcode == Opcode::set))
    return pc.seen | pc.item.types << 16 | pc.item.widened << 24 | pc.item.cleared << 25 |
           pc.item.met_zero << 26;
  if (const Callees* callees =
          pc.has_seen(seen::many_codes) ? function.callees_met_at(&pc) : nullptr)
    return pc.seen | callees->codes.size() << 16;
  if (!has_name || pc.cache == nullptr) return pc.seen;
  const FieldCache& cache = *pc.cache;
  const auto inherited = std::count_if(cache.entries.begin(), cache.entries.end(),
                                       [](const auto& each) { return each.metatable != nullptr; });
  return pc.seen | 1U << 16 | (cache.megamorphic ? 1U << 17 : 0) |
         (cache.saw_dictionary ? 1U << 18 : 0) | std::uint64_t{cache.replacements} << 24 |
         static_cast<std::uint64_t>(inherited) << 32;
}

}  // namespace ember::jit

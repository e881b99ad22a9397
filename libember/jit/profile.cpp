// A function's loops and live registers, as the translator needs them.
#include "jit/profile.h"

#include <algorithm>

#include "jit/compiled_code.h"
#include "runtime/heap/marker.h"

namespace ember::jit {

Profile::Profile(Function& function, bool exact_locals)
    : open_(find_open_registers(function.prototype)), doubts_(function.code.size()) {
  const Prototype& prototype = function.prototype;
  const Captures& captures = function.captures();
  // The debug library can assign to any of them.
  shared = exact_locals ? captures.all : captures.assigned;
  for (OpenRegisters& open : open_) open.captured &= captures.shared;
  marks_to_close = std::any_of(prototype.code.begin(), prototype.code.end(),
                               [](const auto& each) { return each.opcode == Opcode::mark_close; });
  find_loops(prototype);
  find_live_registers(prototype, exact_locals);
}

void Profile::find_loops(const Prototype& prototype) {
  const auto length = static_cast<int>(prototype.code.size());
  loop_end.assign(length, -1);
  for (int offset = 0; offset < length; ++offset) {
    const auto target = jump_target(prototype.code[offset]);
    if (!target || static_cast<int>(*target) > offset) continue;
    loop_end[*target] = offset;
    has_loops = true;
  }
  // `goto` can make loops overlap. The earlier one is stretched to hold the later.
  for (int header = length; header-- > 0;) {
    for (int inner = header + 1; inner <= loop_end[header]; ++inner) {
      loop_end[header] = std::max(loop_end[header], loop_end[inner]);
      inner = std::max(inner, loop_end[inner]);
    }
  }
}

void Profile::find_live_registers(const Prototype& prototype, bool exact_locals) {
  const std::size_t length = prototype.code.size();
  std::vector<int> scope_changes(length + 1);
  for (const LocalVariable& local : prototype.locals) {
    if (!exact_locals || local.first_offset >= local.end_offset) continue;
    ++scope_changes[std::min<std::size_t>(local.first_offset, length)];
    --scope_changes[std::min<std::size_t>(local.end_offset, length)];
  }
  live.resize(length);
  std::vector<RegisterSet> kept(length);
  int in_scope = 0;
  for (std::size_t offset = 0; offset < length; ++offset) {
    const Instruction& instruction = prototype.code[offset];
    const Opcode opcode = instruction.opcode;
    const RegisterUse use = register_use(prototype, instruction);
    in_scope += scope_changes[offset];
    // Where the collector may run, a variable in scope keeps its value alive, used again or not.
    const bool may_collect = opcode == Opcode::call || opcode == Opcode::each_call ||
                             opcode == Opcode::new_table || opcode == Opcode::closure ||
                             opcode == Opcode::concatenate;
    live[offset] = use.reads | open_at(offset).captured | open_at(offset).to_close |
                   ~registers_from(std::max(in_scope, may_collect ? instruction.a : 0));
    // A jump writes its registers on only one of its two ways out, but for the loop variable.
    kept[offset] = jump_target(instruction) ? ~RegisterSet() : ~use.writes;
    if (opcode == Opcode::for_loop || opcode == Opcode::for_prepare) {
      kept[offset].reset(instruction.a + 3);
    }
  }

  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t offset = length; offset-- > 0;) {
      const Instruction& instruction = prototype.code[offset];
      const bool skips_variable = instruction.opcode == Opcode::for_prepare;
      RegisterSet before = live[offset];
      if (falls_through(instruction.opcode)) {
        before |= instruction.opcode == Opcode::for_loop ? live[offset + 1]
                                                         : live[offset + 1] & kept[offset];
      }
      if (const auto target = jump_target(instruction)) {
        before |= skips_variable ? live[*target] : live[*target] & kept[offset];
      }
      changed |= before != live[offset] && loop_end[offset] >= 0;
      live[offset] = before;
    }
  }
}

std::size_t Profile::memory_size() const {
  return sizeof *this + live.size() * (sizeof(RegisterSet) + sizeof(int) + 1) +
         open_.size() * sizeof(OpenRegisters);
}

void Profile::trace(Marker& marker) {
  for (CompiledCode* code : compiled) marker.mark_object(code);
}

String* field_key(const Function& function, const Instruction& instruction) {
  std::int32_t operand = 0;
  switch (instruction.opcode) {
    case Opcode::get_global:
    case Opcode::get:
    case Opcode::method: operand = instruction.c; break;
    case Opcode::set_global:
    case Opcode::set:
    case Opcode::init_field: operand = instruction.b; break;
    default: break;
  }
  if (!is_constant(operand) || !function.constant(operand).is_string()) return nullptr;
  String* key = function.constant(operand).as_string();
  return key->is_short() ? key : nullptr;
}

std::uint64_t feedback_of(const Function& function, std::size_t offset) {
  const VmInstruction& pc = function.code[offset];
  const bool has_cache =
      field_key(function, function.prototype.code[offset]) != nullptr && pc.cache != nullptr;
  if (!has_cache) return pc.seen;
  const FieldCache& cache = *pc.cache;
  const auto inherited = std::count_if(cache.entries.begin(), cache.entries.end(),
                                       [](const auto& each) { return each.metatable != nullptr; });
  return pc.seen | 1U << 16 | (cache.megamorphic ? 1U << 17 : 0) |
         (cache.saw_dictionary ? 1U << 18 : 0) | std::uint64_t{cache.replacements} << 24 |
         static_cast<std::uint64_t>(inherited) << 32;
}

}  // namespace ember::jit

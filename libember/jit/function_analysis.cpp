// Finding loops from back edges, and live registers by a backward data-flow analysis.
#include "jit/function_analysis.h"

#include <algorithm>
#include <utility>

#include "bytecode/register_flow.h"

namespace ember::jit {
namespace {

constexpr std::size_t work_per_instruction = 16;

bool has_opcode(const Prototype& prototype, Opcode opcode) {
  return std::any_of(prototype.code.begin(), prototype.code.end(),
                     [&](const Instruction& each) { return each.opcode == opcode; });
}

// What is live before an instruction on account of what follows it.
RegisterSet live_through(const Instruction& instruction, int offset, const RegisterSet& written,
                         const Vector<RegisterSet>& live) {
  const auto target = jump_target(instruction);
  RegisterSet onward = falls_through(instruction.opcode) ? live[offset + 1] : RegisterSet();
  if (!target) return onward & ~written;
  // A jump writes its registers on only one of its ways out, so they count as kept. But a numeric
  // loop surely sets its variable on the way into its body.
  RegisterSet jumping = live[*target];
  if (instruction.opcode == Opcode::for_prepare) onward.reset(instruction.a + 3);
  if (instruction.opcode == Opcode::for_loop) jumping.reset(instruction.a + 3);
  return onward | jumping;
}

}  // namespace

FunctionAnalysis::FunctionAnalysis(const Function& function, bool exact_locals)
    : shared_(exact_locals ? function.captures().all : function.captures().assigned),
      has_close_variables_(has_opcode(function.prototype, Opcode::mark_close)) {
  find_open_registers(function);
  find_loops(function.prototype);
  find_scopes(function.prototype);
  find_live_registers(function.prototype, exact_locals);
}

void FunctionAnalysis::find_open_registers(const Function& function) {
  const Prototype& prototype = function.prototype;
  if (function.captures().shared.none() && !has_close_variables_ &&
      !has_opcode(prototype, Opcode::each_prepare))
    return;
  open_.resize(prototype.code.size());
  RegisterFlow(prototype).run([&](std::uint32_t offset, const RegisterState& state) {
    Budget::spend(work_per_instruction);
    open_[offset] = {state.open.captured & function.captures().shared, state.open.to_close};
  });
}

void FunctionAnalysis::find_loops(const Prototype& prototype) {
  const auto length = static_cast<int>(prototype.code.size());
  loop_ends_.resize(length);
  for (int offset = 0; offset < length; ++offset) {
    const auto target = jump_target(prototype.code[offset]);
    if (!target || static_cast<int>(*target) > offset) continue;
    loop_ends_[*target] = offset;
    has_loops_ = true;
  }
  // `goto` can make loops overlap. The earlier one is stretched to hold the later.
  for (int header = length; header-- > 0;) {
    for (int inner = header + 1; inner <= loop_ends_[header]; ++inner) {
      Budget::spend(1);
      inner = loop_ends_[inner].value_or(inner);
      loop_ends_[header] = std::max(*loop_ends_[header], inner);
    }
  }
}

bool FunctionAnalysis::is_innermost_loop(int header) const {
  Budget::spend(*loop_ends_[header] - header);
  return std::none_of(loop_ends_.begin() + header + 1, loop_ends_.begin() + *loop_ends_[header] + 1,
                      [](std::optional<int> end) { return end.has_value(); });
}

void FunctionAnalysis::find_scopes(const Prototype& prototype) {
  const std::size_t length = prototype.code.size();
  const int registers = prototype.register_count;
  in_scope_.assign(length, static_cast<std::uint8_t>(registers));
  if (prototype.locals.empty()) return;
  Budget::spend(prototype.locals.size());
  Vector<int> changes(length + 1);
  for (const LocalVariable& local : prototype.locals) {
    if (local.first_offset >= local.end_offset) continue;
    ++changes[std::min<std::size_t>(local.first_offset, length)];
    --changes[std::min<std::size_t>(local.end_offset, length)];
  }
  int count = 0;
  for (std::size_t offset = 0; offset < length; ++offset)
    in_scope_[offset] = static_cast<std::uint8_t>(std::min(count += changes[offset], registers));
}

// An instruction is looked at again only when what follows it has changed.
void FunctionAnalysis::find_live_registers(const Prototype& prototype, bool exact_locals) {
  const auto length = static_cast<int>(prototype.code.size());
  const bool keeps_variables = exact_locals && !prototype.locals.empty();
  live_.resize(length);
  Vector<RegisterSet> written(length);
  Vector<List<int, 1>> jumps_to(length);
  Vector<int> stale(length);
  for (int offset = 0; offset < length; ++offset) {
    Budget::spend(work_per_instruction);
    const RegisterUse use = register_use(prototype, prototype.code[offset]);
    live_[offset] = use.reads | open_at(offset).captured | open_at(offset).to_close;
    if (keeps_variables) live_[offset] |= ~registers_from(in_scope_[offset]);
    written[offset] = use.writes;
    if (const auto target = jump_target(prototype.code[offset]))
      jumps_to[*target].push_back(offset);
    stale[offset] = offset;
  }

  Vector<std::uint8_t> is_stale(length, 1);
  const auto look_again = [&](int offset) {
    if (std::exchange(is_stale[offset], 1) == 0) stale.push_back(offset);
  };
  while (!stale.empty()) {
    const int offset = stale.back();
    stale.pop_back();
    is_stale[offset] = 0;
    Budget::spend(work_per_instruction / 2 + jumps_to[offset].size());
    const RegisterSet before =
        live_[offset] | live_through(prototype.code[offset], offset, written[offset], live_);
    if (std::exchange(live_[offset], before) == before) continue;
    std::for_each(jumps_to[offset].begin(), jumps_to[offset].end(), look_again);
    if (offset > 0) look_again(offset - 1);
  }
}

std::size_t FunctionAnalysis::memory_size() const {
  return live_.size() * (sizeof(RegisterSet) + sizeof(std::optional<int>) + 1) +
         open_.size() * sizeof(OpenRegisters);
}

}  // namespace ember::jit

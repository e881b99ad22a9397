// Running probes in the interpreter, and reading their counters.
#include "vm/probes.h"

#include "bytecode/flow.h"
#include "vm/dispatch.h"

namespace ember {
namespace {

EMBER_HANDLER(probe_handler) {
  pc = run_probe(pc);
  EMBER_DISPATCH();
}

// Most rows have one probe, and this spares them the wait for a load of the distance.
EMBER_HANDLER(last_probe_handler) {
  ++counter_of(*pc++).entered;
  EMBER_DISPATCH();
}

}  // namespace

VmInstruction* run_probe(VmInstruction* probe) {
  ++counter_of(*probe).entered;
  return branch_target(probe);
}

void ProbeRun::settle() {
  for (ProbeCounter* counter : counters) counter->passed += count;
  count = 0;
}

// Until the run is settled, a counter may be below zero, and so wrap round.
void ProbeRun::take_back(std::size_t first) {
  for (ProbeCounter* counter : std::span(counters).subspan(first)) --counter->passed;
}

void Probes::link(const Prototype& prototype, std::span<VmInstruction> code) {
  std::int32_t rest_of_row = 0;
  for (std::size_t offset = code.size(); offset-- > 0;) {
    const Instruction& instruction = prototype.code[offset];
    rest_of_row = is_probe(instruction) ? rest_of_row + 1 : 0;
    if (rest_of_row == 0) continue;
    VmInstruction& probe = code[offset];
    probe.handler = rest_of_row == 1 ? last_probe_handler : probe_handler;
    probe.payload = reinterpret_cast<std::uint64_t>(&counters_[instruction.c - 1]);
    probe.branch.distance = rest_of_row * static_cast<std::int32_t>(sizeof(VmInstruction));
  }
}

void Probes::settle() {
  for (ProbeRun& run : runs_) run.settle();
}

std::uint64_t Probes::count(std::size_t number, bool is_first_in_row) const {
  const ProbeCounter& own = counters_[number];
  return own.entered + own.passed - (is_first_in_row ? 0 : counters_[number - 1].passed);
}

void remove_probes(Prototype& function) {
  std::vector<std::uint32_t> new_offsets;
  std::uint32_t kept = 0;
  for (std::size_t offset = 0; offset < function.code.size(); ++offset) {
    new_offsets.push_back(kept);
    if (is_probe(function.code[offset])) continue;
    if (!function.spans.empty()) function.spans[kept] = function.spans[offset];
    function.code[kept++] = function.code[offset];
  }
  new_offsets.push_back(kept);
  function.code.resize(kept);
  if (!function.spans.empty()) function.spans.resize(kept);
  for (Instruction& instruction : function.code) {
    if (const auto target = jump_target(instruction))
      instruction.c = static_cast<std::int32_t>(new_offsets[*target]);
  }
  for (LocalVariable& local : function.locals) {
    local.first_offset = new_offsets[local.first_offset];
    local.end_offset = new_offsets[local.end_offset];
  }
  for (OperandOrigin& origin : function.origins) origin.offset = new_offsets[origin.offset];
  for (Prototype& child : function.children) remove_probes(child);
}

}  // namespace ember

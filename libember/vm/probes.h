// Probes: the instructions that count for coverage. They cost no fuel, and no hook sees them.
//
// coverage/instrument.cpp puts them into a copy of a verified program. A probe is a `clear` of no
// registers with its number in the unused operand. So every analysis of bytecode knows that it
// changes nothing, and the verifier lets no stream forge one.
#pragma once

#include <boost/intrusive/list.hpp>
#include <deque>
#include <span>
#include <vector>

#include "bytecode/prototype.h"
#include "vm/instruction.h"

namespace ember {

constexpr Instruction probe_instruction(std::size_t number) {
  return {Opcode::clear, 0, 0, static_cast<std::int32_t>(number + 1)};
}
constexpr bool is_probe(const Instruction& instruction) {
  return instruction.opcode == Opcode::clear && instruction.c != 0;
}

// Where several edges lead to one instruction, their probes stand before it in a row.
struct ProbeCounter {
  // By the interpreter, which then skips the rest of the row.
  std::uint64_t entered = 0;
  // By compiled code, which runs the rest of the row too, and so needs no block for each edge.
  std::uint64_t passed = 0;
};

// Probes that follow each other in one block of compiled code, which counts them all at the first.
class ProbeRun : public boost::intrusive::list_base_hook<
                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
public:
  ProbeRun() = default;
  ProbeRun(const ProbeRun&) = delete;
  ProbeRun& operator=(const ProbeRun&) = delete;
  ~ProbeRun() { settle(); }

  // Hands the count on to each probe.
  void settle();
  // For an exit from the block, which has counted the probes from `first` on without passing them.
  void take_back(std::size_t first);

  std::uint64_t count = 0;
  std::vector<ProbeCounter*> counters;
};

// The counters of all the programs that one machine runs. It must outlive the machine's code.
class Probes {
public:
  // Gives the new probe's number.
  std::size_t add() {
    counters_.emplace_back();
    return counters_.size() - 1;
  }
  void add_run(ProbeRun& run) { runs_.push_back(run); }
  // Gives each probe of a function its handler and its counter.
  void link(const Prototype& prototype, std::span<VmInstruction> code);

  // Brings `count` up to date.
  void settle();
  // How often the probe's own edge was taken.
  std::uint64_t count(std::size_t number, bool is_first_in_row) const;

private:
  std::deque<ProbeCounter> counters_;
  boost::intrusive::list<ProbeRun, boost::intrusive::constant_time_size<false>> runs_;
};

// NOLINTNEXTLINE(performance-no-int-to-ptr): `link` put the address there.
inline ProbeCounter& counter_of(const VmInstruction& probe) {
  return *reinterpret_cast<ProbeCounter*>(probe.payload);
}
// Counts, and gives the instruction to go on with.
VmInstruction* run_probe(VmInstruction* probe);

// Makes a function, and those inside it, what they were before they had probes.
void remove_probes(Prototype& function);

}  // namespace ember

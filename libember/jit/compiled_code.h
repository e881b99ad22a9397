// One piece of machine code, with what it assumes and how to get out of it.
#pragma once

#include "jit/code_pages.h"
#include "jit/exits.h"
#include "runtime/watch.h"
#include "vm/code_monitor.h"
#include "vm/function.h"
#include "vm/probes.h"

namespace ember::jit {

class Jit;

// What the code relies on without checking it.
struct Assumptions {
  Dependencies dependencies;  // The code is discarded before one of these changes,
  Vector<Object*> weak;       // and when one of these dies.
  Vector<Object*> kept;       // Shapes, strings and functions, whose lives no script can observe.
};

// It outlives being discarded for as long as a frame may still return into it.
class CompiledCode : public Resource {
public:
  // What the code needs above the root frame's base, and above that frame.
  struct Room {
    int slots = 0;
    int frames = 0;
  };

  CompiledCode(Jit& jit, Function& function, VmInstruction* entry)
      : jit(jit), function(function), entry(entry) {}
  ~CompiledCode() override;

  bool is_loop() const { return entry != &function.prologue; }
  // An instruction for a call to return to. It leads to `fallback` until it is given a handler, and
  // again once the code is discarded.
  VmInstruction* add_continuation(const VmInstruction* fallback);
  bool is_discarded() const { return is_discarded_; }
  // Makes waiting frames return to the interpreter. Jit::discard does the rest.
  void mark_discarded();
  std::size_t memory_size() const;

  void trace(Marker& marker) override;
  void forget_dead(const Marker& marker) override;

  Jit& jit;
  Function& function;
  VmInstruction* const entry;  // The prologue, or a back edge.

  // From the frontend.
  Assumptions assumptions;
  Room room;
  Deque<VmInstruction> continuations;
  Vector<InlinedFrame> frames;
  Deque<ProbeRun> probe_runs;
  // From the backend. The machine code holds the addresses of the exits.
  CodePages pages;
  Deque<Exit> exits;
  MachineCodeMap map;  // For a profiler, which takes it over.

  bool is_installed = false;
  // The calls that may still be made which a dearer compilation would inline. Compiled code counts.
  std::int64_t call_allowance = 0;
  std::uint64_t allowance_given_at = 0;  // By the count of instructions.
  int full_exit_allowance = 0;
  int exit_allowance = 0;  // What failed guards may still cost before the code is discarded.

private:
  bool is_discarded_ = false;
};

}  // namespace ember::jit

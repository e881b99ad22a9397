// The loops whose bodies are being walked, in every activation.
//
// A loop's header keeps what is known of memory, apart from the classes that the loop was found to
// write, and keeps values in registers unless the loop was found to call. This checks that the body
// does no more than that. If it does, the findings are corrected and the walk is invalid.
#pragma once

#include "jit/frontend/state/carried_facts.h"
#include "jit/frontend/state/position.h"

namespace ember::jit {

// What the back edges of a loop must match.
struct LoopHeader {
  BlockIndex block;
  SymbolicFrame frame;
  MemorySet known_memory;
  RegisterSet assigned;                // The registers that the body may write.
  std::optional<int> copy_of_counter;  // A slot that shares the phi of another.
  Ref fuel_check;                      // On the way in.
  CarriedFacts carried;
};

struct OpenLoop {
  const Activation& activation;
  int header_offset;
  LoopFindings& findings;
  Ref first_node;
  // None for a peeled first pass, which assumes nothing, and only gathers findings for the loop.
  const LoopHeader* header;
};

class OpenLoops : public WriteListener {
public:
  OpenLoops(const Graph& graph, Findings& findings) : graph_(graph), findings_(findings) {}

  template <typename Body>
  void inside(const OpenLoop& loop, Body body) {
    loops_.push_back(&loop);
    body();
    loops_.pop_back();
  }
  bool empty() const { return loops_.empty(); }
  bool innermost_has_call() const { return loops_.back()->findings.has_call; }
  // The loop for which a jump to this instruction is a back edge, or null.
  const OpenLoop* headed_by(const Activation& activation, int offset) const;

  void wrote(MemorySet classes, OptionalRef object) override;
  // `share` is how many of the innermost loop's passes make the call.
  void made_call(float share);
  // A back edge lacks a fact that the header assumed. That matters only if something relies on it,
  // which is not known until the walk is over.
  void note_broken(const OpenLoop& loop, const CarriedFact& fact);
  void check_assumptions(const KnownMemory::Shared& memory);

private:
  struct BrokenAssumption {
    KnownMemory::Assumption assumption;
    MemorySet memory;
    LoopFindings* findings;
  };

  const Graph& graph_;
  Findings& findings_;
  List<const OpenLoop*, 8> loops_;  // Outermost first.
  Vector<BrokenAssumption> broken_;
};

}  // namespace ember::jit

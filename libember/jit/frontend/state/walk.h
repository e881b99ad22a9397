// One walk over the bytecode, which builds a graph. This only gathers the parts, each of which
// keeps its own invariants. The functions in jit/frontend lower instructions by using them.
#pragma once

#include "jit/frontend/state/constants.h"
#include "jit/frontend/state/guards.h"
#include "jit/frontend/state/open_loops.h"
#include "jit/jit.h"

namespace ember::jit {

// The latest probe that was lowered: its run, and its place in its block.
struct LatestProbe {
  ProbeRun* run = nullptr;
  BlockIndex block = root_block;
  std::size_t nodes_before = 0;
};

struct Walk {
  Walk(CompiledCode& code, Graph& graph, Findings& findings, Activation& root)
      : code(code),
        jit(code.jit),
        state(jit.state),
        findings(findings),
        ir(graph, jit.optimizations),
        here(root),
        loops(graph, findings),
        flow(ir, findings.field_classes, &loops),
        frame(flow.frame()),
        memory(flow.memory()),
        guards(ir, flow, here),
        constants(state, ir, flow, code.assumptions) {}

  bool may(Optimization optimization) const { return ir.optimizations.has(optimization); }

  CompiledCode& code;
  Jit& jit;
  State& state;
  Findings& findings;
  Builder ir;
  Position here;
  OpenLoops loops;
  ControlFlow flow;
  SymbolicFrame& frame;  // The current path's.
  KnownMemory& memory;   // The current path's.
  Guards guards;
  Constants constants;
  LatestProbe latest_probe;
  int inlined_instructions = 0;
  int loop_nesting = 0;  // The walk recurses for each loop.
};

}  // namespace ember::jit

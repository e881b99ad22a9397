// The compiler's stages, as the rest of the JIT sees them. frontend/ and backend/ supply them.
//
// Each spends the current Budget, and throws OverBudget for code that is too large in any way.
#pragma once

#include "jit/compiled_code.h"
#include "jit/ir/graph.h"
#include "jit/ir/optimizations.h"
#include "jit/optimizer.h"

namespace ember::jit {

struct MachineCode {
  struct Entry {
    VmInstruction* continuation;
    std::size_t offset;
  };

  std::span<const std::uint8_t> bytes;  // It begins with the main entry.
  Vector<Entry> entries;
  std::size_t node_count = 0;  // Of the graph as it was built.
};

// All the stages in turn. `base` is that of the running frame, which is about to enter the code.
// The graph and the buffer are working space. The listing may be null.
MachineCode compile(CompiledCode& code, const Value* base, Graph& graph,
                    std::span<std::uint8_t> buffer, Listing* listing);

// The frontend.
void translate(CompiledCode& code, const Value* base, Graph& graph);
void expand_runtime_operations(Graph& graph);

// The backend.
bool processor_is_supported();
// How the VM must enter its handlers, once any of them may be compiled code.
Trampoline trampoline_for(Workspace& workspace);
// The last pass. Afterwards only `emit` may look at the graph.
void fuse_operands(Graph& graph);
MachineCode emit(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer,
                 Listing* listing);

}  // namespace ember::jit

// The order of the passes.
#include "jit/compiler.h"

#include "jit/ir/passes.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/jit.h"
#include "support/format.h"

namespace ember::jit {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Graph& graph);
  std::optional<Optimization> optimization{};  // None for a pass that must run.
};

// clang-format off
constexpr std::array passes = {
    Pass{"remove_trivial_phis",       remove_trivial_phis,       Optimization::phi_removal},
    Pass{"remove_dead_code",          remove_dead_code,          Optimization::dead_code},
    Pass{"remove_placeholders",       remove_placeholders},
    Pass{"sink_allocations",          sink_allocations,          Optimization::allocation_sinking},
    Pass{"sink_partial_escapes",      sink_partial_escapes,      Optimization::partial_escapes},
    Pass{"hoist_invariants",          hoist_invariants,          Optimization::hoisting},
    Pass{"hoist_range_checks",        hoist_range_checks,        Optimization::range_checks},
    Pass{"vectorize_loops",           vectorize_loops,           Optimization::vectors},
    Pass{"remove_dead_stores",        remove_dead_stores,        Optimization::dead_stores},
    Pass{"warm_paths_to_hot_blocks",  warm_paths_to_hot_blocks},
    Pass{"expand_runtime_operations", expand_runtime_operations},
    Pass{"fuse_operands",             fuse_operands,             Optimization::operand_fusion},
};
// clang-format on

void verify_after([[maybe_unused]] std::string_view stage, [[maybe_unused]] const Graph& graph) {
#ifndef NDEBUG
  if (const auto fault = find_fault(graph)) {
    throw DiagnosticError(
        {DiagnosticKind::internal,
         formatted("the IR is malformed after {}: {}\n{}", stage, *fault, graph_text(graph))});
  }
#endif
}

}  // namespace

MachineCode compile(CompiledCode& code, const Value* base, Graph& graph,
                    std::span<std::uint8_t> buffer, Listing* listing) {
  translate(code, base, graph);
  verify_after("translate", graph);
  const std::size_t node_count = graph.node_count();
  for (const Pass& pass : passes) {
    if (pass.optimization && !code.jit.optimizations.has(*pass.optimization)) continue;
    pass.run(graph);
    verify_after(pass.name, graph);
  }
  MachineCode result = emit(graph, code, buffer, listing);
  result.node_count = node_count;
  code.frames = graph.frames;
  return result;
}

}  // namespace ember::jit

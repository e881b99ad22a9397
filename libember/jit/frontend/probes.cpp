// The probes of coverage; see vm/probes.h. All those of one block share an increment, at the first.
// An exit from between them takes back the count of those that it did not reach.
#include "jit/frontend/instructions.h"

namespace ember::jit {

void lower_probe(Walk& walk, int offset) {
  Builder& ir = walk.ir;
  LatestProbe& latest = walk.latest_probe;
  if (latest.run == nullptr || latest.block != ir.current_block()) {
    latest = {&walk.code.probe_runs.emplace_back(), ir.current_block()};
    walk.here.function().machine.probes->add_run(*latest.run);
    const Address count{ir.word(&latest.run->count)};
    ir.store(count, ir.add(ir.load(count), 1));
  } else {
    const auto& nodes = ir.graph.block(latest.block).nodes;
    for (std::size_t index = latest.nodes_before; index < nodes.size(); ++index) {
      if (const std::uint32_t exit = ir.graph[nodes[index]].exit; exit != Node::no_exit)
        ir.graph.exits[exit].unreached_probes = {latest.run, latest.run->counters.size()};
    }
  }
  latest.nodes_before = ir.graph.block(latest.block).nodes.size();
  latest.run->counters.push_back(&counter_of(walk.here.function().code[offset]));
}

}  // namespace ember::jit

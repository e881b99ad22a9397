// From bytecode to a graph: the way in, and as many walks as it takes to get a valid one.
#include <limits>
#include <utility>

#include "jit/compiler.h"
#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

constexpr int optimistic_walks = 6;
constexpr int max_walks = 14;

// One check at the entry makes room for every inlined frame and every direct call. How much that
// takes is known only when the walk is over.
class RoomGuard {
public:
  RoomGuard(Walk& walk, std::size_t limit_offset, Ref used) : ir_(walk.ir) {
    const Ref limit = load_from_thread(walk, limit_offset);
    // No other addition has this operand, so no other shares the node.
    needed_ = ir_.add(used, std::numeric_limits<std::int32_t>::max());
    walk.guards.require({Condition::not_below, limit, needed_}, Speculation::stack_room);
    guard_ = ir_.graph.node_count() - 1;
  }

  void fill_in(std::size_t bytes) {
    const Ref amount = ir_.word(static_cast<std::int64_t>(bytes));
    ir_.graph[needed_].inputs[1] = amount;
    if (bytes == 0) ir_.graph[guard_] = {.block = ir_.graph[guard_].block};
  }

private:
  Builder& ir_;
  Ref needed_;
  Ref guard_;
};

// In the middle of a function, the variables' types are best guessed from what they hold now.
void expect_current_types(Walk& walk, const Value* base) {
  const FunctionAnalysis& analysis = walk.here.analysis();
  const RegisterSet live = analysis.live_before(walk.here.offset()) & ~analysis.shared();
  for (int index = 0; index < walk.here.frame_end(); ++index) {
    if (!live[index] || !base[index].has_payload()) continue;
    const Ref tag = tag_node(base[index].tag);
    walk.guards.require({Condition::equal, load_tag(walk.ir, slot_address(index)), tag},
                        Speculation::entry_state);
    walk.frame.set_slot(index, SymbolicFrame::Slot::stored(tag));
  }
}

// Ranges and vectors need to know the step, which the code before the loop would have shown.
void expect_current_step(Walk& walk, const Value* base) {
  const Instruction& back_edge = walk.here.instruction();
  if (back_edge.opcode != Opcode::for_loop) return;
  const Value& step = base[back_edge.a + 2];
  if (!step.is_integer() || (step.as_integer() != 1 && step.as_integer() != -1)) return;
  walk.guards.require({Condition::equal, word_of(walk, operand(walk, back_edge.a + 2)),
                       walk.ir.word(step.as_integer())},
                      Speculation::entry_state);
  walk.frame.resolve();
}

// From its back edge. What lies around the loop is compiled only if it gets hot itself.
void walk_one_loop(Walk& walk) {
  auto& jumps = walk.here.activation().jumps;
  walk.flow.suspend(jumps[walk.here.offset()]);
  walk_loop(walk, static_cast<int>(*jump_target(walk.here.instruction())));
  while (!jumps.empty()) {
    const int offset = jumps.begin()->first;
    resume_jumps_to(walk, offset);
    begin_instruction(walk, offset);
    leave_to_interpreter(walk);
  }
}

void walk_once(CompiledCode& code, const Value* base, Graph& graph, Findings& findings) {
  Function& function = code.function;
  // It is the passes of a hot loop that were counted, not its entries.
  const float frequency = code.is_loop() ? 1 / Frequencies::passes_per_loop : 1;
  Activation root{function, code.jit.profile_of(function), {frequency, frequency}};
  root.offset = code.is_loop() ? static_cast<int>(function.offset_of(code.entry)) : 0;
  graph.frames.push_back({.function = &function});
  Walk walk(code, graph, findings, root);
  walk.flow.begin_entry(SymbolicFrame(walk.ir), {fuel_margin, fuel_margin}, nullptr);
  walk.guards.check_fuel(root.offset);
  walk.guards.take_snapshot();
  RoomGuard stack_room(walk, offsetof(Thread, stack_limit), frame_base);
  RoomGuard frame_room(walk, offsetof(Thread, last_frame),
                       load_from_thread(walk, offsetof(Thread, frame)));

  constexpr int own_slot = SymbolicFrame::function_slot;
  walk.frame.set_slot(own_slot, SymbolicFrame::Slot::stored(tag_node(Tag::closure)));
  const bool trusts_entry = !walk.here.has_failed(Speculation::entry_state);
  // The only closure of a function can have its upvalues compiled in.
  if (trusts_entry && function.closure_count <= 1) {
    walk.guards.require({Condition::equal, walk.frame.read(own_slot).payload,
                         walk.constants.object(base[own_slot].as_closure())},
                        Speculation::entry_state);
  }
  if (trusts_entry && code.is_loop()) {
    expect_current_types(walk, base);
    expect_current_step(walk, base);
  }
  code.is_loop() ? walk_one_loop(walk) : walk_function(walk);
  walk.loops.check_assumptions(walk.flow.reachable_memory());
  stack_room.fill_in(values_size(code.room.slots));
  frame_room.fill_in(code.room.frames * sizeof(Frame));
}

}  // namespace

void translate(CompiledCode& code, const Value* base, Graph& graph) {
  Findings findings;
  for (int walk = 0; walk < max_walks; ++walk) {
    graph.clear();
    code.continuations.clear();
    code.probe_runs.clear();
    code.assumptions = {};
    code.room = {};
    findings.begin_walk(walk >= optimistic_walks);
    walk_once(code, base, graph, findings);
    if (!is_too_large(graph)) {
      if (findings.walk_is_valid()) return;
    } else if (std::exchange(findings.is_too_large_with_inlining, true)) {
      break;
    }
  }
  throw OverBudget{};
}

}  // namespace ember::jit

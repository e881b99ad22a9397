// A loop's shape in the graph: its peeled first pass, its header's phis, and its back edges.
#include <algorithm>

#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

using Slot = SymbolicFrame::Slot;

constexpr int max_peeled_length = 250;
constexpr std::size_t max_nodes_for_peeling = 3000;
constexpr int max_loop_nesting = 64;

RegisterSet assigned_between(const Prototype& prototype, int first, int last) {
  RegisterSet assigned;
  for (int offset = first; offset <= last; ++offset) {
    Budget::spend(16);
    const Instruction& instruction = prototype.code[offset];
    assigned |= register_use(prototype, instruction).writes;
    // A traversal keeps its position there.
    if (instruction.opcode == Opcode::each_call) assigned.set(instruction.a + 3);
  }
  return assigned;
}

bool is_constant(const Walk& walk, OptionalRef ref) { return ref && walk.ir.constant_of(*ref); }

// No register survives a call, so a loop with one keeps its variables on the stack.
void keep_on_stack(Walk& walk, int index, bool keeps_tag, bool keeps_payload) {
  walk.frame.flush(index);
  const Slot slot = walk.frame.slot(index);
  keeps_payload = keeps_payload && is_constant(walk, slot.payload);
  walk.frame.set_slot(index, !keeps_tag ? Slot{}
                                        : Slot::stored(walk.ir.resolve(slot.tag),
                                                       keeps_payload ? walk.ir.resolve(slot.payload)
                                                                     : OptionalRef()));
}

void keep_in_phis(Walk& walk, int index, bool keeps_tag, BlockIndex header, List<Ref>& arguments) {
  const Tagged value = walk.frame.read(index);
  const Type type = keeps_tag ? payload_type(*known_tag(walk, value)) : Type::word;
  if (!keeps_tag) arguments.push_back(value.tag);
  arguments.push_back(walk.ir.as_type(type, value.payload));
  const Ref tag = keeps_tag ? value.tag : walk.ir.phi(header, Type::word);
  walk.frame.set_slot(index, {.tag = tag, .payload = walk.ir.phi(header, type), .dirty = true});
}

// An innermost loop is entered too often to store such slots on the way in. Around other loops that
// is cheap, and spares every exit inside from listing them.
void keep_unchanged(Walk& walk, int index, bool is_innermost) {
  Slot slot = walk.frame.slot(index);
  if (!is_innermost || !slot.dirty) return walk.frame.flush(index);
  slot.stored_tag = {};  // An earlier pass may have flushed it.
  walk.frame.set_slot(index, slot);
}

// Afterwards, the registers that are both assigned and dirty are those that have phis.
LoopHeader open_loop(Walk& walk, int header_offset, int last, const LoopFindings& findings) {
  const FunctionAnalysis& analysis = walk.here.analysis();
  const RegisterSet assigned =
      assigned_between(walk.here.function().prototype, header_offset, last);
  walk.here.activation().offset = header_offset;
  walk.frame.set_top(std::nullopt);
  walk.guards.check_fuel(header_offset);
  forget_shared_slots(walk);
  const RegisterSet deserves_phi = analysis.live_before(header_offset) &
                                   ~(analysis.shared() & analysis.open_at(header_offset).captured);

  const BlockIndex header =
      walk.ir.new_block(findings.has_call ? root_block : walk.ir.current_block());
  const bool is_innermost = analysis.is_innermost_loop(header_offset);
  List<Ref> arguments;
  walk.frame.drop_from(walk.here.frame_end());
  for (int index = SymbolicFrame::function_slot; index < walk.here.frame_end(); ++index) {
    const int number = index - walk.here.slot_of(0);
    const bool varies = number >= 0 && assigned[number];
    const bool keeps_tag =
        is_constant(walk, walk.frame.slot(index).tag) && !(varies && findings.changes_type[number]);
    if (varies && !deserves_phi[number]) {
      keep_on_stack(walk, index, false, false);
    } else if (findings.has_call) {
      keep_on_stack(walk, index, keeps_tag, !varies);
    } else if (varies) {
      keep_in_phis(walk, index, keeps_tag, header, arguments);
    } else {
      keep_unchanged(walk, index, is_innermost);
    }
  }
  walk.memory.forget(findings.has_call ? ~MemorySet{0} : findings.written);
  walk.flow.enter_loop(header, std::move(arguments));
  return {header, walk.frame, walk.memory.known_classes(), assigned};
}

bool should_peel(const Walk& walk, int header, int last, const LoopFindings& findings) {
  return walk.may(Optimization::loop_peeling) && !findings.has_call &&
         last - header <= max_peeled_length && walk.ir.graph.node_count() < max_nodes_for_peeling &&
         walk.here.analysis().is_innermost_loop(header);
}

// While a loop has no header yet, each back edge is just a jump to the next walk over its body.
// That serves for a way into the middle of the loop, and for the peeled first pass.
void walk_passes(Walk& walk, int header, int last) {
  Activation& activation = walk.here.activation();
  go_to(walk, header);
  const auto inside = activation.jumps.upper_bound(header);
  if (inside != activation.jumps.end() && inside->first <= last) walk_loop_body(walk, header, last);
  resume_jumps_to(walk, header);
  if (!walk.flow.is_reachable()) return;

  LoopFindings& findings = walk.findings.loop(walk.here.site(header));
  const auto walk_body = [&](const LoopHeader* loop_header) {
    walk.loops.inside({activation, header, findings, walk.ir.graph.node_count(), loop_header},
                      [&] { walk_loop_body(walk, header, last); });
  };
  if (should_peel(walk, header, last, findings)) {
    const int inlined_before = walk.inlined_instructions;
    walk_body(nullptr);
    resume_jumps_to(walk, header);
    if (!walk.flow.is_reachable()) return;
    walk.inlined_instructions = inlined_before;  // Both copies should inline the same calls.
  } else {
    // Finding out would take another walk, for the little that is known before such a loop.
    findings.written = all_mutable_memory;
  }
  const LoopHeader loop_header = open_loop(walk, header, last, findings);
  walk_body(&loop_header);
}

}  // namespace

void walk_loop(Walk& walk, int header) {
  if (++walk.loop_nesting > max_loop_nesting) throw OverBudget{};
  walk_passes(walk, header, *walk.here.analysis().loop_end(header));
  --walk.loop_nesting;
}

void close_loop(Walk& walk, const OpenLoop& loop) {
  const LoopHeader& header = *loop.header;
  List<Ref> arguments;
  for (int index = SymbolicFrame::function_slot; index < walk.here.frame_end(); ++index) {
    Budget::spend(2);
    const Slot expected = header.frame.slot(index);
    const int number = index - walk.here.slot_of(0);
    if (!expected.dirty) walk.frame.flush(index);
    if (number < 0 || !header.assigned[number]) continue;
    const bool keeps_tag = expected.tag && walk.ir.graph.is_constant(*expected.tag);
    if (keeps_tag && walk.ir.resolve(walk.frame.slot(index).tag) != expected.tag) {
      loop.findings.changes_type.set(number);
      walk.findings.invalidate_walk();
    }
    if (!expected.dirty) continue;
    const Tagged value = walk.frame.read(index);
    if (!keeps_tag) arguments.push_back(value.tag);
    arguments.push_back(walk.ir.as_type(walk.ir.graph[*expected.payload].type, value.payload));
  }
  walk.frame.set_top(std::nullopt);
  walk.guards.check_fuel(loop.header_offset);
  walk.ir.jump(header.block, std::move(arguments));
  walk.flow.end_path();
}

}  // namespace ember::jit

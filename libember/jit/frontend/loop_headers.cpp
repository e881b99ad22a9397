// The phis of a loop's header, and the arguments that its back edges pass.
#include "jit/frontend/loop_headers.h"

#include "jit/frontend/values.h"

namespace ember::jit {
namespace {

using Slot = SymbolicFrame::Slot;

// A numeric `for` writes only its counter and its variable.
RegisterSet assigned_between(const Prototype& prototype, int first, int last) {
  RegisterSet assigned;
  for (int offset = first; offset <= last; ++offset) {
    Budget::spend(16);
    const Instruction& instruction = prototype.code[offset];
    if (instruction.opcode == Opcode::for_loop) {
      assigned.set(instruction.a).set(instruction.a + 3);
    } else {
      assigned |= register_use(prototype, instruction).writes;
    }
    // A traversal keeps its position there.
    if (instruction.opcode == Opcode::each_call) assigned.set(instruction.a + 3);
  }
  return assigned;
}

// The slot of a numeric loop's variable, if that always equals the counter, and can share its phi.
std::optional<int> find_copy_of_counter(const Walk& walk, int header, int last,
                                        const RegisterSet& in_body) {
  const Instruction& back_edge = walk.here.function().prototype.code[last];
  if (back_edge.opcode != Opcode::for_loop || back_edge.c != header || in_body[back_edge.a] ||
      in_body[back_edge.a + 3])
    return std::nullopt;
  const Slot counter = walk.frame.slot(walk.here.slot_of(back_edge.a));
  const Slot variable = walk.frame.slot(walk.here.slot_of(back_edge.a + 3));
  const bool are_equal =
      counter.payload && counter.payload == variable.payload && counter.tag == variable.tag;
  return are_equal ? std::optional(walk.here.slot_of(back_edge.a + 3)) : std::nullopt;
}

bool is_constant(const Walk& walk, OptionalRef ref) { return ref && walk.ir.constant_of(*ref); }

// No register survives a call, so a loop that mostly calls keeps its variables on the stack.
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
  if (!keeps_tag) walk.ir.graph[tag].is_evidence = true;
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

// The header expected one tag for this register, or had a phi for it, and a back edge has another.
void note_changed_tag(Walk& walk, LoopFindings& findings, int number, Ref expected,
                      OptionalRef actual) {
  const Graph& graph = walk.ir.graph;
  if (graph.is_constant(expected)) {
    findings.changes_type.set(number);
    walk.findings.invalidate_walk();
  }
  const unsigned tags = actual ? possible_tags(walk.ir, *actual, expected) : any_tag;
  const bool may_start_as_integer =
      !graph.is_constant(expected) || expected == tag_node(Tag::integer);
  if (may_start_as_integer && (tags & tag_bit(Tag::floating)) != 0 && (tags & ~number_tags) == 0 &&
      !findings.stays_mixed && !findings.becomes_float[number]) {
    findings.becomes_float.set(number);
    walk.findings.invalidate_walk();
  }
}

}  // namespace

// Afterwards, the registers that are both assigned and dirty are those that have phis.
LoopHeader open_loop(Walk& walk, int header_offset, int last, const LoopFindings& findings,
                     MemorySet changing, bool carries_facts) {
  const FunctionAnalysis& analysis = walk.here.analysis();
  const Prototype& prototype = walk.here.function().prototype;
  const RegisterSet in_body = assigned_between(prototype, header_offset, last - 1);
  const RegisterSet assigned = in_body | assigned_between(prototype, last, last);
  walk.here.activation().offset = header_offset;
  walk.frame.set_top(std::nullopt);
  walk.frame.recorded_frame = 0;  // An earlier pass may have overwritten the records.
  walk.guards.check_fuel(header_offset);
  const Ref fuel_check = walk.ir.graph.node_count() - 1;
  forget_shared_slots(walk);
  const RegisterSet deserves_phi = analysis.live_before(header_offset) &
                                   ~(analysis.shared() & analysis.open_at(header_offset).captured);
  const BlockIndex header =
      walk.ir.new_block(findings.has_call ? root_block : walk.ir.current_block());
  const bool is_innermost = analysis.is_innermost_loop(header_offset);
  std::optional<int> copy_of_counter = find_copy_of_counter(walk, header_offset, last, in_body);
  List<Ref> arguments;
  walk.frame.drop_from(walk.here.frame_end());
  for (int index = SymbolicFrame::function_slot; index < walk.here.frame_end(); ++index) {
    const int number = index - walk.here.slot_of(0);
    const bool varies = number >= 0 && assigned[number];
    const bool keeps_tag =
        is_constant(walk, walk.frame.slot(index).tag) && !(varies && findings.changes_type[number]);
    if (index == copy_of_counter && !(deserves_phi[number] && walk.frame.slot(index - 3).dirty))
      copy_of_counter.reset();
    if (index == copy_of_counter) {
      walk.frame.set_slot(index, walk.frame.slot(index - 3));
    } else if (varies && !deserves_phi[number]) {
      keep_on_stack(walk, index, false, false);
    } else if (findings.has_call && (findings.mostly_calls || !varies)) {
      keep_on_stack(walk, index, keeps_tag, !varies);
    } else if (varies) {
      keep_in_phis(walk, index, keeps_tag, header, arguments);
    } else {
      keep_unchanged(walk, index, is_innermost);
    }
  }
  CarriedFacts carried;
  if (carries_facts && !findings.has_call && walk.may(Optimization::carried_memory))
    carried.choose(walk.ir, walk.memory, header, arguments, ~findings.not_carried, changing);
  walk.memory.forget(findings.has_call ? ~MemorySet{0} : changing);
  walk.flow.enter_loop(header, std::move(arguments));
  const MemorySet known_memory = walk.memory.known_classes();
  carried.assume(walk.ir, walk.memory, header);
  return {header,          walk.frame, known_memory,      assigned,
          copy_of_counter, fuel_check, std::move(carried)};
}

void close_loop(Walk& walk, const OpenLoop& loop) {
  const LoopHeader& header = *loop.header;
  if (!walk.flow.is_dominated_by(header.block) && !std::exchange(loop.findings.has_call, true))
    walk.findings.invalidate_walk();
  List<Ref> arguments;
  for (int index = SymbolicFrame::function_slot; index < walk.here.frame_end(); ++index) {
    Budget::spend(2);
    const Slot expected = header.frame.slot(index);
    const int number = index - walk.here.slot_of(0);
    if (!expected.dirty) walk.frame.flush(index);
    if (number < 0 || !header.assigned[number] || !expected.tag || index == header.copy_of_counter)
      continue;
    const OptionalRef tag = walk.ir.resolve(walk.frame.slot(index).tag);
    if (tag != expected.tag) note_changed_tag(walk, loop.findings, number, *expected.tag, tag);
    if (!expected.dirty) continue;
    const Tagged value = walk.frame.read(index);
    if (!walk.ir.graph.is_constant(*expected.tag)) arguments.push_back(value.tag);
    arguments.push_back(walk.ir.as_type(walk.ir.graph[*expected.payload].type, value.payload));
  }
  for (const CarriedFact* fact : header.carried.pass_on(walk.ir, walk.memory, arguments))
    walk.loops.note_broken(loop, *fact);
  walk.frame.set_top(std::nullopt);
  walk.guards.check_fuel(loop.header_offset);
  walk.ir.jump(header.block, std::move(arguments));
  walk.flow.end_path();
}

}  // namespace ember::jit

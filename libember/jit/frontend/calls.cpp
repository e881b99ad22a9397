// Finding out what is called, and so how to call it.
#include "jit/frontend/calls.h"

#include <algorithm>

#include "jit/frontend/closures.h"
#include "jit/frontend/instructions.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/metamethods.h"

namespace ember::jit {
namespace {

constexpr std::size_t max_dispatched_targets = 6;
constexpr int max_phi_depth = 2;

// Collects the constants that a node may be, through phis. False if it may be anything else.
bool find_constants(const Graph& graph, Ref ref, List<Ref>& found, int depth = 0) {
  if (graph.is_constant(ref)) {
    if (std::find(found.begin(), found.end(), ref) == found.end()) found.push_back(ref);
    return found.size() <= max_dispatched_targets;
  }
  const Block& block = graph.block(graph[ref].block);
  if (graph[ref].operation != Operation::phi || block.kind != Block::Kind::plain ||
      depth > max_phi_depth)
    return false;
  return std::all_of(block.predecessors.begin(), block.predecessors.end(), [&](BlockIndex from) {
    return find_constants(graph, graph.argument_for(ref, from), found, depth + 1);
  });
}

// Lowers the call once for each value that `subject` may have. The last case takes what is left.
template <typename Case>
void call_by_cases(Walk& walk, Ref subject, const List<Ref>& values, Case lower_case) {
  Paths done;
  const Snapshot at_start = walk.guards.save_snapshot();
  for (std::size_t index = 0; index < values.size(); ++index) {
    Paths others;
    if (index + 1 < values.size())
      walk.flow.divert({Condition::not_equal, subject, values[index]}, others);
    walk.guards.restore_snapshot(at_start);
    if (walk.flow.is_reachable()) lower_case(index);
    walk.flow.suspend(done);
    walk.flow.resume(others);
  }
  walk.flow.resume(done);
}

// A polymorphic method is one of a few constants, each of which can be inlined.
bool dispatch_on_callee(Walk& walk, const Call& call) {
  const Tagged callee = walk.frame.read(call.slot);
  List<Ref> targets;
  if (known_tag(walk, callee) != Tag::closure ||
      !find_constants(walk.ir.graph, callee.payload, targets) || targets.size() < 2) {
    return false;
  }
  call_by_cases(walk, callee.payload, targets, [&](std::size_t index) {
    walk.frame.write(call.slot, {callee.tag, targets[index]});
    call_value(walk, call);
  });
  return true;
}

Ref code_of(Walk& walk, Ref closure) {
  return load_member(walk, Memory::immutable, closure, offsetof(Closure, code));
}

// A closure points at the Code, which is not where the Object inside that is.
Ref code_constant(Walk& walk, Code* code) {
  walk.constants.object(code);
  return walk.ir.word(code);
}

// Empty unless all can be inlined: choosing among direct calls is no quicker than one by pointer.
// Callees that inline others in turn would cost more to compile than they save.
List<Function*> callees_to_inline(Walk& walk, const Call& call) {
  const Callees* callees = walk.here.function().callees_met_at(&walk.here.feedback());
  if (callees == nullptr || callees->codes.size() > Callees::max_count ||
      !walk.may(Optimization::several_callees) || !is_plain_call(walk, call)) {
    return {};
  }
  List<Function*> functions;
  for (Code* code : callees->codes) {
    Function* function = function_with_feedback(code);
    if (function == nullptr || !should_inline(walk, call, *function) || !is_small_leaf(*function))
      return {};
    functions.push_back(function);
  }
  const auto is_put_off = [&](Function* each) { return put_off_inlining(walk, call, *each); };
  return std::ranges::any_of(functions, is_put_off) ? List<Function*>() : functions;
}

// A callback is often one of a few functions. Once the sample has proved incomplete, there is a
// last case for any other.
bool dispatch_on_code(Walk& walk, const Call& call) {
  const List<Function*> functions = callees_to_inline(walk, call);
  if (functions.empty()) return false;
  const Ref code = code_of(walk, walk.guards.expect(walk.frame.read(call.slot), Tag::closure));
  List<Ref> codes;
  for (Function* function : functions) codes.push_back(code_constant(walk, function));
  if (walk.here.has_failed(Speculation::sampled_callee)) codes.push_back(code);
  call_by_cases(walk, code, codes, [&](std::size_t index) {
    if (index == functions.size()) return call_out_of_line(walk, call, nullptr);
    walk.guards.require({Condition::equal, code, codes[index]}, Speculation::sampled_callee);
    call_closure(walk, call, *functions[index]);
  });
  return true;
}

void expect_only_target(Walk& walk, const Call& call) {
  const VmInstruction& feedback = walk.here.feedback();
  const Tagged callee = walk.frame.read(call.slot);
  if (feedback.has_seen(seen::many_targets) || feedback.target == nullptr ||
      walk.ir.graph.is_constant(callee.payload) || code_of_new_closure(walk, callee) != nullptr) {
    return;
  }
  const Tag tag = feedback.target->kind == ObjectKind::closure ? Tag::closure : Tag::native;
  walk.guards.require(
      {Condition::equal, walk.guards.expect(callee, tag), walk.constants.object(feedback.target)});
}

bool call_intrinsic(Walk& walk, const Call& call, Native& native) {
  if (native.intrinsic == Intrinsic::pcall || native.intrinsic == Intrinsic::xpcall)
    return inline_protected_call(walk, call, native.intrinsic == Intrinsic::xpcall);
  const auto results = lower_intrinsic(walk, call, native);
  if (!results) return false;
  need_room(walk, call.slot + *results, 1);  // At the depth limit the call would have overflowed.
  if (call.is_tail) {
    close_upvalues(walk, 0);
    return_values(walk, call.slot, *results);
    return true;
  }
  for (int index = *results; index < call.wanted; ++index) walk.frame.write(call.slot + index, nil);
  walk.frame.set_top(call.wanted == all_results ? std::optional(call.slot + *results)
                                                : std::nullopt);
  return true;
}

}  // namespace

bool is_plain_call(const Walk& walk, const Call& call) {
  const Instruction& instruction = walk.here.instruction();
  return (instruction.opcode == Opcode::call || instruction.opcode == Opcode::tail_call) &&
         !walk.here.feedback().has_seen(seen::metamethod) &&
         call.slot == walk.here.slot_of(instruction.a);
}

Function* function_with_feedback(Code* code) {
  auto* function =
      code != nullptr && code->backend.runs_bytecode ? static_cast<Function*>(code) : nullptr;
  return function != nullptr && function->is_linked() ? function : nullptr;
}

Function* expect_function(Walk& walk, Tagged callee, bool trusts_feedback) {
  if (known_tag(walk, callee) == Tag::closure) {
    if (const Closure* closure = walk.constants.known_closure(callee.payload))
      return function_with_feedback(closure->code);
    if (Code* code = code_of_new_closure(walk, callee)) return function_with_feedback(code);
  }
  const VmInstruction& feedback = walk.here.feedback();
  if (!trusts_feedback || feedback.has_seen(seen::many_codes) || feedback.code == nullptr)
    return nullptr;
  const Ref closure = walk.guards.expect(callee, Tag::closure);
  const Ref code = code_of(walk, closure);
  walk.guards.require({Condition::equal, code, code_constant(walk, feedback.code)});
  return function_with_feedback(feedback.code);
}

Ref intrinsic_of(Walk& walk, Ref native) {
  const Native* known = walk.constants.known_native(native);
  return known != nullptr
             ? walk.ir.word(static_cast<int>(known->intrinsic))
             : load_member(walk, Memory::immutable, native, offsetof(Native, intrinsic), 1);
}

int count_values(Walk& walk, int first_register) {
  const Instruction& instruction = walk.here.instruction();
  if (instruction.b != all_values) return instruction.b;
  const Instruction& producer = (&instruction)[is_probe((&instruction)[-1]) ? -2 : -1];
  if (!walk.frame.top() && producer.opcode == Opcode::call &&
      !walk.here.has_failed(Speculation::value_count)) {
    const int after_one_result = walk.here.slot_of(producer.a + 1);
    walk.guards.require({Condition::equal, load_from_thread(walk, offsetof(Thread, top)),
                         slot_pointer(walk.ir, after_one_result)},
                        Speculation::value_count);
    walk.frame.set_top(after_one_result);
  }
  return walk.frame.top() ? *walk.frame.top() - walk.here.slot_of(first_register) : all_values;
}

void copy_slots(Walk& walk, int to, int from, int count) {
  for (int done = 0; done < count; ++done) {
    const int index = to < from ? done : count - 1 - done;
    walk.frame.write(to + index, walk.frame.read(from + index));
  }
}

void need_room(Walk& walk, int slots, int frames) {
  if (!walk.flow.is_reachable()) return;
  CompiledCode::Room& room = walk.code.room;
  room.slots = std::max(room.slots, slots);
  room.frames =
      std::max(room.frames, frames + walk.ir.graph.frames[walk.here.activation().frame].depth);
}

void lower_call(Walk& walk) {
  const auto [opcode, a, b, c] = walk.here.instruction();
  const Activation& activation = walk.here.activation();
  const bool is_tail = opcode == Opcode::tail_call;
  // The verifier lets no variable wait for its `__close` at a tail call.
  if (is_tail && activation.returns == nullptr && activation.function.has_varargs)
    return leave_to_interpreter(walk);
  const int wanted = !is_tail                        ? c
                     : activation.returns != nullptr ? activation.returns->wanted
                                                     : all_results;
  call_value(walk, {walk.here.slot_of(a), count_values(walk, a + 1), wanted, is_tail,
                    &walk.here.feedback() + 1});
}

void call_value(Walk& walk, const Call& call) {
  if (!walk.flow.is_reachable()) return;
  if (call.count == all_values) return call_out_of_line(walk, call, nullptr);
  if (dispatch_on_callee(walk, call)) return;

  const VmInstruction& feedback = walk.here.feedback();
  const bool trusts_feedback =
      !walk.here.has_failed(Speculation::feedback) && !feedback.has_seen(seen::metamethod);
  if (trusts_feedback) expect_only_target(walk, call);
  const Tagged callee = walk.frame.read(call.slot);
  Native* native = known_tag(walk, callee) == Tag::native
                       ? walk.constants.known_native(callee.payload)
                       : nullptr;
  if ((native != nullptr && call_intrinsic(walk, call, *native)) ||
      call_in_place(walk, call, native) || call_table(walk, call)) {
    return;
  }
  const bool expects_closure = trusts_feedback && !feedback.has_seen(seen::native_target);
  if (Function* function = expect_function(walk, callee, expects_closure))
    return call_closure(walk, call, *function);
  if (!expects_closure || !dispatch_on_code(walk, call)) call_out_of_line(walk, call, nullptr);
}

void call_closure(Walk& walk, const Call& call, Function& function) {
  walk.constants.object(&function);
  if (should_inline(walk, call, function) && !put_off_inlining(walk, call, function))
    return inline_call(walk, call, function);
  call_out_of_line(walk, call, &function);
}

}  // namespace ember::jit

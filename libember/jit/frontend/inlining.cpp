// Which calls to inline, and walking a callee in the place of its call.
#include <algorithm>

#include "jit/frontend/calls.h"
#include "jit/frontend/closures.h"
#include "jit/frontend/instructions.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

// In instructions that have run, since only those are compiled.
constexpr int max_inlined_length = 80;
constexpr int small_function_length = 24;
constexpr int tiny_function_length = 10;  // No longer than the call that it replaces.
constexpr int inlining_allowance = 130;
constexpr int max_inlining_depth = 8;
constexpr int max_recursive_inlining = 2;

int executed_length(const Function& function) {
  Budget::spend(function.code.size());
  const auto has_run = [](const VmInstruction& each) { return each.has_seen(seen::executed); };
  return static_cast<int>(std::count_if(function.code.begin(), function.code.end(), has_run));
}

// The longer the callee, the more often it must be called. A loop gains from losing any call.
bool is_too_rare_to_inline(const Walk& walk, int length) {
  constexpr float length_for_one_call_per_entry = 400;
  const Frequencies& frequencies = walk.here.frequencies();
  const float worthwhile = frequencies.current() * length_for_one_call_per_entry;
  return static_cast<float>(length - tiny_function_length) > worthwhile &&
         (walk.loops.empty() || frequencies.share() < max_rare_share);
}

int add_frame(Walk& walk, const InlinedFrame& frame) {
  walk.ir.graph.frames.push_back(frame);
  return static_cast<int>(walk.ir.graph.frames.size() - 1);
}

InlinedFrame frame_above(const Walk& walk, int below, const Call& call,
                         const VmInstruction* position) {
  return {.caller = below,
          .depth = walk.ir.graph.frames[below].depth + 1,
          .base = call.slot + 1,
          .call = position,
          .return_to = call.return_to,
          .wanted = static_cast<std::int16_t>(call.wanted)};
}

// As Thread::arrange_arguments does. The frame's base is just above the callee to begin with.
void arrange_arguments(Walk& walk, InlinedFrame& frame, int count) {
  const int callee = frame.base - 1;
  const int parameters = frame.function->parameter_count;
  for (int index = count; index < parameters; ++index) walk.frame.write(callee + 1 + index, nil);
  frame.vararg_count = 0;
  if (!frame.function->has_varargs) return;
  frame.vararg_count = std::max(count - parameters, 0);
  frame.base += parameters + frame.vararg_count + 1;
  copy_slots(walk, frame.base - 1, callee, parameters + 1);
  for (int index = 1; index <= parameters; ++index) walk.frame.write(callee + index, nil);
}

void walk_callee(Walk& walk, const Call& call, Function& function, InlinedFrame frame,
                 ReturnTarget* returns) {
  Activation& current = walk.here.activation();
  walk.inlined_instructions += executed_length(function);
  frame.function = &function;
  arrange_arguments(walk, frame, call.count);
  Activation callee{.function = function,
                    .profile = walk.jit.profile_of(function),
                    .frequencies = current.frequencies.for_callee(),
                    .caller = call.is_tail ? current.caller : &current,
                    .inlined_by = &current,
                    .call_site = walk.here.call_site(function),
                    .frame = add_frame(walk, frame),
                    .base = frame.base,
                    .returns = returns};
  walk.frame.set_top(std::nullopt);
  walk.here.within(callee, [&] {
    need_room(walk, walk.here.frame_end(), 0);
    walk_function(walk);
  });
}

// The callee takes over the current frame, and its returns.
void inline_tail_call(Walk& walk, const Call& call, Function& function) {
  ReturnTarget* returns = walk.here.activation().returns;
  InlinedFrame frame = walk.ir.graph.frames[walk.here.activation().frame];
  close_upvalues(walk, 0);
  frame.base = (returns != nullptr ? returns->slot : SymbolicFrame::function_slot) + 1;
  frame.flags |= Frame::tail_called;
  copy_slots(walk, frame.base - 1, call.slot, call.count + 1);
  if (returns == nullptr) mark_root_frame_tail_called(walk);
  walk_callee(walk, call, function, frame, returns);
}

// Guards what the frame of a `pcall` would otherwise have to record, for an error to restore.
void expect_plain_thread(Walk& walk) {
  for (const std::size_t flag :
       {offsetof(Thread, handling_error), offsetof(Thread, hook.running)}) {
    walk.guards.require(is_zero(load_member(walk, Memory::immutable, current_thread, flag, 1)),
                        Speculation::inlined_pcall);
  }
}

// `xpcall` keeps its handler below the function that it calls.
void put_handler_first(Walk& walk, const Call& call) {
  static_assert(tag_node(Tag::native) == tag_node(Tag::closure) + 1);
  const Tagged handler = walk.frame.read(call.argument_slot(2));
  walk.guards.require({Condition::below, walk.ir.add(handler.tag, -static_cast<int>(Tag::closure)),
                       walk.ir.word(2)},
                      Speculation::inlined_pcall);
  copy_slots(walk, call.argument_slot(2), call.argument_slot(1), 1);
  walk.frame.write(call.argument_slot(1), handler);
}

}  // namespace

bool should_inline(Walk& walk, const Call& call, Function& function) {
  if (!walk.flow.is_reachable() || !walk.may(Optimization::inlining) ||
      walk.findings.is_too_large_with_inlining || function.code.size() > 4UL * max_inlined_length ||
      !walk.findings.may_inline(walk.here.call_site(function)) ||
      (call.is_tail && !walk.here.returns_to_compiled_code() && function.has_varargs) ||
      call.slot + call.count + 2 * function.prototype.register_count + 16 > Thread::kept_slots) {
    return false;
  }
  int depth = 0;
  int recursions = 0;
  for (const Activation* each = &walk.here.activation(); each != nullptr; each = each->inlined_by) {
    ++depth;
    recursions += &each->function == &function ? 1 : 0;
  }
  const int length = executed_length(function);
  if (length == 0 || length > max_inlined_length || depth > max_inlining_depth) return false;
  if (is_too_rare_to_inline(walk, length)) return false;
  if (recursions > 0 &&
      (recursions > max_recursive_inlining || recursions * length > 2 * small_function_length ||
       walk.jit.profile_of(function).analysis.has_loops())) {
    return false;
  }
  // Calls inside loops may go further, and those of small functions further still.
  const int factor = length <= small_function_length && recursions == 0 ? 4
                     : walk.loops.empty()                               ? 1
                                                                        : 2;
  return walk.inlined_instructions + length <= inlining_allowance * factor;
}

bool is_small_leaf(const Function& function) {
  const auto is_call_of_closure = [&](const VmInstruction& each) {
    const Opcode opcode = function.instruction_at(&each).opcode;
    return (opcode == Opcode::call || opcode == Opcode::tail_call) &&
           each.has_seen(seen::closure_target);
  };
  return executed_length(function) <= small_function_length &&
         std::ranges::none_of(function.code, is_call_of_closure);
}

bool put_off_inlining(Walk& walk, const Call& call, const Function& function) {
  if (walk.jit.deserves_full_inlining(walk.jit.profile_of(walk.code.function)) ||
      executed_length(function) <= tiny_function_length || !is_plain_call(walk, call)) {
    return false;
  }
  const Address counter{walk.ir.word(&walk.code.call_allowance)};
  const Ref left = walk.ir.add(walk.ir.load(counter), -1);
  walk.ir.store(counter, left);
  walk.guards.require({Condition::not_less, left, zero}, Speculation::not_hot);
  return true;
}

void inline_call(Walk& walk, const Call& call, Function& function) {
  if (call.is_tail) return inline_tail_call(walk, call, function);
  ReturnTarget returns{call.slot, call.wanted, false};
  walk_callee(walk, call, function,
              frame_above(walk, walk.here.activation().frame, call, &walk.here.feedback()),
              &returns);
  walk.flow.resume(returns.paths);
}

// Nothing here handles errors. One is raised only after an exit or in a call that is out of line,
// when the frames are in place, and it then finds that of `pcall` among them.
bool inline_protected_call(Walk& walk, const Call& call, bool has_handler) {
  const int own_arguments = has_handler ? 2 : 1;
  if (walk.here.instruction().opcode != Opcode::call || call.count < own_arguments ||
      walk.here.has_failed(Speculation::inlined_pcall)) {
    return false;
  }
  Function* function = expect_function(walk, walk.frame.read(call.argument_slot(1)),
                                       !walk.here.has_failed(Speculation::feedback));
  const Call inner{call.slot + own_arguments, call.count - own_arguments, all_results, false,
                   has_handler ? &continuations::finish_xpcall : &continuations::finish_pcall};
  if (function == nullptr || !should_inline(walk, inner, *function)) return false;
  expect_plain_thread(walk);
  if (has_handler) put_handler_first(walk, call);

  walk.constants.object(function);
  const int own_frame =
      add_frame(walk, frame_above(walk, walk.here.activation().frame, call, &walk.here.feedback()));
  ReturnTarget returns{inner.slot, all_results, true};
  walk_callee(walk, inner, *function, frame_above(walk, own_frame, inner, inner.return_to),
              &returns);
  walk.flow.resume(returns.paths);
  if (!walk.flow.is_reachable()) return true;

  const auto top = walk.frame.top();
  if (!top || is_charged_for(*top - inner.slot)) {
    walk.findings.forbid_inlining(walk.here.call_site(*function));
    return true;
  }
  const int count = 1 + *top - inner.slot;
  walk.frame.write(call.slot, tagged(Tag::boolean_true, zero));
  copy_slots(walk, call.slot + 1, inner.slot, count - 1);
  for (int index = count; index < call.wanted; ++index) walk.frame.write(call.slot + index, nil);
  walk.frame.set_top(call.wanted == all_results ? std::optional(call.slot + count) : std::nullopt);
  return true;
}

}  // namespace ember::jit

// The general paths of calls, returns and coroutine switches.
#include "vm/control.h"

#include <algorithm>
#include <utility>

#include "runtime/c_function.h"
#include "runtime/coroutine.h"
#include "vm/calls.h"
#include "vm/machine.h"

namespace ember {
namespace {

VmInstruction* run_native(Thread& thread, VmInstruction* pc);
VmInstruction* finish_coroutine(Thread& thread, VmInstruction* pc);

EMBER_HANDLER(run_native_quickly) {
  EMBER_EXPECT_OR(slow_handler<run_native>, !is_watching_natives(*thread));
  EMBER_DEFER(run_native_handler);
}

const VmInstruction after_coroutine_body = continuations::make(slow_handler<finish_coroutine>);

EMBER_HANDLER(leave) {
  thread->state.meter.fuel = fuel;
  return pc;
}

// Only the VM's own threads and closures can be run inside its loop.
bool is_machine(const Backend* backend) { return backend->runs_bytecode; }

VmInstruction* run_native(Thread& thread, VmInstruction* /*pc*/) {
  if (is_watching_natives(thread)) [[unlikely]]
    observe_native_call(thread);
  return carry_out(thread, invoke_native(thread));
}

// Ends a frame whose last act was a call, with that call's results.
VmInstruction* return_results(Thread& thread, VmInstruction* /*pc*/) {
  const Frame& frame = *thread.frame;
  const Code* code = frame.code();
  const Value* first =
      code != nullptr ? &at(frame.base, as_instruction(frame.position)->a) : frame.base;
  const auto count = static_cast<int>(thread.top - first);
  if (code == nullptr) return finish_native(thread, count);
  if (thread.hooked && thread.hook.on_return) {
    thread.run_transfer_hook(HookEvent::return_from, first, count);
  }
  return finish_call(thread, count);
}

EMBER_HANDLER(return_results_quickly) {
  EMBER_EXPECT_OR(slow_handler<return_results>, base[-1].is_closure() && !thread->hooked);
  EMBER_TAIL return_tail_results(as_instruction(thread->frame->position), thread, base, fuel);
}

VmInstruction* enter_closure(Thread& thread, Function& function, HookEvent event) {
  thread.arrange_arguments(function.prototype.register_count);
  if (!is_observed(thread)) [[likely]]
    return function.entry;
  VmInstruction* first = function.observed_code(thread.state);
  if (thread.hooked) observe_frames(thread);
  if (thread.hooked && thread.hook.on_call) {
    thread.run_transfer_hook(event, thread.frame->base, function.parameter_count);
  }
  return first;
}

// Null for a function that the VM does not enter as one of its own.
Function* linked_callee(Thread& thread, const Value& callee) {
  if (!callee.is_closure() || !is_machine(&callee.as_closure()->code->backend)) return nullptr;
  auto* function = static_cast<Function*>(callee.as_closure()->code);
  if (!function->is_linked()) [[unlikely]]
    function->link(thread.state);
  return function;
}

[[gnu::noinline]] VmInstruction* start_any_call(Thread& thread, std::size_t slot, int wanted,
                                                const VmInstruction* after,
                                                std::uint16_t frame_flags) {
  if (!thread.at(slot).is_function() && !thread.resolve_callee(slot)) [[unlikely]] {
    return as_instruction(&continuations::raise_again);
  }
  Function* function = linked_callee(thread, thread.at(slot));
  if (function == nullptr && thread.at(slot).is_closure()) [[unlikely]] {
    ++thread.unyieldable_calls;
    thread.at(slot).as_closure()->code->backend.call(thread, slot, wanted, frame_flags);
    --thread.unyieldable_calls;
    return as_instruction(after);
  }
  thread.push_frame(slot, wanted);
  thread.frame->return_to = after;
  thread.frame->flags = frame_flags;
  return function != nullptr ? enter_closure(thread, *function, HookEvent::call)
                             : as_instruction(&continuations::before_native);
}

VmInstruction* finish_coroutine(Thread& thread, VmInstruction* /*pc*/) {
  const auto count = static_cast<int>(thread.top - thread.frames->base);
  return leave_coroutine(thread, {Transfer::Kind::returned, count}, continuations::leave_returned);
}

VmInstruction* raise_again(Thread& thread, VmInstruction* /*pc*/) { return raise(thread); }

VmInstruction* continue_native(Thread& thread, VmInstruction* /*pc*/) {
  return carry_out(thread, continue_c_function(thread));
}

// For a frame that yielded from a hook, or that has a continuation.
[[gnu::noinline]] VmInstruction* continue_frame(Thread& coroutine, int count) {
  if ((coroutine.frame->flags & Frame::yielded_in_hook) == 0) {
    return as_instruction(&continuations::continue_native);
  }
  coroutine.top -= count;
  return as_instruction(coroutine.frame->position);
}

}  // namespace

const VmInstruction continuations::before_native = continuations::make(run_native_quickly);
const VmInstruction continuations::continue_native =
    continuations::make(slow_handler<ember::continue_native>);
const VmInstruction continuations::leave_returned = continuations::make(leave);
const VmInstruction continuations::leave_yielded = continuations::make(leave);
const VmInstruction continuations::leave_failed = continuations::make(leave);
const VmInstruction continuations::raise_again =
    continuations::make(slow_handler<ember::raise_again>);
const VmInstruction continuations::return_results = continuations::make(return_results_quickly);

[[gnu::noinline]] VmInstruction* start_call(Thread& thread, std::size_t slot, int wanted,
                                            const VmInstruction* after, std::uint16_t frame_flags) {
  Value* base = &thread.at(slot) + 1;
  if (base[-1].is_native() && thread.frame != thread.last_frame) {
    *++thread.frame = {base, nullptr, after, static_cast<std::int16_t>(wanted), frame_flags, 0};
    return as_instruction(&continuations::before_native);
  }
  if (!base[-1].is_closure() || thread.frame == thread.last_frame || is_observed(thread) ||
      !can_enter_at_once(&thread, base[-1].as_closure()->code, base, thread.top - base)) {
    return start_any_call(thread, slot, wanted, after, frame_flags);
  }
  *++thread.frame = {base, nullptr, after, static_cast<std::int16_t>(wanted), frame_flags, 0};
  return function_of(base).entry;
}

VmInstruction* start_tail_call(Thread& thread, std::size_t slot) {
  thread.close_upvalues(thread.frame->base);
  if (!thread.at(slot).is_function() && !thread.resolve_callee(slot)) return raise(thread);
  Function* function = linked_callee(thread, thread.at(slot));
  // A native function runs above its caller, so that its errors have a position.
  if (function == nullptr)
    return start_call(thread, slot, all_results, &continuations::return_results);

  Value* destination = thread.result_slot();
  thread.top = std::copy(&thread.at(slot), thread.top, destination);
  Frame& frame = *thread.frame;
  frame.base = destination + 1;
  frame.position = nullptr;
  frame.flags |= Frame::tail_called;
  frame.vararg_count = 0;
  return enter_closure(thread, *function, HookEvent::tail_call);
}

VmInstruction* finish_call(Thread& thread, int count) {
  VmInstruction* after = as_instruction(thread.frame->return_to);
  thread.pop_frame(count);
  return after;
}

VmInstruction* finish_native(Thread& thread, int count) {
  if (is_watching_natives(thread)) [[unlikely]] {
    if (thread.hooked) observe_frames(thread);  // C code sets a hook without telling the VM.
    observe_native_return(thread, count);
  }
  return pop_frame(&thread, thread.frame->base - 1, thread.top - count, count);
}

// Flattened for the sake of coroutine switches.
[[gnu::flatten]] VmInstruction* carry_out(Thread& thread, Outcome outcome) {
  switch (outcome.action) {
    case Outcome::Action::return_values: return finish_native(thread, outcome.count);
    case Outcome::Action::raise: return raise(thread);
    case Outcome::Action::protect: return start_protected_call(thread, false);
    case Outcome::Action::protect_with_handler: return start_protected_call(thread, true);
    case Outcome::Action::call:
      return start_call(thread, begin_final_call(thread, outcome.count), outcome.wanted,
                        &continuations::return_results);
    case Outcome::Action::resume: {
      Thread& coroutine = *thread.state.current;
      if (!is_machine(coroutine.backend)) break;
      coroutine.frames->return_to = nullptr;
      return continue_coroutine(coroutine, outcome.count);
    }
    case Outcome::Action::yield:
      if (!is_machine(thread.backend)) break;
      return start_yield(thread, outcome.count);
    case Outcome::Action::wait: return start_wait(thread.state);
    case Outcome::Action::proceed:
      if (!is_machine(thread.backend)) break;
      return as_instruction(&continuations::continue_native);
    case Outcome::Action::recover:
      if (!is_machine(thread.backend)) break;
      return catch_error(thread, outcome.count);
  }
  return finish_native(thread, complete_outcome(thread, outcome));
}

VmInstruction* start_yield(Thread& coroutine, int count) {
  assert(coroutine.is_yieldable());
  // The C function that started this dispatch loop must leave first. It then yields again.
  if (coroutine.continuable_calls > 0) [[unlikely]] {
    coroutine.transfer_count = count;
    return as_instruction(&continuations::leave_yielded);
  }
  return leave_coroutine(coroutine, {Transfer::Kind::yielded, count}, continuations::leave_yielded);
}

VmInstruction* continue_coroutine(Thread& coroutine, int count) {
  if (!coroutine.started) {
    return start_call(coroutine, coroutine.size() - count - 1, all_results, &after_coroutine_body);
  }
  if (is_observed(coroutine)) [[unlikely]]
    observe_frames(coroutine);
  if ((coroutine.frame->flags & (Frame::has_continuation | Frame::yielded_in_hook)) != 0)
      [[unlikely]]
    return continue_frame(coroutine, count);
  return finish_native(coroutine, count);
}

// The bottom frame of a coroutine returns to the end of the dispatch loop, if C++ resumed it.
VmInstruction* leave_coroutine(Thread& coroutine, Transfer transfer, const VmInstruction& way_out) {
  if (coroutine.frames->return_to != nullptr) [[unlikely]] {
    coroutine.transfer_count = transfer.count;
    return as_instruction(&way_out);
  }
  Thread& resumer = *coroutine.resumer;
  const Outcome outcome = finish_resume(coroutine, transfer);
  if (outcome.action == Outcome::Action::return_values)
    return finish_native(resumer, outcome.count);
  return as_instruction(&continuations::raise_again);
}

}  // namespace ember

#include "vm/control.h"

#include <algorithm>
#include <utility>

#include "runtime/coroutine.h"
#include "vm/machine.h"

namespace ember {
namespace {

// A native frame has no use for `position` or `vararg_count`. That of `pcall` keeps its step in the
// one, and in the other and its flags what an error must restore.
constexpr std::uint16_t hook_was_running = Frame::first_backend_flag;
constexpr std::uint16_t was_handling_error = Frame::first_backend_flag << 1;

Linked* run_native(Thread& thread, Linked* step);
Linked* finish_pcall(Thread& thread, Linked* step);
Linked* continue_unwinding(Thread& thread, Linked* step);
Linked* return_results(Thread& thread, Linked* step);
Linked* finish_coroutine(Thread& thread, Linked* step);

const Linked native_step = steps::make(slow_handler<run_native>);
const Linked pcall_step = steps::make(slow_handler<finish_pcall>);
const Linked xpcall_step = steps::make(slow_handler<finish_pcall>);
const Linked unwinding_step = steps::make(slow_handler<continue_unwinding>);
const Linked results_step = steps::make(slow_handler<return_results>);
const Linked coroutine_step = steps::make(slow_handler<finish_coroutine>);

EMBER_HANDLER(leave) {
  thread->state.meter.fuel = fuel;
  return pc;
}

bool is_watching_natives(const Thread& thread) { return thread.hooked || thread.state.traces.host; }

// Only the VM's own threads and closures can be run inside its loop.
bool is_machine(const Backend* backend) { return backend->runs_bytecode; }

Linked* finish_native(Thread& thread, int count) {
  if (is_watching_natives(thread)) [[unlikely]]
    observe_native_return(thread, count);
  return finish_call(thread, count);
}

Linked* run_native(Thread& thread, Linked* /*step*/) {
  if (is_watching_natives(thread)) [[unlikely]]
    observe_native_call(thread);
  return carry_out(thread, invoke_native(thread));
}

// Ends a frame whose last act was a call, with that call's results.
Linked* return_results(Thread& thread, Linked* /*step*/) {
  const Frame& frame = *thread.frame;
  const Code* code = frame.code();
  const Value* first = code != nullptr ? &at(frame.base, as_linked(frame.position)->a)
                                       : frame.base + frame.vararg_count;
  const auto count = static_cast<int>(thread.top - first);
  if (code == nullptr) return finish_native(thread, count);
  if (thread.hooked && thread.hook.on_return) {
    thread.run_transfer_hook(HookEvent::return_from, first, count);
  }
  return finish_call(thread, count);
}

Linked* enter_closure(Thread& thread, Function& function, HookEvent event) {
  thread.arrange_arguments(function.prototype.register_count);
  if (!is_observed(thread)) [[likely]]
    return function.entry;
  Linked* first = function.observed_code(thread.state);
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

std::size_t protected_slot(const Thread& thread) {
  return thread.frame->base - thread.stack + (thread.frame->position == &xpcall_step ? 1 : 0);
}

Linked* start_protected_call(Thread& thread, const Linked& step) {
  Frame& frame = *thread.frame;
  frame.position = &step;
  frame.vararg_count = thread.unyieldable_calls;
  frame.flags |= (thread.hook.running ? hook_was_running : 0) |
                 (thread.handling_error ? was_handling_error : 0);
  return start_call(thread, protected_slot(thread), all_results, &step);
}

Linked* leave_protected_call(Thread& thread, bool succeeded) {
  const std::size_t slot = protected_slot(thread);
  thread.frame->position = nullptr;
  if (is_watching_natives(thread)) [[unlikely]] {
    return finish_native(thread, finish_protected_call(thread, slot, succeeded));
  }
  thread.state.charge_values(thread.size() - slot);  // A halt must find the frame whole.
  // What lay below the results, `pcall` itself or the handler, is no longer needed.
  thread.at(slot - 1) = Value::boolean(succeeded);
  return finish_call(thread, static_cast<int>(thread.size() - slot + 1));
}

Linked* finish_pcall(Thread& thread, Linked* /*step*/) {
  return leave_protected_call(thread, true);
}

// The error value is on top, or just below the result of a `__close`. Each of those may yield, or
// fail and so replace it.
Linked* continue_unwinding(Thread& thread, Linked* step) {
  if (step != nullptr) thread.pop();
  const std::size_t slot = protected_slot(thread);
  const Value error = thread.pop();
  const bool closing = thread.has_variable_to_close(slot);
  thread.set_size(closing ? thread.to_close[thread.to_close_count - 1] + 1 : slot);
  thread.push(error);
  if (!closing) return leave_protected_call(thread, false);
  const std::size_t call_slot = thread.size();
  thread.push_close_call(error);
  return start_call(thread, call_slot, 1, &unwinding_step);
}

Linked* catch_error(Thread& thread, std::size_t depth) {
  if (thread.frames[depth].position == &xpcall_step) {
    thread.run_message_handler(thread.frames[depth].base - thread.stack);
  }
  const Frame& frame = thread.frames[depth];
  thread.unwind({0, depth, frame.vararg_count, (frame.flags & hook_was_running) != 0,
                 (frame.flags & was_handling_error) != 0});
  thread.close_upvalues(thread.stack + protected_slot(thread));
  thread.push(std::exchange(thread.state.error.value, Value()));
  return continue_unwinding(thread, nullptr);
}

// The bottom frame of a coroutine says whether C++ or the dispatch loop resumed it.
Linked* leave_coroutine(Thread& coroutine, Transfer transfer, const Linked& way_out) {
  if (coroutine.frames->return_to != nullptr) [[unlikely]] {
    coroutine.frames->vararg_count = transfer.count;
    return as_linked(&way_out);
  }
  Thread& resumer = *coroutine.resumer;
  const Outcome outcome = finish_resume(coroutine, transfer);
  if (outcome.action == Outcome::Action::return_values)
    return finish_native(resumer, outcome.count);
  return as_linked(&steps::raise_again);
}

Linked* finish_coroutine(Thread& thread, Linked* /*step*/) {
  const auto count = static_cast<int>(thread.top - thread.frames->base);
  return leave_coroutine(thread, {Transfer::Kind::returned, count}, steps::leave_returned);
}

Linked* raise_step(Thread& thread, Linked* /*step*/) { return raise(thread); }

}  // namespace

const Linked steps::leave_returned = steps::make(leave);
const Linked steps::leave_yielded = steps::make(leave);
const Linked steps::leave_failed = steps::make(leave);
const Linked steps::raise_again = steps::make(slow_handler<raise_step>);

Linked* start_call(Thread& thread, std::size_t slot, int wanted, const Linked* after,
                   std::uint16_t frame_flags) {
  if (!thread.at(slot).is_function() && !thread.resolve_callee(slot)) [[unlikely]] {
    return as_linked(&steps::raise_again);
  }
  Function* function = linked_callee(thread, thread.at(slot));
  if (function == nullptr && thread.at(slot).is_closure()) [[unlikely]] {
    ++thread.unyieldable_calls;
    thread.at(slot).as_closure()->code->backend.call(thread, slot, wanted);
    --thread.unyieldable_calls;
    return as_linked(after);
  }
  thread.push_frame(slot, wanted);
  thread.frame->return_to = after;
  thread.frame->flags = frame_flags;
  return function != nullptr ? enter_closure(thread, *function, HookEvent::call)
                             : as_linked(&native_step);
}

Linked* start_tail_call(Thread& thread, std::size_t slot) {
  thread.close_upvalues(thread.frame->base);
  if (!thread.at(slot).is_function() && !thread.resolve_callee(slot)) return raise(thread);
  Function* function = linked_callee(thread, thread.at(slot));
  // A native function runs above its caller, so that its errors have a position.
  if (function == nullptr) return start_call(thread, slot, all_results, &results_step);

  Value* destination = thread.result_slot();
  thread.top = std::copy(&thread.at(slot), thread.top, destination);
  Frame& frame = *thread.frame;
  frame.base = destination + 1;
  frame.position = nullptr;
  frame.flags |= Frame::tail_called;
  frame.vararg_count = 0;
  return enter_closure(thread, *function, HookEvent::tail_call);
}

Linked* finish_call(Thread& thread, int count) {
  Linked* after = as_linked(thread.frame->return_to);
  thread.pop_frame(count);
  return after;
}

Linked* carry_out(Thread& thread, Outcome outcome) {
  switch (outcome.action) {
    case Outcome::Action::return_values: return finish_native(thread, outcome.count);
    case Outcome::Action::raise: return raise(thread);
    case Outcome::Action::protect: return start_protected_call(thread, pcall_step);
    case Outcome::Action::protect_with_handler: return start_protected_call(thread, xpcall_step);
    case Outcome::Action::call: {
      const std::size_t slot = thread.size() - outcome.count - 1;
      thread.frame->vararg_count = static_cast<std::int32_t>(&thread.at(slot) - thread.frame->base);
      return start_call(thread, slot, outcome.wanted, &results_step);
    }
    case Outcome::Action::resume: {
      Thread& coroutine = *thread.state.current;
      if (!is_machine(coroutine.backend)) break;
      coroutine.frames->return_to = nullptr;
      return continue_coroutine(coroutine, outcome.count);
    }
    case Outcome::Action::yield:
      if (!is_machine(thread.backend)) break;
      return leave_coroutine(thread, {Transfer::Kind::yielded, outcome.count},
                             steps::leave_yielded);
  }
  return finish_native(thread, complete_outcome(thread, outcome));
}

Linked* continue_coroutine(Thread& coroutine, int count) {
  if (!coroutine.started) {
    return start_call(coroutine, coroutine.size() - count - 1, all_results, &coroutine_step);
  }
  if (is_observed(coroutine)) [[unlikely]]
    observe_frames(coroutine);
  return finish_native(coroutine, count);
}

Linked* raise(Thread& thread) {
  for (std::size_t depth = thread.depth(); depth > 0; --depth) {
    Frame& frame = thread.frames[depth];
    if (frame.position == &pcall_step || frame.position == &xpcall_step) {
      return catch_error(thread, depth);
    }
    if (frame.return_to == &steps::leave_returned) {
      frame.return_to = nullptr;  // An outer loop that sees this error must look further down.
      return as_linked(&steps::leave_failed);
    }
  }
  return leave_coroutine(thread, {Transfer::Kind::failed, 0}, steps::leave_failed);
}

}  // namespace ember

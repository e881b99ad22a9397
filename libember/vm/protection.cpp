// Protected calls, and carrying an error to the one that catches it.
#include <utility>

#include "runtime/c_function.h"
#include "vm/calls.h"
#include "vm/control.h"

namespace ember {
namespace {

// The frame of `pcall` has the continuation that it waits for as its position, and in these flags
// what an error must restore.
constexpr std::uint16_t hook_was_running = Frame::first_backend_flag;
constexpr std::uint16_t was_handling_error = Frame::first_backend_flag << 1;

VmInstruction* finish_close(Thread& thread, VmInstruction* pc);
const VmInstruction after_close_in_unwinding = continuations::make(slow_handler<finish_close>);

bool is_c_function_catching(const Frame& frame) {
  return (frame.flags & Frame::catches_errors) != 0;
}

std::size_t protected_slot(const Thread& thread) {
  if (is_c_function_catching(*thread.frame)) return continuation_at(thread, thread.depth()).slot;
  return thread.frame->base - thread.stack +
         (thread.frame->position == &continuations::finish_xpcall ? 1 : 0);
}

std::optional<std::size_t> handler_slot(const Thread& thread, std::size_t depth) {
  const Frame& frame = thread.frames[depth];
  if (is_c_function_catching(frame)) return continuation_at(thread, depth).handler_slot;
  if (frame.position != &continuations::finish_xpcall) return std::nullopt;
  return frame.base - thread.stack;
}

const VmInstruction* note_protection(Thread& thread, bool has_handler) {
  Frame& frame = *thread.frame;
  const VmInstruction* after =
      has_handler ? &continuations::finish_xpcall : &continuations::finish_pcall;
  frame.position = after;
  frame.flags |= (thread.hook.running ? hook_was_running : 0) |
                 (thread.handling_error ? was_handling_error : 0);
  return after;
}

VmInstruction* leave_protected_call(Thread& thread, bool succeeded) {
  const std::size_t slot = protected_slot(thread);
  thread.frame->position = nullptr;
  if (is_watching_natives(thread)) [[unlikely]] {
    return finish_native(thread, finish_protected_call(thread, slot, succeeded));
  }
  thread.state.charge_values(thread.size() - slot);  // A halt must find the frame whole.
  // What lay below the results, `pcall` itself or the handler, is no longer needed.
  thread.at(slot - 1) = Value::boolean(succeeded);
  return finish_native(thread, static_cast<int>(thread.size() - slot + 1));
}

VmInstruction* finish_pcall(Thread& thread, VmInstruction* /*pc*/) {
  return leave_protected_call(thread, true);
}

// The error value is on top. Each `__close` may yield, or fail and so replace it.
VmInstruction* continue_unwinding(Thread& thread) {
  const std::size_t slot = protected_slot(thread);
  const Value error = thread.pop();
  const bool closing = thread.has_variable_to_close(slot);
  thread.set_size(closing ? thread.to_close[thread.to_close_count - 1] + 1 : slot);
  thread.push(error);
  if (!closing) {
    return is_c_function_catching(*thread.frame) ? as_instruction(&continuations::continue_native)
                                                 : leave_protected_call(thread, false);
  }
  const std::size_t call_slot = thread.size();
  thread.push_close_call(error);
  return start_call(thread, call_slot, 1, &after_close_in_unwinding);
}

VmInstruction* finish_close(Thread& thread, VmInstruction* /*pc*/) {
  thread.pop();
  return continue_unwinding(thread);
}

template <bool HasHandler>
VmInstruction* protect_slowly(Thread& thread, VmInstruction* /*pc*/) {
  return start_protected_call(thread, HasHandler);
}

template <bool HasHandler>
EMBER_QUICK_HANDLER(protect) {
  // A native function could be `pcall` again, and handlers must not nest without end.
  EMBER_EXPECT_OR(slow_handler<protect_slowly<HasHandler>>,
                  thread->frame != thread->last_frame && base[HasHandler ? 1 : 0].is_closure());
  const VmInstruction* after = note_protection(*thread, HasHandler);
  base += HasHandler ? 2 : 1;
  push_frame(thread, after, base, after, all_results);
  EMBER_DEFER(enter_function);
}

template <bool HasHandler>
EMBER_HANDLER(succeed) {
  Value* first = HasHandler ? base : base - 1;
  const std::ptrdiff_t count = thread->top - first;
  EMBER_EXPECT_OR(slow_handler<finish_pcall>, is_free(count - 1) && !is_watching_natives(*thread));
  *first = Value::boolean(true);
  pc = pop_frame(thread, base - 1, first, count);
  base = thread->frame->base;
  EMBER_DISPATCH();
}

}  // namespace

const VmInstruction continuations::finish_pcall = continuations::make(succeed<false>);
const VmInstruction continuations::finish_xpcall = continuations::make(succeed<true>);

EMBER_HANDLER(protect_handler) { EMBER_DEFER(protect<false>); }
EMBER_HANDLER(protect_with_handler) { EMBER_DEFER(protect<true>); }

VmInstruction* start_protected_call(Thread& thread, bool has_handler) {
  const VmInstruction* after = note_protection(thread, has_handler);
  return start_call(thread, protected_slot(thread), all_results, after);
}

VmInstruction* catch_error(Thread& thread, std::size_t depth) {
  if (const auto handler = handler_slot(thread, depth)) thread.run_message_handler(*handler);
  const Frame& frame = thread.frames[depth];
  if (is_c_function_catching(frame))
    continuation_at(thread, depth).status = status_of(thread.state.error);
  // No call from C++ lies between: it would have ended this dispatch loop instead.
  thread.unwind({0, depth, thread.unyieldable_calls, (frame.flags & hook_was_running) != 0,
                 (frame.flags & was_handling_error) != 0});
  thread.close_upvalues(thread.stack + protected_slot(thread));
  thread.push(std::exchange(thread.state.error.value, Value()));
  return continue_unwinding(thread);
}

VmInstruction* raise(Thread& thread) {
  for (std::size_t depth = thread.depth(); depth > 0; --depth) {
    Frame& frame = thread.frames[depth];
    if (frame.position == &continuations::finish_pcall ||
        frame.position == &continuations::finish_xpcall || is_c_function_catching(frame)) {
      return catch_error(thread, depth);
    }
    if (frame.return_to == &continuations::leave_returned) {
      frame.return_to = nullptr;  // An outer loop that sees this error must look further down.
      return as_instruction(&continuations::leave_failed);
    }
  }
  return leave_coroutine(thread, {Transfer::Kind::failed, 0}, continuations::leave_failed);
}

}  // namespace ember

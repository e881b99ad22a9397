// Protected calls, and carrying an error to the one that catches it.
#include <utility>

#include "vm/calls.h"
#include "vm/control.h"

namespace ember {
namespace {

// A native frame has no use for `position` or `vararg_count`. That of `pcall` keeps its step in the
// one, and in the other and its flags what an error must restore.
constexpr std::uint16_t hook_was_running = Frame::first_backend_flag;
constexpr std::uint16_t was_handling_error = Frame::first_backend_flag << 1;

VmInstruction* continue_unwinding(Thread& thread, VmInstruction* step);
const VmInstruction unwinding_step = steps::make(slow_handler<continue_unwinding>);

std::size_t protected_slot(const Thread& thread) {
  return thread.frame->base - thread.stack +
         (thread.frame->position == &steps::finish_xpcall ? 1 : 0);
}

const VmInstruction* note_protection(Thread& thread, bool has_handler) {
  Frame& frame = *thread.frame;
  const VmInstruction* step = has_handler ? &steps::finish_xpcall : &steps::finish_pcall;
  frame.position = step;
  frame.vararg_count = thread.unyieldable_calls;
  frame.flags |= (thread.hook.running ? hook_was_running : 0) |
                 (thread.handling_error ? was_handling_error : 0);
  return step;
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

VmInstruction* finish_pcall(Thread& thread, VmInstruction* /*step*/) {
  return leave_protected_call(thread, true);
}

// The error value is on top, or just below the result of a `__close`. Each of those may yield, or
// fail and so replace it.
VmInstruction* continue_unwinding(Thread& thread, VmInstruction* step) {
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

VmInstruction* catch_error(Thread& thread, std::size_t depth) {
  if (thread.frames[depth].position == &steps::finish_xpcall) {
    thread.run_message_handler(thread.frames[depth].base - thread.stack);
  }
  const Frame& frame = thread.frames[depth];
  thread.unwind({0, depth, frame.vararg_count, (frame.flags & hook_was_running) != 0,
                 (frame.flags & was_handling_error) != 0});
  thread.close_upvalues(thread.stack + protected_slot(thread));
  thread.push(std::exchange(thread.state.error.value, Value()));
  return continue_unwinding(thread, nullptr);
}

template <bool HasHandler>
VmInstruction* protect_slowly(Thread& thread, VmInstruction* /*step*/) {
  return start_protected_call(thread, HasHandler);
}

template <bool HasHandler>
EMBER_QUICK_HANDLER(protect) {
  // A native function could be `pcall` again, and handlers must not nest without end.
  EMBER_EXPECT_OR(slow_handler<protect_slowly<HasHandler>>,
                  thread->frame != thread->last_frame && base[HasHandler ? 1 : 0].is_closure());
  const VmInstruction* step = note_protection(*thread, HasHandler);
  base += HasHandler ? 2 : 1;
  push_frame(thread, step, base, step, all_results);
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

const VmInstruction steps::finish_pcall = steps::make(succeed<false>);
const VmInstruction steps::finish_xpcall = steps::make(succeed<true>);

EMBER_HANDLER(protect_handler) { EMBER_DEFER(protect<false>); }
EMBER_HANDLER(protect_with_handler) { EMBER_DEFER(protect<true>); }

VmInstruction* start_protected_call(Thread& thread, bool has_handler) {
  const VmInstruction* step = note_protection(thread, has_handler);
  return start_call(thread, protected_slot(thread), all_results, step);
}

VmInstruction* raise(Thread& thread) {
  for (std::size_t depth = thread.depth(); depth > 0; --depth) {
    Frame& frame = thread.frames[depth];
    if (frame.position == &steps::finish_pcall || frame.position == &steps::finish_xpcall) {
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

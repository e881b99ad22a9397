// Calls, returns, errors and coroutine switches, all without leaving the dispatch loop. Each of
// these is a slow path in the sense of dispatch.h: it returns the instruction to run next.
#pragma once

#include "runtime/native.h"
#include "vm/dispatch.h"

namespace ember {

// Calls the value in `slot`, with arguments up to the top, and goes on at `after`. Its results then
// start at `slot`, and if any are wanted the top follows them.
VmInstruction* start_call(Thread& thread, std::size_t slot, int wanted, const VmInstruction* after,
                          std::uint16_t frame_flags = 0);
// Replaces the running frame with such a call.
VmInstruction* start_tail_call(Thread& thread, std::size_t slot);
// Returns the top `count` values from the running frame, which has nothing left to close.
VmInstruction* finish_call(Thread& thread, int count);
// The same for a native function.
VmInstruction* finish_native(Thread& thread, int count);
// Does what the running native function asked for.
VmInstruction* carry_out(Thread& thread, Outcome outcome);
// Goes on with the running `pcall` or `xpcall`.
VmInstruction* start_protected_call(Thread& thread, bool has_handler);
// Takes State::error to the nearest `pcall`, to the coroutine's resumer, or out to C++.
VmInstruction* raise(Thread& thread);
// The same, where the frame that catches it is known.
VmInstruction* catch_error(Thread& thread, std::size_t depth);
// Suspends the running coroutine, which hands over its top `count` values.
VmInstruction* start_yield(Thread& coroutine, int count);
// Runs a coroutine that has just been made current, with `count` values on top of its stack.
VmInstruction* continue_coroutine(Thread& coroutine, int count);
// Gives control back to the resumer; `way_out` is for one in C++.
VmInstruction* leave_coroutine(Thread& coroutine, Transfer transfer, const VmInstruction& way_out);
// These two pause the running task; see runtime/running_task.h. The first may put that off until
// the next check. The second is for a native function that asks to wait.
VmInstruction* pause_before(State& state, VmInstruction* next);
VmInstruction* start_wait(State& state);

// Instructions that belong to no function. Most are what a frame returns to, when more is left to
// do than to run the caller's next instruction.
namespace continuations {

extern const VmInstruction finish_operation;  // After a metamethod, or a call of `__close`.
extern const VmInstruction raise_again;       // Calls `raise`, without nesting on the native stack.
extern const VmInstruction return_results;    // Ends a frame whose last act was a call.
extern const VmInstruction before_native;     // Runs the native function whose frame is new.
extern const VmInstruction continue_native;   // Calls the continuation of a C function.
// After the function that `pcall` or `xpcall` called. They also serve as that frame's position.
extern const VmInstruction finish_pcall;
extern const VmInstruction finish_xpcall;
// These three end the dispatch loop.
extern const VmInstruction leave_returned;
extern const VmInstruction leave_yielded;
extern const VmInstruction leave_failed;

constexpr VmInstruction make(Handler handler) noexcept {
  return {handler, 0, 0, 0, seen::synthetic, {}, {}};
}

}  // namespace continuations

// Tracing and hooks; see observer.cpp.
inline bool is_observed(const Thread& thread) {
  return thread.hooked || thread.state.traces.write_instruction;
}
inline bool is_watching_natives(const Thread& thread) {
  return thread.hooked || thread.state.traces.host;
}
EMBER_HANDLER(observing_handler);
// Makes every waiting frame of the thread go on in its observed code.
void observe_frames(Thread& thread);

// Where the running frame goes on in place of `pc`, once the thread has become observed.
VmInstruction* enter_observed_code(Thread& thread, const VmInstruction* pc);

// Handlers that count towards Optimizer::became_hot.
EMBER_HANDLER(counting_prologue);
// Gives a back edge its interpreter's handler, with or without counting.
void reset_back_edge(const Function& function, VmInstruction* pc, bool count);

}  // namespace ember

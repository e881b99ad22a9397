// Pausing a task by leaving the dispatch loop, so that it needs no C++ stack until it runs again.
#include "runtime/running_task.h"
#include "vm/control.h"

namespace ember {
namespace {

// Whether the dispatch loop is the task's first, with no C++ call waiting for it to end. A traced
// instruction is such a call.
bool can_leave_loop(const State& state) {
  if (state.traces.write_instruction) return false;
  for (const Thread* thread = state.current; thread != nullptr; thread = thread->resumer) {
    if (thread->unyieldable_calls + thread->continuable_calls > 0) return false;
    if (!thread->backend->runs_bytecode) return false;
    if (thread == state.task->root) return true;
    if (thread->frames->return_to != nullptr) return false;  // C++ resumed it.
  }
  return false;
}

// A task's thread cannot yield, so whoever runs it takes a yield for a pause.
VmInstruction* leave_loop(RunningTask& task, const VmInstruction* next) {
  task.next_instruction = next;
  return as_instruction(&continuations::leave_yielded);
}

// Most synthetic instructions rely on State::error or on compiled code, and other scripts may
// change either during a pause.
bool can_run_later(const Frame& frame, const VmInstruction* next) {
  if (!next->has_seen(seen::synthetic) || next == &continuations::before_native) return true;
  const Code* code = frame.code();
  return code != nullptr && code->backend.runs_bytecode && next == function_of(frame.base).entry;
}

VmInstruction* take_answer(Thread& thread, VmInstruction* /*pc*/) {
  return carry_out(thread, thread.state.task->take_answer(thread));
}
const VmInstruction after_wait = continuations::make(slow_handler<take_answer>);

VmInstruction* pause(State& state, const VmInstruction* next) {
  if (can_leave_loop(state)) return leave_loop(*state.task, next);
  state.task->pause_in_place();
  return as_instruction(next);
}

}  // namespace

VmInstruction* pause_before(State& state, VmInstruction* next) {
  return can_run_later(*state.current->frame, next) ? pause(state, next) : next;
}

VmInstruction* start_wait(State& state) { return pause(state, &after_wait); }

}  // namespace ember

// What the backends need to know of a task: a call that the host runs a slice at a time.
//
// A task has a thread of its own, and borrows a C++ stack while it runs. It may pause wherever
// finalizers may run. Mostly the VM then only has to leave its dispatch loop, and the stack is
// given back. Under `sort`, a C function or the tree walker, C++ calls are in progress, and it
// pauses in place: the task keeps the stack until it runs again.
#pragma once

#include "runtime/native.h"

namespace ember {

class RunningTask {
public:
  // Returns when the task is run again, or throws Halt if it is cancelled. It returns at once
  // unless `can_pause`.
  virtual void pause_in_place() = 0;
  // Gives the outcome of the running native function, which asked to wait and has been answered.
  virtual Outcome take_answer(Thread& thread) = 0;

  // False only while C code has made a thread current that is not the task's.
  bool can_pause() const {
    const Thread* thread = root->state.current;
    while (thread != nullptr && thread != root) thread = thread->resumer;
    return thread == root;
  }

  // Scripts take it for the main thread: they cannot yield from it, or resume it.
  Thread* root = nullptr;
  // What the VM runs next, if it left its dispatch loop to pause. Otherwise null.
  const void* next_instruction = nullptr;

protected:
  ~RunningTask() = default;
};

}  // namespace ember

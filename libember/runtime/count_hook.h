// A hook that only counts has no need to see each instruction. Until it is due the VM lets it
// sleep: the thread is not `hooked`, and runs at full speed, compiled code included, while the
// meter's alarm does the counting. It wakes at the first back edge or call after that, and whenever
// another thread takes over.
#pragma once

#include "runtime/state.h"

namespace ember {

// Whether a hook is set, asleep or not.
inline bool has_hook(const Thread& thread) {
  return (!thread.hook.function.is_nil() || thread.hook.c_function != nullptr) &&
         thread.hook.has_events();
}
inline bool has_sleeping_hook(const Thread& thread) {
  return thread.hook.count > 0 && !thread.hooked && has_hook(thread);
}

// For the current thread, which is hooked, before it runs an instruction.
void let_hook_sleep_if_idle(Thread& thread);
// For the current thread. Its backend finds by itself that it is hooked again.
void wake_hook(Thread& thread);

// Counts one instruction, and gives whether a count event is due before it.
bool count_toward_hook(Hook& hook);

}  // namespace ember

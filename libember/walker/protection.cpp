// The jump from an error to its `pcall`.
#include "walker/protection.h"

#include <csetjmp>

#include "runtime/native.h"

namespace ember {

struct Catcher {
  const Thread* thread;
  int unyieldable_calls;  // If the thread has more, C++ code that called a script is in the way.
  std::jmp_buf landing;
};

namespace {

// `setjmp` needs a function of its own, with no variable that changes afterwards.
[[gnu::noinline]] bool returns_normally(Catcher& catcher, Thread& thread, std::size_t slot) {
  if (_setjmp(catcher.landing) != 0) return false;
  thread.call_yieldable(slot, all_results);
  return true;
}

}  // namespace

int call_with_catcher(NativeStack& stack, Thread& thread, bool has_handler) {
  const Thread::Checkpoint start = begin_protection(thread, has_handler);
  Catcher catcher;
  catcher.thread = &thread;
  catcher.unyieldable_calls = thread.unyieldable_calls;
  const CatcherScope scope(stack, &catcher);
  bool succeeded = false;
  succeeds([&] { succeeded = returns_normally(catcher, thread, start.slot); });
  stack.catcher() = nullptr;  // Recovering catches errors of its own.
  return end_protection(thread, start, has_handler, succeeded);
}

void raise_to_catcher(NativeStack& stack, Thread& thread) {
  Catcher* catcher = stack.catcher();
  if (catcher != nullptr && catcher->thread == &thread &&
      catcher->unyieldable_calls == thread.unyieldable_calls) {
    _longjmp(catcher->landing, 1);
  }
  raise_pending_error(thread);
}

}  // namespace ember

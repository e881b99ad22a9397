// `pcall` and `error` on the walker.
//
// A C++ exception takes microseconds to cross a few walked calls. Those calls own nothing, so when
// only they lie between an error and its `pcall`, the error jumps there instead. Otherwise it is
// thrown as usual.
#pragma once

#include <utility>

#include "runtime/thread.h"
#include "walker/native_stack.h"

namespace ember {

// The rest of `pcall` or `xpcall`. Gives the number of results.
int call_with_catcher(NativeStack& stack, Thread& thread, bool has_handler);
// Raises State::error.
[[noreturn]] void raise_to_catcher(NativeStack& stack, Thread& thread);

// Sets the catcher for one C++ scope. Use null around code that catches errors itself, unless it
// makes its calls through Thread::call.
class CatcherScope {
public:
  CatcherScope(NativeStack& stack, Catcher* catcher)
      : stack_(stack), outer_(std::exchange(stack.catcher(), catcher)) {}
  CatcherScope(const CatcherScope&) = delete;
  CatcherScope& operator=(const CatcherScope&) = delete;
  ~CatcherScope() { stack_.catcher() = outer_; }

private:
  NativeStack& stack_;
  Catcher* outer_;
};

}  // namespace ember

// Carrying errors out of C code, and back from threads that were not running.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "capi/host.h"
#include "capi/stack.h"

namespace ember {
namespace {

// A host's panic function may jump back into the host, which then finds an empty, usable thread.
[[noreturn]] void panic(Thread& thread) {
  State& state = thread.state;
  Thread& running = *state.current;
  running.recover({1, 0, 0, false, false});
  if (&thread != &running) push(thread, running.pop());
  if (const lua_CFunction function = c_api_of(state).panic) function(lua_state_of(thread));
  std::abort();
}

// Makes a thread current, with no resume, for one C++ scope.
class ThreadSwitch {
public:
  explicit ThreadSwitch(Thread& thread)
      : thread_(thread),
        previous_(*thread.state.current),
        status_(std::exchange(thread.status, Thread::Status::running)),
        previous_status_(std::exchange(previous_.status, Thread::Status::normal)),
        outer_depth_(thread.outer_depth),
        unyieldable_calls_(thread.unyieldable_calls++) {
    thread.outer_depth += std::max(previous_.native_depth() + 1 - thread.native_depth(), 0);
    if (thread.backend == nullptr) thread.backend = thread.state.backend;
    make_current(thread);
  }
  ThreadSwitch(const ThreadSwitch&) = delete;
  ThreadSwitch& operator=(const ThreadSwitch&) = delete;
  ~ThreadSwitch() {
    thread_.status = status_;
    thread_.outer_depth = outer_depth_;
    thread_.unyieldable_calls = unyieldable_calls_;
    previous_.status = previous_status_;
    make_current(previous_);
  }

private:
  // Stacks have no write barrier, so a thread that may run must be remembered.
  static void make_current(Thread& thread) {
    thread.state.current = &thread;
    for (Thread* each = &thread; each != nullptr; each = each->resumer) {
      thread.state.heap.remember(each);
    }
  }

  Thread& thread_;
  Thread& previous_;
  Thread::Status status_;
  Thread::Status previous_status_;
  int outer_depth_;
  int unyieldable_calls_;
};

}  // namespace

void raise_in_c(Thread& thread) {
  State& state = thread.state;
  if (state.landing != nullptr) escape(state, Outcome::raise());
  if (state.escaping_exception) std::rethrow_exception(std::exchange(state.escaping_exception, {}));
  panic(thread);
}

void keep_exception(State& state) {
  Host* host = c_api_of(state).host;
  try {
    if (host == nullptr) throw;  // A halt or an exit is for whoever runs the script.
    try {
      throw;
    } catch (const ExitRequest& request) {
      host->exit(request);
    } catch (const std::bad_alloc&) {
      host->set_memory_error();
    } catch (const DiagnosticError& error) {
      succeeds([&] { set_error_value(*state.current, new_string(state, error.what())); });
    }
  } catch (...) {
    state.escaping_exception = std::current_exception();
    if (!state.escaping_exception) throw;  // It is not C++'s: the system is ending this thread.
  }
}

void run_on_other_thread(Thread& thread, std::size_t slot, const std::function<void()>& work) {
  bool succeeded = false;
  {
    const ThreadSwitch running(thread);
    const Thread::Checkpoint start = thread.checkpoint(slot);
    try {
      succeeded = succeeds(std::ref(work));
      if (!succeeded) {
        thread.recover(start);
        thread.state.error.value = thread.pop();
      }
    } catch (...) {
      thread.abandon(start);
      throw;
    }
  }
  if (!succeeded) raise_pending_error(*thread.state.current);
}

}  // namespace ember

using namespace ember;

int lua_error(lua_State* handle) {
  Thread& thread = thread_of(handle);
  const Value error = value_at(thread, -1);
  set_error_value(thread, error);
  // So that C code can pass a memory error on, as one.
  if (error.is_string() && error.as_string() == c_api_of(thread.state).memory_message) {
    thread.state.error.kind = DiagnosticKind::memory_budget;
  }
  raise_in_c(thread);
}

lua_CFunction lua_atpanic(lua_State* handle, lua_CFunction function) {
  return std::exchange(c_api_of(thread_of(handle).state).panic, function);
}

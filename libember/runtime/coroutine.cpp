// The rare half of coroutines: making them, failing, and closing them.
#include "runtime/coroutine.h"

#include <utility>

#include "runtime/inspect.h"

namespace ember {
namespace {

// Reports State::error as `resume` or `wrap` does.
Outcome report_failure(Thread& resumer, bool wrapped) {
  State& state = resumer.state;
  if (!wrapped) {
    resumer.push(Value::boolean(false));
    resumer.push(state.error.value);
    state.error.value = Value();
    return Outcome::values(2);
  }
  if (state.error.value.is_string() && state.error.kind != DiagnosticKind::memory_budget) {
    // The value gains the position of the call, and a diagnostic still points at the cause.
    PendingError original = state.error;
    set_error_message(resumer, original.value.as_string()->view(), 1);
    original.value = state.error.value;
    original.prefix_length += state.error.prefix_length;
    state.error = std::move(original);
  }
  return Outcome::raise();
}

}  // namespace

Thread* new_empty_coroutine(Thread& creator) {
  Thread* coroutine = new_thread(creator.state);
  coroutine->status = Thread::Status::dead;
  coroutine->extra_space = creator.state.main_thread->extra_space;
  if (creator.hook.c_function != nullptr) coroutine->set_hook(creator.hook);
  return coroutine;
}

Thread* new_coroutine(Thread& creator, Value body) {
  const Pin pin(creator.state.heap, body);
  Thread* coroutine = new_empty_coroutine(creator);
  coroutine->status = Thread::Status::suspended;
  *coroutine->top++ = body;
  return coroutine;
}

Outcome resume_slowly(Thread& resumer, Thread& coroutine, int count, bool wrapped) {
  const Thread::Status status = coroutine.visible_status();
  if (status == Thread::Status::suspended && !resumer.is_nested_too_deeply()) {
    coroutine.status = status;
    coroutine.started = false;
    return resume_coroutine(resumer, coroutine, count, wrapped);
  }
  const std::string_view reason = status == Thread::Status::suspended ? "C stack overflow"
                                  : status == Thread::Status::dead
                                      ? "cannot resume dead coroutine"
                                      : "cannot resume non-suspended coroutine";
  set_error_value(resumer, new_string(resumer.state, reason));
  return report_failure(resumer, wrapped);
}

Outcome refuse_yield(Thread& thread) {
  set_error_message(thread, thread.resumable ? "attempt to yield across a C-call boundary"
                                             : "attempt to yield from outside a coroutine");
  return Outcome::raise();
}

void record_failure(Thread& coroutine) {
  coroutine.failed = true;
  coroutine.error = coroutine.state.error.value;
  coroutine.error_kind = coroutine.state.error.kind;
  coroutine.unyieldable_calls = 0;
}

Outcome finish_failed_resume(Thread& coroutine) {
  record_failure(coroutine);
  if (coroutine.wrapped && coroutine.state.on_wrapped_failure) {
    coroutine.state.on_wrapped_failure(coroutine);
  }
  Thread& resumer = switch_out_of(coroutine, Thread::Status::dead);
  if (coroutine.wrapped) close_coroutine(resumer, coroutine);
  return report_failure(resumer, coroutine.wrapped);
}

bool close_coroutine(Thread& closer, Thread& coroutine) {
  State& state = closer.state;
  if (closer.is_nested_too_deeply()) {
    set_error_value(closer, new_string(state, "C stack overflow"));
    return false;
  }
  switch_into(closer, coroutine);
  const bool closed = close_stack(coroutine);
  switch_out_of(coroutine, Thread::Status::dead);
  return closed;
}

bool close_stack(Thread& thread) {
  State& state = thread.state;
  bool failed = std::exchange(thread.failed, false);
  const Value error = std::exchange(thread.error, Value());
  if (!is_same_value(error, state.error.value)) set_error_value(thread, error);
  if (failed) state.error.kind = thread.error_kind;
  thread.backend_data = nullptr;
  thread.continuable_calls = 0;

  const Thread::Checkpoint bottom{1, 0, 0, false, false};
  thread.unwind(bottom);
  if (!failed) {
    ++thread.unyieldable_calls;
    failed = !succeeds([&] { thread.close_scope(bottom.slot); });
  }
  if (failed) {
    thread.recover(bottom);
    state.error.value = thread.pop();
  }
  thread.unwind(bottom);
  thread.set_size(bottom.slot);
  return !failed;
}

}  // namespace ember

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
  if (state.error.value.is_string()) {
    PendingError original = state.error;
    set_error_message(resumer, original.value.as_string()->view(), 1);
    if (original.location.source != nullptr) {
      original.value = state.error.value;
      original.prefix_length += state.error.prefix_length;
      state.error = std::move(original);
    }
  }
  return Outcome::raise();
}

}  // namespace

Thread* new_coroutine(Thread& creator, Value body) {
  const Pin pin(creator.state.heap, body);
  Thread* coroutine = new_thread(creator.state);
  *coroutine->top++ = body;
  return coroutine;
}

Outcome refuse_resume(Thread& resumer, const Thread& coroutine, bool wrapped) {
  const std::string_view reason = coroutine.status == Thread::Status::suspended ? "C stack overflow"
                                  : coroutine.status == Thread::Status::dead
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

Outcome finish_failed_resume(Thread& coroutine) {
  coroutine.failed = true;
  coroutine.error = coroutine.state.error.value;
  coroutine.unyieldable_calls = 0;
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
  bool failed = std::exchange(coroutine.failed, false);
  const Value error = std::exchange(coroutine.error, Value());
  if (!is_same_value(error, state.error.value)) set_error_value(closer, error);
  coroutine.backend_data = nullptr;

  const Thread::Checkpoint bottom{1, 0, 0, false, false};
  switch_into(closer, coroutine);
  coroutine.unwind(bottom);
  if (!failed) {
    ++coroutine.unyieldable_calls;
    failed = !succeeds([&] { coroutine.close_scope(bottom.slot); });
  }
  if (failed) {
    coroutine.recover(bottom);
    state.error.value = coroutine.pop();
  }
  coroutine.unwind(bottom);
  coroutine.set_size(bottom.slot);
  switch_out_of(coroutine, Thread::Status::dead);
  return !failed;
}

}  // namespace ember

#include "runtime/coroutine.h"

#include <utility>

#include "runtime/inspect.h"

namespace ember {
namespace {

// The destination must have room.
void move_values(Thread& from, Thread& to, int count) {
  from.top -= count;
  for (int index = 0; index < count; ++index) to.top[index] = from.top[index];
  to.top += count;
}

void enter(Thread& resumer, Thread& coroutine) {
  State& state = resumer.state;
  resumer.status = Thread::Status::normal;
  coroutine.status = Thread::Status::running;
  coroutine.resumer = &resumer;
  coroutine.outer_depth = resumer.outer_depth + resumer.unyieldable_calls + 1;
  if (coroutine.backend == nullptr) coroutine.backend = state.backend;
  state.current = &coroutine;
  state.heap.remember(&coroutine);
}

Thread& leave(Thread& coroutine, Thread::Status status) {
  Thread& resumer = *std::exchange(coroutine.resumer, nullptr);
  coroutine.status = status;
  resumer.status = Thread::Status::running;
  resumer.state.current = &resumer;
  return resumer;
}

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

Outcome refuse(Thread& resumer, std::string_view reason, bool wrapped) {
  set_error_value(resumer, new_string(resumer.state, reason));
  return report_failure(resumer, wrapped);
}

}  // namespace

Thread* new_coroutine(Thread& creator, Value body) {
  const Pin pin(creator.state.heap, body);
  Thread* coroutine = new_thread(creator.state);
  *coroutine->top++ = body;
  return coroutine;
}

Outcome resume_coroutine(Thread& resumer, Thread& coroutine, int count, bool wrapped) {
  if (coroutine.status != Thread::Status::suspended) [[unlikely]] {
    return refuse(resumer,
                  coroutine.status == Thread::Status::dead
                      ? "cannot resume dead coroutine"
                      : "cannot resume non-suspended coroutine",
                  wrapped);
  }
  if (resumer.is_nested_too_deeply()) [[unlikely]] {
    return refuse(resumer, "C stack overflow", wrapped);
  }
  resumer.state.charge_values(count);
  coroutine.reserve(count);
  move_values(resumer, coroutine, count);
  coroutine.wrapped = wrapped;
  enter(resumer, coroutine);
  return {Outcome::Action::resume, 0, count};
}

Outcome yield_coroutine(Thread& thread, int count) {
  if (thread.is_yieldable()) return {Outcome::Action::yield, 0, count};
  set_error_message(thread, thread.resumable ? "attempt to yield across a C-call boundary"
                                             : "attempt to yield from outside a coroutine");
  return Outcome::raise();
}

Outcome finish_resume(Thread& coroutine, Transfer transfer) {
  State& state = coroutine.state;
  coroutine.started = true;
  if (transfer.kind == Transfer::Kind::failed) [[unlikely]] {
    coroutine.failed = true;
    coroutine.error = state.error.value;
    coroutine.unyieldable_calls = 0;
    Thread& resumer = leave(coroutine, Thread::Status::dead);
    if (coroutine.wrapped) close_coroutine(resumer, coroutine);
    return report_failure(resumer, coroutine.wrapped);
  }

  // While the coroutine is still current, a halt in either of these ends it.
  state.charge_values(transfer.count);
  coroutine.resumer->reserve(transfer.count + 1);
  const bool yielded = transfer.kind == Transfer::Kind::yielded;
  Thread& resumer = leave(coroutine, yielded ? Thread::Status::suspended : Thread::Status::dead);
  if (!coroutine.wrapped) *resumer.top++ = Value::boolean(true);
  move_values(coroutine, resumer, transfer.count);
  return Outcome::values(transfer.count + (coroutine.wrapped ? 0 : 1));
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
  enter(closer, coroutine);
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
  leave(coroutine, Thread::Status::dead);
  return !failed;
}

}  // namespace ember

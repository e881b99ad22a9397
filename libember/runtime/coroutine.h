// The bookkeeping of coroutines, shared by both backends: statuses, and the values that cross.
#pragma once

#include <utility>

#include "runtime/count_hook.h"
#include "runtime/native.h"

namespace ember {

Thread* new_coroutine(Thread& creator, Value body);
// A thread with no body yet. It takes its creator's C hook and the main thread's extra space.
Thread* new_empty_coroutine(Thread& creator);
// Leaves State::error, and the frames, in a coroutine that the error has ended.
void record_failure(Thread& coroutine);

// Closes a suspended or dead coroutine. False, with State::error set, if it had failed or fails
// now.
bool close_coroutine(Thread& closer, Thread& coroutine);
// The same for the current thread, which stays current.
bool close_stack(Thread& thread);

// The pieces of what follows, which is inline because a switch takes only nanoseconds.
Outcome resume_slowly(Thread& resumer, Thread& coroutine, int count, bool wrapped);
Outcome refuse_yield(Thread& thread);
Outcome finish_failed_resume(Thread& coroutine);

inline void move_values(Thread& from, Thread& to, int count) {
  assert(count <= from.top - from.stack && to.top + count <= to.stack_limit + Thread::spare_slots);
  from.top -= count;
  for (int index = 0; index < count; ++index) to.top[index] = from.top[index];
  to.top += count;
}

inline void switch_into(Thread& resumer, Thread& coroutine) {
  State& state = resumer.state;
  assert(state.current == &resumer && coroutine.resumer == nullptr);
  if (has_sleeping_hook(resumer)) [[unlikely]]
    wake_hook(resumer);
  resumer.status = Thread::Status::normal;
  coroutine.status = Thread::Status::running;
  coroutine.resumer = &resumer;
  coroutine.outer_depth = resumer.native_depth() + 1;
  if (coroutine.backend == nullptr) coroutine.backend = state.backend;
  state.current = &coroutine;
  state.heap.remember(&coroutine);
}

inline Thread& switch_out_of(Thread& coroutine, Thread::Status status) {
  Thread& resumer = *std::exchange(coroutine.resumer, nullptr);
  if (has_sleeping_hook(coroutine)) [[unlikely]]
    wake_hook(coroutine);
  coroutine.status = status;
  resumer.status = Thread::Status::running;
  resumer.state.current = &resumer;
  return resumer;
}

// A native function returns these two. Both hand over the top `count` values, and make every check.
// `resume_coroutine` comes to give what `coroutine.resume` does, or with `wrapped` what the
// function from `coroutine.wrap` does.
inline Outcome resume_coroutine(Thread& resumer, Thread& coroutine, int count, bool wrapped) {
  if (coroutine.status != Thread::Status::suspended || resumer.is_nested_too_deeply()) [[unlikely]]
    return resume_slowly(resumer, coroutine, count, wrapped);
  resumer.state.charge_values(count);
  coroutine.reserve(count);
  move_values(resumer, coroutine, count);
  coroutine.wrapped = wrapped;
  switch_into(resumer, coroutine);
  return {Outcome::Action::resume, 0, count};
}

inline Outcome yield_coroutine(Thread& thread, int count) {
  return thread.is_yieldable() ? Outcome{Outcome::Action::yield, 0, count} : refuse_yield(thread);
}

// For a backend that yields from inside C++ calls: does what Hook::wants_yield asked for.
inline void yield_from_hook(Thread& thread) {
  const int ignored_count = thread.backend->yield(thread, 0);
  thread.top -= ignored_count;
}

// For backends: makes the resumer current again, and gives the outcome of its native function.
inline Outcome finish_resume(Thread& coroutine, Transfer transfer) {
  coroutine.started = true;
  if (transfer.kind == Transfer::Kind::failed) [[unlikely]]
    return finish_failed_resume(coroutine);

  // While the coroutine is still current, a halt in either of these ends it.
  coroutine.state.charge_values(transfer.count);
  coroutine.resumer->reserve(transfer.count + 1);
  const bool yielded = transfer.kind == Transfer::Kind::yielded;
  Thread& resumer =
      switch_out_of(coroutine, yielded ? Thread::Status::suspended : Thread::Status::dead);
  if (!coroutine.wrapped) *resumer.top++ = Value::boolean(true);
  move_values(coroutine, resumer, transfer.count);
  return Outcome::values(transfer.count + (coroutine.wrapped ? 0 : 1));
}

}  // namespace ember

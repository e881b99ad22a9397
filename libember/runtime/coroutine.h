// The bookkeeping of coroutines, shared by both backends: statuses, and the values that cross.
#pragma once

#include <utility>

#include "runtime/native.h"

namespace ember {

Thread* new_coroutine(Thread& creator, Value body);

// Closes a suspended or dead coroutine. False, with State::error set, if it had failed or fails
// now.
bool close_coroutine(Thread& closer, Thread& coroutine);

// The pieces of what follows, which is inline because a switch takes only nanoseconds.
Outcome refuse_resume(Thread& resumer, const Thread& coroutine, bool wrapped);
Outcome refuse_yield(Thread& thread);
Outcome finish_failed_resume(Thread& coroutine);

// The destination must have room.
inline void move_values(Thread& from, Thread& to, int count) {
  from.top -= count;
  for (int index = 0; index < count; ++index) to.top[index] = from.top[index];
  to.top += count;
}

inline void switch_into(Thread& resumer, Thread& coroutine) {
  State& state = resumer.state;
  resumer.status = Thread::Status::normal;
  coroutine.status = Thread::Status::running;
  coroutine.resumer = &resumer;
  coroutine.outer_depth = resumer.outer_depth + resumer.unyieldable_calls + 1;
  if (coroutine.backend == nullptr) coroutine.backend = state.backend;
  state.current = &coroutine;
  state.heap.remember(&coroutine);
}

inline Thread& switch_out_of(Thread& coroutine, Thread::Status status) {
  Thread& resumer = *std::exchange(coroutine.resumer, nullptr);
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
    return refuse_resume(resumer, coroutine, wrapped);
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

// Making, resuming and closing a script's coroutine from C++.
#include "runtime/coroutine.h"

#include "api/core.h"
#include "runtime/c_function.h"

namespace ember {

Coroutine::Coroutine(const Handle& function_or_coroutine) {
  thread_ = function_or_coroutine.with_value<Handle>([&](Stack& stack, Stack::Slot self) {
    if (stack.type(self) == ValueType::thread) return stack.handle(self);
    const Stack::Step start(stack, function_or_coroutine);
    stack.expect(self, ValueType::function);
    Thread& thread = stack.thread();
    thread.push(new_coroutine(thread, thread.at(self)));
    return stack.handle(self + 1);
  });
}

CoroutineStatus Coroutine::status() const {
  switch (
      EngineCore::alive(thread_.core_.get()).kept[thread_.index_].as_thread()->visible_status()) {
    case Thread::Status::suspended: return CoroutineStatus::suspended;
    case Thread::Status::running: return CoroutineStatus::running;
    case Thread::Status::normal: return CoroutineStatus::normal;
    case Thread::Status::dead: break;
  }
  return CoroutineStatus::dead;
}

void Coroutine::close() const {
  if (status() == CoroutineStatus::running || status() == CoroutineStatus::normal)
    fail_usage("cannot close a coroutine that is running");
  thread_.with_value<void>([](Stack& stack, Stack::Slot self) {
    Thread& closer = stack.thread();
    Thread& coroutine = *closer.at(self).as_thread();
    const bool had_failed = coroutine.failed;
    const Value old_error = coroutine.error;
    closer.push(old_error);
    if (close_coroutine(closer, coroutine)) return;
    // The host has already been told of the error that ended it.
    if (!had_failed || !is_same_value(closer.state.error.value, old_error))
      raise_pending_error(closer);
    closer.state.error = {};
  });
}

void Stack::resume(Slot slot, int results) {
  expect(slot, ValueType::thread);
  State& state = thread_.state;
  Thread& coroutine = *thread_.at(slot).as_thread();
  const Thread::Status status = coroutine.visible_status();
  if (status == Thread::Status::dead) fail_usage("cannot resume a coroutine that is dead");
  if (status != Thread::Status::suspended) fail_usage("cannot resume a coroutine that is running");
  if (thread_.is_nested_too_deeply()) raise_error(thread_, "C stack overflow");

  const int count = static_cast<int>(size() - slot - 1);
  resume_coroutine(thread_, coroutine, count, false);
  const Transfer transfer = coroutine.backend->resume(coroutine, count);
  if (transfer.kind == Transfer::Kind::failed) {
    core_.session->describe_failure(coroutine);
    finish_resume(coroutine, transfer);
    state.error.value = thread_.pop();
    raise_pending_error(thread_);
  }
  finish_resume(coroutine, transfer);
  // The coroutine is followed by `true`.
  thread_.top = std::copy(&thread_.at(slot) + 2, thread_.top, &thread_.at(slot));
  adjust_results(thread_, slot, results);
}

}  // namespace ember

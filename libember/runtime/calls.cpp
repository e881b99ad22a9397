// Frames, calls from C++, catching errors, and hooks.
#include <algorithm>
#include <utility>

#include "runtime/c_function.h"
#include "runtime/count_hook.h"
#include "runtime/native.h"
#include "runtime/running_task.h"
#include "runtime/state.h"

namespace ember {
namespace {

// A callback may have no loop or call of its own to pause at. The end of a budget is left for the
// place where a run without pauses would notice it.
[[gnu::cold, gnu::noinline]] void pause_before_callback(State& state) {
  if (state.meter.wants_pause() && state.meter.remaining() >= 0) state.task->pause_in_place();
}

}  // namespace

void Thread::arrange_arguments(std::size_t frame_size) {
  const Code& code = *frame->code();
  const std::size_t parameters = code.parameter_count;
  if (const std::size_t needed = frame_size + parameters + 1; top + needed > stack_limit)
      [[unlikely]] {
    // The frame is not yet fit to be seen in a traceback, should growing fail.
    const Frame pushed = *frame--;
    const std::size_t base = pushed.base - stack;
    grow_stack(needed);
    *++frame = pushed;
    frame->base = stack + base;
  }

  while (top < frame->base + parameters) *top++ = Value();
  if (code.has_varargs) {
    frame->vararg_count = static_cast<std::int32_t>(top - frame->base - parameters);
    *top = frame->function();
    for (std::size_t index = 0; index < parameters; ++index) {
      top[index + 1] = std::exchange(frame->base[index], Value());
    }
    frame->base = top + 1;
  }
  top = frame->base + parameters;
}

void Thread::pop_frame(int count) {
  assert(depth() > 0 && count <= top - result_slot());
  Value* results = result_slot();
  const int wanted = frame->wanted == all_results ? count : frame->wanted;
  const Value* first = top - count;
  const int moved = std::min(count, wanted);
  for (int index = 0; index < moved; ++index) results[index] = first[index];
  top = results + moved;
  --frame;
  if (moved == wanted) return;
  reserve(wanted - moved);
  top = std::fill_n(top, wanted - moved, Value());
}

bool Thread::resolve_callee(std::size_t slot) {
  // The chain is measured first, so that the arguments move only once however long it is.
  std::size_t length = 0;
  for (Value callee = at(slot); !callee.is_function(); ++length) {
    const Value handler = state.metamethod(callee, Metamethod::call);
    if (handler.is_nil()) {
      const Code* code = depth() > 0 ? frame->code() : nullptr;
      set_type_error(*this, "call", callee,
                     code != nullptr ? code->callee_origin(*frame) : Origin{});
      return false;
    }
    if (length >= max_values) {
      set_error_message(*this, "stack overflow");
      return false;
    }
    if (length > 0) state.charge(1);
    callee = handler;
  }
  state.charge_values(size() - slot);
  reserve(length);
  std::copy_backward(stack + slot, top, top + length);
  top += length;
  for (std::size_t index = slot + length; index > slot; --index) {
    at(index - 1) = state.metamethod(at(index), Metamethod::call);
  }
  return true;
}

void Thread::call(std::size_t slot, int wanted, std::uint16_t frame_flags) {
  if (state.speculating) [[unlikely]]
    throw Retry{.will_recur = true};
  if (is_nested_too_deeply()) [[unlikely]]
    raise_error(*this, "C stack overflow");
  if (state.meter.fuel < 0) [[unlikely]]
    pause_before_callback(state);
  ++unyieldable_calls;
  call_yieldable(slot, wanted, frame_flags);
  --unyieldable_calls;
}

bool Thread::refuse_nested_call() {
  set_error_message(*this, "C stack overflow");
  return false;
}

void Thread::call_yieldable(std::size_t slot, int wanted, std::uint16_t frame_flags) {
  assert(state.current == this && slot < size());
  if (state.speculating) [[unlikely]]
    throw Retry{.will_recur = true};
  if (!at(slot).is_function() && !resolve_callee(slot)) raise_pending_error(*this);
  at(slot).is_closure() ? backend->call(*this, slot, wanted, frame_flags)
                        : backend->call_native(*this, slot, wanted, frame_flags);
}

void Backend::call_native(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  enter_native(thread, slot, wanted, frame_flags);
  leave_native(thread, complete_outcome(thread, invoke_native(thread)));
}

CallEnd Backend::try_call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  return succeeds([&] { thread.call_yieldable(slot, wanted, frame_flags); }) ? CallEnd::returned
                                                                             : CallEnd::failed;
}

Outcome Backend::continue_native(Thread& thread) { return continue_c_function(thread); }

bool Thread::protected_call(std::size_t slot, int wanted, std::uint16_t frame_flags) {
  const Checkpoint start = checkpoint(slot);
  if (succeeds([&] { call(slot, wanted, frame_flags | Frame::called_protected); })) return true;
  recover(start);
  return false;
}

void Thread::unwind(const Checkpoint& checkpoint) {
  // After a halt, coroutines that this thread was waiting for are left where they stood.
  while (state.current != this && state.current->resumer != nullptr) {
    Thread& stopped = *state.current;
    stopped.status = Status::dead;
    stopped.to_close_count = 0;
    state.current = std::exchange(stopped.resumer, nullptr);
  }
  assert(state.current == this && checkpoint.depth < frame_capacity);
  status = Status::running;
  frame = frames + checkpoint.depth;
  unyieldable_calls = checkpoint.unyieldable_calls;
  hook.running = checkpoint.hook_running;
  handling_error = checkpoint.handling_error;
  if (!hook.running) hook.hooked_depth = 0;
  update_depth_limit();
}

void Thread::recover(const Checkpoint& checkpoint, std::optional<std::size_t> handler_slot,
                     bool yieldable) {
  unwind(checkpoint);
  close_upvalues(stack + checkpoint.slot);
  while (has_variable_to_close(checkpoint.slot)) {
    // The error waits on the stack, since `__close` may raise and catch others.
    const std::size_t slot = to_close[to_close_count - 1] + 1;
    set_size(slot);
    // `pcall` needs only the value, and nothing may be owned across a yield.
    PendingError pending = yieldable ? PendingError{} : state.error;
    pending.value = state.error.value;
    push(pending.value);
    push_close_call(pending.value);
    if (succeeds([&] { yieldable ? call_yieldable(slot + 1, 0) : call(slot + 1, 0); })) {
      state.error = std::move(pending);
      continue;
    }
    if (handler_slot) run_message_handler(*handler_slot);
    unwind(checkpoint);
    close_upvalues(stack + checkpoint.slot);
  }
  set_size(checkpoint.slot);
  push(state.error.value);
  // Left here, a large error value would outlive the script's last use of it.
  state.error.value = Value();
}

void Thread::abandon(const Checkpoint& checkpoint) {
  unwind(checkpoint);
  close_upvalues(stack + checkpoint.slot);
  while (has_variable_to_close(checkpoint.slot)) --to_close_count;
  set_size(checkpoint.slot);
  state.error.value = Value();
}

void Thread::run_message_handler(std::size_t slot) {
  if (state.error.kind == DiagnosticKind::memory_budget) return;  // It would have none to run in.
  const bool was_handling = std::exchange(handling_error, true);
  update_depth_limit();
  // An error in the handler goes to the handler too, as if the calls were nested.
  for (int attempt = 0;; ++attempt) {
    if (attempt == max_native_depth + handler_native_depth) {
      set_error_value(*this, new_string(state, "error in error handling"));
      state.error.handler_failed = true;
      break;
    }
    if (attempt == max_native_depth) {
      set_error_value(*this, new_string(state, "C stack overflow"));
    }
    const std::size_t call_slot = size();
    push(at(slot));
    push(state.error.value);
    const bool handled = protected_call(call_slot, 1);
    set_error_value(*this, pop());
    if (handled) break;
  }
  handling_error = was_handling;
  update_depth_limit();
}

void Thread::set_hook(const Hook& new_hook) {
  hook.function = new_hook.function;
  hook.c_function = new_hook.c_function;
  hook.on_call = new_hook.on_call;
  hook.on_return = new_hook.on_return;
  hook.on_line = new_hook.on_line;
  hook.count = hook.countdown = new_hook.count;
  hooked = has_hook(*this);
  state.heap.remember(this);
  if (backend != nullptr && hooked) backend->debugger_intervened(*this);
}

void Thread::run_hook(HookEvent event, int line) {
  static constexpr std::array<std::string_view, 5> names = {"call", "tail call", "return", "line",
                                                            "count"};
  if (hook.running || !hooked) return;
  const std::size_t slot = size();
  hook.running = true;
  hook.hooked_depth = static_cast<std::int32_t>(depth());
  if (hook.c_function != nullptr) {
    state.call_c_hook(*this, event, line);
  } else {
    push(hook.function);
    push(new_string(state, names[static_cast<std::size_t>(event)]));
    push(line > 0 ? Value::integer(line) : Value());
    call(slot, 0, Frame::called_as_hook);
  }
  set_size(slot);
  hook.running = false;
  hook.hooked_depth = 0;
}

void Thread::run_transfer_hook(HookEvent event, const Value* first, int count) {
  if (hook.running) return;
  hook.first_transferred = static_cast<std::int32_t>(first - frame->base + 1);
  hook.transferred_count = count;
  run_hook(event);
  hook.first_transferred = hook.transferred_count = 0;
}

}  // namespace ember

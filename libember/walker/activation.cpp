// Entering and leaving a function, and the hooks.
#include "walker/activation.h"

#include <algorithm>
#include <utility>

#include "runtime/coroutine.h"

namespace ember {

void Activation::run(std::size_t callee, int wanted, std::uint16_t frame_flags) {
  thread_.push_frame(callee, wanted);
  thread_.frame->flags = frame_flags;
  while (true) {
    begin_function();
    const Flow flow = statements(*code_->function.body);
    if (flow == Flow::returned) return;
    if (flow != Flow::tail_call) break;
    replace_frame();
  }
  set_position({code_->function, Phase::leave});
  return_from(top());
}

void Activation::begin_function() {
  thread_.arrange_arguments(code_->function.slot_count);
  if (thread_.hooked) [[unlikely]] {
    const bool is_tail = (thread_.frame->flags & Frame::tail_called) != 0;
    if (thread_.hook.on_call) {
      thread_.run_transfer_hook(is_tail ? HookEvent::tail_call : HookEvent::call,
                                thread_.frame->base, code_->parameter_count);
    }
  }
  count_node();
  check_budget();
}

// Gives this frame to the function that it tail calls.
void Activation::replace_frame() {
  Frame& frame = *thread_.frame;
  thread_.close_upvalues(frame.base);
  Value* destination = thread_.result_slot();
  thread_.top = std::copy(&local(tail_callee_), thread_.top, destination);
  frame.base = destination + 1;
  frame.position = nullptr;
  frame.flags |= Frame::tail_called;
  frame.vararg_count = 0;
  code_ = static_cast<TreeCode*>(frame.code());
}

void Activation::call(Slot callee, int wanted) {
  const std::size_t index = stack_index(callee);
  if (local(callee).is_closure()) return walker_.call(thread_, index, wanted, 0);
  if (!local(callee).is_native()) {
    if (!thread_.resolve_callee(index)) raise_to_catcher(walker_.stack, thread_);
    return call(callee, wanted);
  }
  check_budget();
  walker_.call_native(thread_, index, wanted, 0);
}

// As in Lua, a native function is called with this frame still there, so its errors have a place.
Activation::Flow Activation::tail_call(Slot callee) {
  const std::size_t index = stack_index(callee);
  if (!local(callee).is_function() && !thread_.resolve_callee(index))
    raise_to_catcher(walker_.stack, thread_);
  if (local(callee).is_closure() && walker_.code_to_walk(thread_, index) != nullptr) {
    tail_callee_ = static_cast<std::uint32_t>(callee);
    return Flow::tail_call;
  }
  call(callee, all_results);
  return return_from(callee);
}

// The results reach up to the top.
Activation::Flow Activation::return_from(Slot first_result) {
  const auto count = static_cast<int>(top() - first_result);
  state_.charge_values(count);
  close_from(0);
  if (thread_.hooked && thread_.hook.on_return) [[unlikely]] {
    thread_.run_transfer_hook(HookEvent::return_from, &local(first_result), count);
  }
  thread_.pop_frame(count);
  return Flow::returned;
}

void Activation::set_position_with_hooks(Position position, Value value) {
  const Position previous(*thread_.frame);
  position.save_in(*thread_.frame);
  if (thread_.hook.running) return;

  run_hooks(position, previous, value);
  if (!std::exchange(thread_.hook.wants_yield, false)) return;
  thread_.push(value);
  yield_from_hook(thread_);
  thread_.pop();
}

void Activation::run_hooks(Position position, Position previous, Value value) {
  // Not on the stack, where the hook could overwrite it with `debug.setlocal`.
  const Pin pin(state_.heap, value);
  Hook& hook = thread_.hook;
  if (hook.count > 0 && --hook.countdown <= 0) {
    hook.countdown = hook.count;
    thread_.run_hook(HookEvent::count);
  }
  if (const bool repeats = std::exchange(jumped_back_, false); hook.on_line) {
    const std::uint32_t line = code_->span_at(position).line;
    if (repeats || !previous.is_set() || line != code_->span_at(previous).line) {
      thread_.run_hook(HookEvent::line, line != 0 ? static_cast<int>(line) : -1);
    }
  }
}

}  // namespace ember

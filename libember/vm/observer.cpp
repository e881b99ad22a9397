// The instruction trace, and debug hooks. An observed thread runs a second copy of each function's
// code, in which every handler is the one here, so other threads and ordinary runs pay nothing.
#include <utility>

#include "bytecode/flow.h"
#include "runtime/coroutine.h"
#include "vm/control.h"
#include "vm/instruction_trace.h"

namespace ember {
namespace {

std::uint32_t line_at(const Function& function, std::size_t offset) {
  return function.prototype.spans.empty() ? 0 : function.prototype.spans[offset].line;
}

void run_hooks(Thread& thread, const Function& function, VmInstruction* pc) {
  const std::size_t offset = function.offset_of(pc);
  const VmInstruction* previous = as_instruction(thread.frame->position);
  const bool new_line =
      previous == nullptr || offset <= function.offset_of(previous) ||
      line_at(function, offset) != line_at(function, function.offset_of(previous));
  thread.frame->position = pc;
  const std::size_t size = thread.size();
  if (!takes_all_values(function.prototype.code[offset]))
    thread.top = frame_end(thread.frame->base);
  Hook& hook = thread.hook;
  if (count_toward_hook(hook)) thread.run_hook(HookEvent::count);
  if (hook.on_line && new_line) {
    thread.run_hook(HookEvent::line, static_cast<int>(line_at(function, offset)));
  }
  if (takes_all_values(function.prototype.code[offset])) thread.set_size(size);
}

VmInstruction* run_observed(Thread& thread, VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  const bool had_hooks = (thread.frame->flags & Frame::yielded_in_hook) != 0;
  thread.frame->flags &= ~Frame::yielded_in_hook;
  if (thread.hooked && !thread.hook.running && !had_hooks) let_hook_sleep_if_idle(thread);
  if (!is_observed(thread)) return &function.code[function.offset_of(pc)];
  if (thread.hooked && !thread.hook.running && !had_hooks) {
    run_hooks(thread, function, pc);
    if (std::exchange(thread.hook.wants_yield, false)) {
      if (!thread.backend->runs_bytecode) {
        yield_from_hook(thread);
      } else {
        thread.frame->flags |= Frame::yielded_in_hook;
        return start_yield(thread, 0);
      }
    }
  }
  const Traces& traces = thread.state.traces;
  if (traces.write_instruction) {
    if (!traces.record_step) return run_traced(thread, function, pc);
    traces.record_step(thread, function.offset_of(pc));
  }
  return run_generically(thread, pc);
}

}  // namespace

EMBER_HANDLER(observing_handler) { EMBER_DEFER(slow_handler<run_observed>); }

VmInstruction* enter_observed_code(Thread& thread, const VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  observe_frames(thread);
  return function.observed_code(thread.state) + function.offset_of(pc);
}

void observe_frames(Thread& thread) {
  for (std::size_t depth = thread.depth(); depth > 1; --depth) {
    Frame& caller = thread.frames[depth - 1];
    Code* code = caller.code();
    if (code == nullptr || !code->backend.runs_bytecode || caller.position == nullptr) continue;
    auto& function = static_cast<Function&>(*code);
    // Whatever is below an observed frame was dealt with before that frame came to be.
    if (function.is_observed(as_instruction(caller.position))) return;
    VmInstruction* position =
        function.observed_code(thread.state) + function.offset_of(as_instruction(caller.position));
    caller.position = position;

    const void*& return_to = thread.frames[depth].return_to;
    const VmInstruction* after = as_instruction(return_to);
    if (after == nullptr) continue;
    if (after->has_seen(seen::synthetic) && after->owner != nullptr) after = after->fallback;
    return_to = after->has_seen(seen::synthetic) ? after : position + 1;
  }
}

}  // namespace ember

// The instruction trace, and debug hooks. An observed thread runs a second copy of each function's
// code, in which every handler is the one here, so other threads and ordinary runs pay nothing.
#include <utility>

#include "bytecode/listing.h"
#include "runtime/coroutine.h"
#include "support/format.h"
#include "vm/control.h"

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

std::string list_values(const Value* first, const Value* last) {
  constexpr std::ptrdiff_t most_shown = 8;
  std::string text;
  for (const Value* value = first; value < last; ++value) {
    if (value > first) text += ", ";
    if (value - first == most_shown) return text + "...";
    text += brief_text(*value);
  }
  return text;
}

// What the instruction left in its registers, given that control stayed in its frame.
std::string produced_values(const Thread& thread, const Instruction& instruction, bool jumped) {
  const Value* a = thread.frame->base + instruction.a;
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::for_prepare) return jumped ? "" : brief_text(a[3]);
  if (opcode == Opcode::for_loop) return jumped ? brief_text(a[3]) : "";
  if (opcode == Opcode::each_loop) return brief_text(a[4]);
  if (opcode == Opcode::varargs) {
    return list_values(a, instruction.b == all_values ? thread.top : a + instruction.b);
  }
  const bool writes_a = opcode == Opcode::method || opcode == Opcode::concatenate ||
                        describe(opcode).operands[0] == OperandKind::output;
  return writes_a ? brief_text(*a) : "";
}

// The native frame under a main chunk is not counted.
std::size_t shown_depth(const Thread& thread) {
  const bool has_one = &thread == thread.state.main_thread && thread.frames[1].code() == nullptr;
  return thread.depth() - (has_one ? 1 : 0);
}

VmInstruction* run_traced(Thread& thread, const Function& function, VmInstruction* pc) {
  const std::size_t offset = function.offset_of(pc);
  const std::size_t depth = thread.depth();
  const Instruction& instruction = function.prototype.code[offset];
  const std::string text =
      formatted("[{}] {:04} {:>4}  {}", shown_depth(thread), offset, line_at(function, offset),
                format_instruction(*function.module->program, function.prototype, offset));
  std::string values;
  // Writing may throw, so it cannot be left to a destructor.
  const auto write_line = [&] {
    thread.state.traces.write_instruction(values.empty() ? text
                                                         : formatted("{:<56} ; {}", text, values));
  };
  const bool returns = instruction.opcode == Opcode::return_values;
  if (returns) {
    const Value* first = thread.frame->base + instruction.a;
    values = list_values(first, instruction.b == all_values ? thread.top : first + instruction.b);
  }
  VmInstruction* next = nullptr;
  try {
    next = run_generically(thread, pc);
  } catch (...) {
    write_line();
    throw;
  }
  if (!returns && thread.state.current == &thread && thread.depth() == depth &&
      function.is_observed(next)) {
    values = produced_values(thread, instruction, next != pc + 1);
  }
  write_line();
  return next;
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
  return thread.state.traces.write_instruction ? run_traced(thread, function, pc)
                                               : run_generically(thread, pc);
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

// What the handlers for calls and returns share with other handlers, and with compiled code.
#pragma once

#include "vm/metamethods.h"

namespace ember {

inline std::ptrdiff_t argument_count(const VmInstruction* pc, const Thread* thread,
                                     const Value* callee) {
  return pc->b == all_values ? thread->top - callee - 1 : pc->b;
}

// Whether State::charge_values would charge nothing.
inline bool is_free(std::ptrdiff_t value_count) {
  return static_cast<std::size_t>(value_count) < State::values_per_instruction;
}

// Whether a frame for this code needs nothing done to its arguments, and fits on the stack.
[[gnu::always_inline]] inline bool can_enter_at_once(const Thread* thread, const Code* code,
                                                     Value* new_base, std::size_t count) {
  return count >= code->quick_arity &&
         &at(new_base, static_cast<const Function*>(code)->frame_bytes) <= thread->stack_limit;
}

// The new frame's position is set before it is needed.
[[gnu::always_inline]] inline void push_frame(Thread* thread, const VmInstruction* pc,
                                              Value* new_base, const VmInstruction* after,
                                              int wanted) {
  assert(thread->frame != thread->last_frame);
  Frame* frame = thread->frame++;
  frame->position = pc;
  frame[1] = {new_base, nullptr, after, static_cast<std::int16_t>(wanted), 0, 0};
}
// For the `call` at `pc`.
[[gnu::always_inline]] inline void push_frame(Thread* thread, VmInstruction* pc, Value* new_base) {
  push_frame(thread, pc, new_base, pc + 1, pc->c);
}

// Copies `count` values to a lower place, cut short or made up with nil to `wanted`.
[[gnu::always_inline]] inline void adjust_values(Value* to, std::ptrdiff_t wanted,
                                                 const Value* from, std::ptrdiff_t count) {
  for (const Value* end = to + wanted; to != end; ++to) {
    if (--count >= 0) {
      *to = *from++;
    } else {
      to->tag = Tag::nil;
    }
  }
}

// Pops the running frame, whose function was at `results`, and gives the instruction to go on with.
// The caller's frame has room for as many values as it wants.
[[gnu::always_inline]] inline VmInstruction* pop_frame(Thread* thread, Value* results,
                                                       const Value* first, std::ptrdiff_t count) {
  assert(thread->frame > thread->frames &&
         results + thread->frame->wanted <= thread->stack + thread->stack_capacity);
  const Frame* frame = thread->frame--;
  if (count == 1 && frame->wanted <= 1) [[likely]] {
    *results = *first;
    thread->top = results + 1;
  } else {
    const std::ptrdiff_t wanted = frame->wanted == all_values ? count : frame->wanted;
    thread->top = results + wanted;
    adjust_values(results, wanted, first, count);
  }
  return as_instruction(frame->return_to);
}

inline bool has_nothing_to_close(const Thread* thread, const Value* level) {
  const Upvalue* open = thread->open_upvalues;
  return thread->to_close_count == 0 && (open == nullptr || open->location < level);
}

// Closes the frame's upvalues, or only those from register A up, and goes on with the instruction.
template <Handler Rest, bool FromA = false>
[[gnu::noinline]] EMBER_HANDLER(close_then) {
  const Value* level = FromA ? &at(base, pc->a) : base;
  thread->close_upvalues(level);
  EMBER_EXPECT_OR(close_by_metamethod, !thread->has_variable_to_close(level - thread->stack));
  EMBER_DEFER(Rest);
}

// A `call` or a `tail_call` of a native function, with fuel to spare.
EMBER_HANDLER(call_native_unchecked);
EMBER_HANDLER(tail_call_native_unchecked);
// These run whatever a frame was just pushed for, with its arguments up to the top: any value; a
// native function. The thread must not be observed.
EMBER_HANDLER(enter_function);
EMBER_HANDLER(run_native_handler);
// What that chooses among: the library's own code, or a shortcut for a coroutine switch.
EMBER_HANDLER(run_any_native);
EMBER_HANDLER(resume_handler);
EMBER_HANDLER(resume_wrapped_handler);
EMBER_HANDLER(yield_handler);
// Returns the values from register A up to the top, for the `tail_call` at `pc`.
EMBER_HANDLER(return_tail_results);
// Do what the running `pcall` or `xpcall` has asked for; see Outcome.
EMBER_HANDLER(protect_handler);
EMBER_HANDLER(protect_with_handler);

}  // namespace ember

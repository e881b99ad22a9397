// What the handlers for calls share with those for intrinsics, and with compiled code.
#pragma once

#include "vm/dispatch.h"

namespace ember {

inline std::ptrdiff_t argument_count(const Linked* pc, const Thread* thread, const Value* callee) {
  return pc->b == all_values ? thread->top - callee - 1 : pc->b;
}

// For the `call` at `pc`. There must be room. The new frame's position is set before it is needed.
[[gnu::always_inline]] inline void push_frame(Thread* thread, Linked* pc, Value* new_base) {
  Frame* frame = thread->frame++;
  frame->position = pc;
  frame[1].base = new_base;
  frame[1].position = nullptr;
  frame[1].return_to = pc + 1;
  frame[1].wanted = pc->c;
  frame[1].flags = 0;
  frame[1].vararg_count = 0;
}

// A `call` of a native function, with fuel to spare.
EMBER_HANDLER(call_native_unchecked);
// Runs the native function whose frame was just pushed, with its arguments up to the top.
EMBER_HANDLER(run_native_handler);

}  // namespace ember

// Handlers for the common coroutine switches. Values go straight from the arguments of the call on
// one side to the results of the call on the other. The rest is left to the library and
// control.cpp.
#include <utility>

#include "runtime/coroutine.h"
#include "vm/calls.h"
#include "vm/control.h"

namespace ember {
namespace {

// Whether the native function at the top of a waiting thread can just return so many values.
[[gnu::always_inline]] inline bool can_return_at_once(const Thread& waiting, std::ptrdiff_t count) {
  return is_free(count) && count < waiting.stack_limit - waiting.frame->base &&
         (waiting.frame->flags & (Frame::has_continuation | Frame::yielded_in_hook)) == 0 &&
         !is_observed(waiting) && !is_watching_natives(waiting);
}

template <bool Wrapped>
EMBER_QUICK_HANDLER(resume) {
  Value* first = Wrapped ? base : base + 1;
  const std::ptrdiff_t count = thread->top - first;
  EMBER_EXPECT_OR(run_any_native, Wrapped || (count >= 0 && base->is_thread()));
  Thread* coroutine = (Wrapped ? base[-1].as_native()->values() : base)->as_thread();
  EMBER_EXPECT_OR(run_any_native, coroutine->status == Thread::Status::suspended &&
                                      coroutine->started && coroutine->backend->runs_bytecode &&
                                      can_return_at_once(*coroutine, count) &&
                                      !thread->is_nested_too_deeply() && thread->hook.count == 0);
  thread->top = first;
  coroutine->wrapped = Wrapped;
  coroutine->frames->return_to = nullptr;
  switch_into(*thread, *coroutine);
  thread = coroutine;
  pc = pop_frame(thread, thread->frame->base - 1, first, count);
  base = thread->frame->base;
  EMBER_DISPATCH();
}

}  // namespace

EMBER_HANDLER(resume_handler) { EMBER_DEFER(resume<false>); }
EMBER_HANDLER(resume_wrapped_handler) { EMBER_DEFER(resume<true>); }

EMBER_HANDLER(yield_handler) {
  const std::ptrdiff_t count = thread->top - base;
  EMBER_EXPECT_OR(run_any_native, thread->is_yieldable() && thread->continuable_calls == 0 &&
                                      thread->frames->return_to == nullptr &&
                                      thread->backend->runs_bytecode && thread->hook.count == 0 &&
                                      can_return_at_once(*thread->resumer, count));
  thread->top = base;
  thread->started = true;
  const bool is_wrapped = thread->wrapped;
  thread = &switch_out_of(*thread, Thread::Status::suspended);
  Value* results = thread->frame->base - 1;
  if (is_wrapped) {
    pc = pop_frame(thread, results, base, count);
  } else {
    const int wanted = thread->frame->wanted;
    thread->top = results + (wanted == all_values ? count + 1 : wanted);
    *results = Value::boolean(true);
    if (wanted != 0) adjust_values(results + 1, thread->top - results - 1, base, count);
    pc = as_instruction(thread->frame->return_to);
    --thread->frame;
  }
  base = thread->frame->base;
  EMBER_DISPATCH();
}

}  // namespace ember

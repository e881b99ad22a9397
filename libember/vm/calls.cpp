// Handlers for the common calls. The rest go through control.cpp.
#include "vm/calls.h"

#include <algorithm>

#include "vm/control.h"
#include "vm/machine.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

// How much a call has to check so that what it has noted about its target stays true.
enum class Target : std::uint8_t { one_closure, one_code, any };

VmInstruction* call_slowly(Thread& thread, VmInstruction* pc) {
  Value* callee = &at(thread.frame->base, pc->a);
  begin_slow_path(thread, pc, callee + 1 + argument_count(pc, &thread, callee));
  return start_call(thread, callee - thread.stack, pc->c, pc + 1);
}

template <Target Known>
[[gnu::always_inline]] inline bool is_expected(const VmInstruction* pc, const Value& callee) {
  if (!callee.is_closure()) return false;
  if (Known == Target::one_closure) return callee.as_object() == pc->target;
  return Known == Target::any || callee.as_closure()->code == pc->code;
}

// Takes back the frame that was pushed for `enter_function`.
VmInstruction* enter_slowly(Thread& thread, VmInstruction* /*pc*/) {
  const Frame frame = *thread.frame--;
  return start_call(thread, frame.base - 1 - thread.stack, frame.wanted,
                    as_instruction(frame.return_to), frame.flags);
}

// Does what Thread::arrange_arguments does, where the stack has room.
[[gnu::noinline]] EMBER_HANDLER(arrange_and_enter) {
  const Code* code = base[-1].as_closure()->code;
  EMBER_EXPECT_OR(slow_handler<enter_slowly>, code->is_quick);
  const auto* function = static_cast<const Function*>(code);
  Value* top = thread->top;
  Value* extra = base + code->parameter_count;
  EMBER_EXPECT_OR(slow_handler<enter_slowly>,
                  &at(std::max(top, extra), function->frame_bytes) < thread->stack_limit);
  for (; top < extra; ++top) top->tag = Tag::nil;
  pc = function->entry;
  if (code->has_varargs) {
    thread->frame->vararg_count = static_cast<std::int32_t>(top - extra);
    *top = base[-1];
    for (Value* moved = top + 1; base != extra; ++base) {
      *moved++ = *base;
      base->tag = Tag::nil;
    }
    base = thread->frame->base = top + 1;
  }
  EMBER_DISPATCH();
}

// Null unless the callee is a table, and moving its arguments along is free.
[[gnu::always_inline]] inline const Value* find_call_metamethod(const Thread* thread,
                                                                const Value* callee,
                                                                const Value* end) {
  const Table* metatable = callee->is_table() ? callee->as_table()->metatable : nullptr;
  if (metatable == nullptr || !is_free(end - callee)) return nullptr;
  return metatable->find_field(thread->state.name_of(Metamethod::call));
}

// Puts a table's `__call` before it, as Thread::resolve_callee does.
[[gnu::noinline]] EMBER_HANDLER(enter_table) {
  Value* top = thread->top;
  const Value* function = find_call_metamethod(thread, base - 1, top);
  EMBER_EXPECT_OR(slow_handler<enter_slowly>,
                  function != nullptr && function->is_function() && top < thread->stack_limit);
  thread->top = top + 1;
  for (; top >= base; --top) *top = top[-1];
  base[-1] = *function;
  EMBER_DEFER(enter_function);
}

[[gnu::noinline]] EMBER_HANDLER(call_anything) {
  EMBER_EXPECT(fuel > 0);
  EMBER_EXPECT_OR(slow_handler<call_slowly>, thread->frame != thread->last_frame);
  Value* callee = &at(base, pc->a);
  thread->top = callee + 1 + argument_count(pc, thread, callee);
  push_frame(thread, pc, callee + 1);
  EMBER_TAIL enter_function(pc, thread, callee + 1, fuel - 1);
}

template <Target Known, bool Open>
EMBER_QUICK_HANDLER(call_closure) {
  Value* callee = &at(base, pc->a);
  EMBER_EXPECT(is_expected<Known>(pc, *callee) && fuel > 0);
  const Code* code = callee->as_closure()->code;
  const auto count = static_cast<std::uint32_t>(Open ? thread->top - callee - 1 : pc->b);
  EMBER_EXPECT_OR(call_anything, thread->frame != thread->last_frame &&
                                     can_enter_at_once(thread, code, callee + 1, count));
  base = callee + 1;
  push_frame(thread, pc, base);
  EMBER_GO(static_cast<const Function*>(code)->entry);
}

EMBER_QUICK_HANDLER(call_one_native) {
  Value* callee = &at(base, pc->a);
  EMBER_EXPECT(callee->is_native() && callee->as_object() == pc->target && fuel > 0);
  EMBER_DEFER(call_native_unchecked);
}

// A tail call, once the frame's upvalues are closed.
[[gnu::noinline]] EMBER_HANDLER(replace_frame) {
  const Value* callee = &at(base, pc->a);
  if (callee->is_native()) EMBER_DEFER(tail_call_native_unchecked);
  const Value* end = callee + 1 + argument_count(pc, thread, callee);
  const Value* function = callee->is_closure() ? callee : find_call_metamethod(thread, callee, end);
  EMBER_EXPECT_OR(settled_handler, function != nullptr && function->is_closure() &&
                                       function->as_closure()->code->is_quick);
  Value* destination = thread->result_slot();
  Frame* frame = thread->frame;
  frame->base = base = destination + 1;
  frame->position = nullptr;
  frame->flags |= Frame::tail_called;
  frame->vararg_count = 0;
  if (function != callee) *destination++ = *function;
  while (callee != end) *destination++ = *callee++;
  thread->top = destination;
  EMBER_TAIL enter_function(pc, thread, base, fuel - 1);
}

[[gnu::noinline]] EMBER_HANDLER(tail_call_anything) {
  EMBER_EXPECT(fuel > 0);
  EMBER_EXPECT_OR(close_then<replace_frame>, has_nothing_to_close(thread, base));
  EMBER_DEFER(replace_frame);
}

template <Target Known>
EMBER_QUICK_HANDLER(tail_call_closure) {
  Value* callee = &at(base, pc->a);
  EMBER_EXPECT(is_expected<Known>(pc, *callee) && fuel > 0);
  const Code* code = callee->as_closure()->code;
  const auto count = static_cast<std::uint32_t>(argument_count(pc, thread, callee));
  EMBER_EXPECT_OR(tail_call_anything, has_nothing_to_close(thread, base) &&
                                          can_enter_at_once(thread, code, base, count));
  for (std::uint32_t index = 0; index <= code->quick_arity; ++index) {
    (base - 1)[index] = callee[index];
  }
  thread->frame->flags |= Frame::tail_called;
  EMBER_GO(static_cast<const Function*>(code)->entry);
}

EMBER_HANDLER(tail_call_one_native) {
  const Value& callee = at(base, pc->a);
  EMBER_EXPECT(callee.is_native() && callee.as_object() == pc->target);
  EMBER_DEFER(tail_call_anything);
}

template <Target Known>
EMBER_HANDLER(tail_call_from_varargs) {
  EMBER_EXPECT(is_expected<Known>(pc, at(base, pc->a)));
  EMBER_DEFER(tail_call_anything);
}

template <Target Known>
void install_closure_call(const Site& site) {
  if (site.instruction.opcode == Opcode::tail_call) {
    return site.function.has_varargs ? install(site, tail_call_from_varargs<Known>)
                                     : install(site, fusible_with_copies<tail_call_closure<Known>>);
  }
  site.instruction.b == all_values ? install(site, call_closure<Known, true>)
                                   : install(site, fusible<call_closure<Known, false>>);
}

}  // namespace

EMBER_HANDLER(enter_function) {
  if (base[-1].is_closure()) [[likely]] {
    const Code* code = base[-1].as_closure()->code;
    const auto count = static_cast<std::uint32_t>(thread->top - base);
    EMBER_EXPECT_OR(arrange_and_enter, can_enter_at_once(thread, code, base, count));
    pc = static_cast<const Function*>(code)->entry;
    EMBER_DISPATCH();
  }
  if (!base[-1].is_native()) EMBER_DEFER(enter_table);
  EMBER_EXPECT_OR(slow_handler<enter_slowly>, !thread->state.traces.host);
  EMBER_DEFER(run_native_handler);
}

EMBER_HANDLER(call_native_unchecked) {
  EMBER_EXPECT_OR(slow_handler<call_slowly>, thread->frame != thread->last_frame);
  Value* callee = &at(base, pc->a);
  thread->top = callee + 1 + argument_count(pc, thread, callee);
  push_frame(thread, pc, callee + 1);
  EMBER_TAIL run_native_handler(pc, thread, callee + 1, fuel - 1);
}

// A native function runs above its caller, so that its errors have a position.
EMBER_HANDLER(tail_call_native_unchecked) {
  EMBER_EXPECT_OR(settled_handler, thread->frame != thread->last_frame);
  Value* callee = &at(base, pc->a);
  thread->top = callee + 1 + argument_count(pc, thread, callee);
  push_frame(thread, pc, callee + 1, &continuations::return_results, all_results);
  EMBER_TAIL run_native_handler(pc, thread, callee + 1, fuel - 1);
}

EMBER_HANDLER(run_native_handler) {
  const Intrinsic intrinsic = base[-1].as_native()->intrinsic;
  if (intrinsic == Intrinsic::coroutine_yield) EMBER_DEFER(yield_handler);
  if (intrinsic == Intrinsic::coroutine_wrapper) EMBER_DEFER(resume_wrapped_handler);
  if (intrinsic == Intrinsic::coroutine_resume) EMBER_DEFER(resume_handler);
  EMBER_DEFER(run_any_native);
}

[[gnu::noinline]] EMBER_HANDLER(run_any_native) {
  State& state = thread->state;
  state.meter.fuel = fuel;
  const Outcome outcome = invoke_native(*thread);
  if (outcome.action == Outcome::Action::return_values && !thread->hooked) [[likely]] {
    pc = pop_frame(thread, thread->frame->base - 1, thread->top - outcome.count, outcome.count);
  } else if (outcome.action == Outcome::Action::protect) {
    EMBER_TAIL protect_handler(nullptr, thread, thread->frame->base, state.meter.fuel);
  } else if (outcome.action == Outcome::Action::protect_with_handler) {
    EMBER_TAIL protect_with_handler(nullptr, thread, thread->frame->base, state.meter.fuel);
  } else {
    pc = carry_out(*thread, outcome);
    thread = state.current;
  }
  base = thread->frame->base;
  fuel = state.meter.fuel;
  EMBER_DISPATCH();
}

void note_call_target(const Site& site, const Value& callee) {
  VmInstruction& pc = *site.pc;
  // What `pcall` calls is of more interest than `pcall`.
  const bool protects =
      (is_intrinsic(callee, Intrinsic::pcall) || is_intrinsic(callee, Intrinsic::xpcall)) &&
      site.instruction.b > 0 && site.instruction.opcode == Opcode::call;
  const Value called = protects ? site.operand(site.instruction.a + 1) : callee;
  Code* code = called.is_closure() ? called.as_closure()->code : nullptr;
  Object* target = callee.is_function() ? callee.as_object() : nullptr;
  if (pc.has_seen(seen::closure_target | seen::native_target | seen::metamethod)) {
    if (target != pc.target) pc.seen |= seen::many_targets;
    if (code != pc.code) pc.seen |= seen::many_codes;
    if (code != pc.code && site.function.machine.optimizer != nullptr)
      site.function.note_change_of_callee(&pc, code);
  }
  pc.seen |= callee.is_closure()  ? seen::closure_target
             : callee.is_native() ? seen::native_target
                                  : seen::metamethod;
  if (callee.is_native() && !is_read_only(callee.as_native()->intrinsic))
    pc.seen |= seen::writing_native;
  if (callee.is_table())
    site.function.note_metatable(site.thread.state, &pc, callee.as_table()->metatable);
  pc.target = target;
  pc.code = code;
  site.thread.state.heap.remember(&site.function);
}

void specialize_call(const Site& site) {
  const Value callee = site.operand(site.instruction.a);
  note_call_target(site, callee);
  const Value* arguments = site.thread.frame->base + site.instruction.a + 1;
  const std::ptrdiff_t count = argument_count(site.pc, &site.thread, arguments - 1);
  for (const Value& argument : std::span(arguments, std::min<std::ptrdiff_t>(count, 2))) {
    site.pc->seen |= seen::kind_of(argument.tag) << seen::second;
  }
  const VmInstruction& pc = *site.pc;
  const bool is_tail = site.instruction.opcode == Opcode::tail_call;
  if (site.thread.state.traces.host) return;

  if (!pc.has_seen(seen::native_target | seen::metamethod)) {
    const Callees* callees = site.function.callees_met_at(&pc);
    if (site.function.machine.optimizer == nullptr ||
        (callees != nullptr && !callees->is_sampling())) {
      return install_closure_call<Target::any>(site);
    }
    return pc.has_seen(seen::many_targets) ? install_closure_call<Target::one_code>(site)
                                           : install_closure_call<Target::one_closure>(site);
  }
  const bool one_native = callee.is_native() && !pc.has_seen(seen::many_targets);
  if (!one_native) return install(site, is_tail ? tail_call_anything : call_anything);
  if (specialize_intrinsic(site, callee.as_native()->intrinsic)) return;
  is_tail ? install(site, tail_call_one_native)
          : install(site, fusible_with_copies<call_one_native>);
}

}  // namespace ember

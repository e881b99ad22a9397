// Handlers for the common calls and returns. The rest go through control.cpp.
#include "vm/calls.h"

#include "vm/control.h"
#include "vm/machine.h"
#include "vm/specialize.h"

namespace ember {
namespace {

// How much a call has to check so that what it has noted about its target stays true.
enum class Target : std::uint8_t { one_closure, one_code, any };

Linked* call_slowly(Thread& thread, Linked* pc) {
  Value* callee = &at(thread.frame->base, pc->a);
  begin_slow_path(thread, pc, callee + 1 + argument_count(pc, &thread, callee));
  return start_call(thread, callee - thread.stack, pc->c, pc + 1);
}

template <Target Known>
[[gnu::always_inline]] inline bool is_expected(const Linked* pc, const Value& callee) {
  if (!callee.is_closure()) return false;
  if (Known == Target::one_closure) return callee.as_object() == pc->target;
  return Known == Target::any || callee.as_closure()->code == pc->code;
}

// Whether a call can skip `start_call`. Missing arguments become nil here.
[[gnu::always_inline]] inline bool prepare_arguments(const Thread* thread, const Code* code,
                                                     Value* new_base, std::uint32_t count) {
  if (count < code->quick_arity) [[unlikely]] {
    if (code->quick_arity > max_registers || new_base + code->quick_arity > thread->stack_limit) {
      return false;
    }
    for (; count < code->quick_arity; ++count) new_base[count].tag = Tag::nil;
  }
  return &at(new_base, static_cast<const Function*>(code)->frame_bytes) <= thread->stack_limit;
}

template <Target Known, bool Open>
EMBER_QUICK_HANDLER(call_closure) {
  Value* callee = &at(base, pc->a);
  EMBER_EXPECT(is_expected<Known>(pc, *callee) && fuel > 0);
  const Code* code = callee->as_closure()->code;
  Frame* frame = thread->frame;
  const auto count = static_cast<std::uint32_t>(Open ? thread->top - callee - 1 : pc->b);
  if (frame == thread->last_frame || !prepare_arguments(thread, code, callee + 1, count))
      [[unlikely]] {
    EMBER_DEFER(slow_handler<call_slowly>);
  }
  base = callee + 1;
  push_frame(thread, pc, base);
  EMBER_GO(static_cast<const Function*>(code)->entry);
}

template <Target Known>
EMBER_QUICK_HANDLER(tail_call_closure) {
  Value* callee = &at(base, pc->a);
  EMBER_EXPECT(is_expected<Known>(pc, *callee) && fuel > 0);
  const Code* code = callee->as_closure()->code;
  const auto count = static_cast<std::uint32_t>(argument_count(pc, thread, callee));
  const Upvalue* open = thread->open_upvalues;
  if ((open != nullptr && open->location >= base) ||
      !prepare_arguments(thread, code, callee + 1, count)) [[unlikely]] {
    EMBER_DEFER(settled_handler);
  }
  for (std::uint32_t index = 0; index <= code->quick_arity; ++index)
    (base - 1)[index] = callee[index];
  thread->frame->flags |= Frame::tail_called;
  EMBER_GO(static_cast<const Function*>(code)->entry);
}

template <bool Noting>
EMBER_HANDLER(call_native) {
  Value* callee = &at(base, pc->a);
  EMBER_EXPECT(callee->is_native() && (!Noting || callee->as_object() == pc->target) && fuel > 0);
  EMBER_DEFER(call_native_unchecked);
}

template <int Count, bool Closing>
EMBER_QUICK_HANDLER(return_values) {
  if constexpr (Closing) {
    const Upvalue* open = thread->open_upvalues;
    if (thread->to_close_count != 0 || (open != nullptr && open->location >= base)) {
      EMBER_DEFER(settled_handler);
    }
  }
  const Frame* frame = thread->frame;
  const Value* first = &at(base, pc->a);
  const int count = Count >= 0 ? Count : pc->b;
  Value* results = base - 1;
  for (int index = 0; index < count; ++index) results[index] = first[index];
  Value* top = results + count;
  if (Count == 1 ? frame->wanted > 1 : frame->wanted != all_results) {
    for (; top < results + frame->wanted; ++top) top->tag = Tag::nil;
    top = results + frame->wanted;
  }
  thread->top = top;
  base = frame[-1].base;
  --thread->frame;
  EMBER_GO(as_linked(frame->return_to));
}

template <int Count>
const Variants& return_variants(bool closing) {
  return closing ? fusible<return_values<Count, true>> : fusible<return_values<Count, false>>;
}

template <Target Known>
void install_closure_call(const Site& site) {
  if (site.instruction.opcode == Opcode::tail_call) {
    return install(site, fusible<tail_call_closure<Known>>);
  }
  install(site, site.instruction.b == all_values ? fusible<call_closure<Known, true>>
                                                 : fusible<call_closure<Known, false>>);
}

EMBER_HANDLER(call_anything) {
  const Value& callee = at(base, pc->a);
  if (callee.is_native()) EMBER_DEFER(call_native<false>);
  if (!callee.is_closure()) EMBER_DEFER(settled_handler);
  if (pc->b == all_values) EMBER_DEFER(call_closure<Target::any, true>);
  EMBER_DEFER(call_closure<Target::any, false>);
}

}  // namespace

EMBER_HANDLER(call_native_unchecked) {
  if (thread->frame == thread->last_frame) [[unlikely]]
    EMBER_DEFER(slow_handler<call_slowly>);
  Value* callee = &at(base, pc->a);
  thread->top = callee + 1 + argument_count(pc, thread, callee);
  push_frame(thread, pc, callee + 1);
  EMBER_TAIL run_native_handler(pc, thread, callee + 1, fuel - 1);
}

EMBER_HANDLER(run_native_handler) {
  State& state = thread->state;
  state.meter.fuel = fuel;
  const Outcome outcome = invoke_native(*thread);
  const Frame* frame = thread->frame;
  if (outcome.action == Outcome::Action::return_values && outcome.count == 1 &&
      frame->wanted <= 1 && !thread->hooked) [[likely]] {
    frame->base[-1] = thread->top[-1];
    thread->top = frame->base;
    --thread->frame;
    pc = as_linked(frame->return_to);
  } else {
    pc = carry_out(*thread, outcome);
    thread = state.current;
  }
  base = thread->frame->base;
  fuel = state.meter.fuel;
  EMBER_DISPATCH();
}

void note_call_target(const Site& site, const Value& callee) {
  Linked& pc = *site.pc;
  Code* code = callee.is_closure() ? callee.as_closure()->code : nullptr;
  Object* target = callee.is_function() ? callee.as_object() : nullptr;
  if (pc.has_seen(seen::closure_target | seen::native_target | seen::metamethod)) {
    if (target != pc.target) pc.seen |= seen::many_targets;
    if (code != pc.code) pc.seen |= seen::many_codes;
  }
  pc.seen |= callee.is_closure()  ? seen::closure_target
             : callee.is_native() ? seen::native_target
                                  : seen::metamethod;
  pc.target = target;
  pc.code = code;
  site.thread.state.heap.remember(&site.function);
}

void specialize_call(const Site& site) {
  const Value callee = site.operand(site.instruction.a);
  note_call_target(site, callee);
  const Linked& pc = *site.pc;
  const bool is_tail = site.instruction.opcode == Opcode::tail_call;
  if (site.thread.state.traces.host || (is_tail && site.function.has_varargs)) return;

  if (!pc.has_seen(seen::native_target | seen::metamethod)) {
    if (site.function.machine.optimizer == nullptr || pc.has_seen(seen::many_codes)) {
      return install_closure_call<Target::any>(site);
    }
    return pc.has_seen(seen::many_targets) ? install_closure_call<Target::one_code>(site)
                                           : install_closure_call<Target::one_closure>(site);
  }
  const bool one_native = callee.is_native() && !pc.has_seen(seen::many_targets);
  if (is_tail) return install(site, one_native ? generic_handler : settled_handler);
  if (!one_native) return install(site, call_anything);
  if (!specialize_intrinsic(site, callee.as_native()->intrinsic)) {
    install(site, fusible<call_native<true>>);
  }
}

void specialize_return(const Site& site) {
  const bool closing = site.function.opens_registers;
  if (site.function.has_varargs || site.instruction.b == all_values) {
    return install(site, settled_handler);
  }
  if (site.instruction.b == 0) return install(site, return_variants<0>(closing));
  install(site,
          site.instruction.b == 1 ? return_variants<1>(closing) : return_variants<-1>(closing));
}

}  // namespace ember

// Handlers for registers, upvalues, closures and varargs.
#include "vm/calls.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

EMBER_HANDLER(clear) {
  for (int index = 0; index < pc->b; ++index) (&at(base, pc->a))[index].tag = Tag::nil;
  EMBER_NEXT();
}

EMBER_QUICK_HANDLER(set_upvalue) {
  Upvalue* upvalue = upvalue_at(base, pc->a);
  const Value& value = at(base, pc->b);
  if (upvalue->needs_barrier)
    EMBER_EXPECT_OR(settled_handler, !Heap::needs_barrier(upvalue, value));
  *upvalue->location = value;
  EMBER_NEXT();
}

EMBER_QUICK_HANDLER(next_instruction) { EMBER_NEXT(); }

EMBER_HANDLER(close) {
  Value* level = &at(base, pc->a);
  if (!has_nothing_to_close(thread, level)) EMBER_DEFER(close_then<next_instruction, true>);
  EMBER_NEXT();
}

EMBER_HANDLER(mark_close) {
  const Value& variable = at(base, pc->a);
  EMBER_EXPECT_OR(settled_handler,
                  thread->to_close_count < thread->to_close_capacity && variable.is_table() &&
                      !thread->state.metamethod(variable, Metamethod::close).is_nil());
  thread->to_close[thread->to_close_count++] =
      static_cast<std::uint32_t>(&variable - thread->stack);
  EMBER_NEXT();
}

VmInstruction* closure(Thread& thread, VmInstruction* pc) {
  begin_slow_path(thread, pc, thread.top);
  make_closure(thread, function_of(thread.frame->base).instruction_at(pc));
  return pc + 1;
}

// For a closure that shares none of the frame's registers, and is not charged for. If the cells run
// out part way, those already taken are garbage.
EMBER_HANDLER(closure_of_copies) {
  auto* child = static_cast<Function*>(pc->code);
  Allocator& allocator = thread->state.heap.allocator;
  void* cell = allocator.try_allocate(Closure::allocation_size(child->upvalue_count));
  EMBER_EXPECT_OR(slow_handler<closure>, cell != nullptr);
  auto* made = new (cell) Closure(child, child->upvalue_count);
  Upvalue** next = made->upvalues();
  at(base, pc->a) = made;  // A local function captures itself.
  for (const Capture& capture : child->prototype.captures) {
    if (!capture.from_register) {
      *next++ = upvalue_at(base, capture.index);
      continue;
    }
    cell = allocator.try_allocate(sizeof(Upvalue));
    EMBER_EXPECT_OR(slow_handler<closure>, cell != nullptr);
    *next++ = construct_copy(cell, base[capture.index]);
  }
  EMBER_NEXT();
}

EMBER_QUICK_HANDLER(all_varargs) {
  const int count = thread->frame->vararg_count;
  Value* first = &at(base, pc->a);
  EMBER_EXPECT_OR(settled_handler, is_free(count) && first + count <= thread->stack_limit);
  const Value* varargs = base - 1 - count;
  for (int index = 0; index < count; ++index) first[index] = varargs[index];
  thread->top = first + count;
  EMBER_NEXT();
}

EMBER_HANDLER(some_varargs) {
  const int count = thread->frame->vararg_count;
  adjust_values(&at(base, pc->a), pc->b, base - 1 - count, count);
  EMBER_NEXT();
}

}  // namespace

void specialize_move(const Site& site) {
  if (!is_constant(site.instruction.b)) return install(site, fusible<copy_register<dispatch>>);
  const Value constant = site.operand(site.instruction.b);
  site.pc->payload = constant.payload;
  site.pc->c = static_cast<std::int16_t>(constant.tag);
  install(site, fusible<copy_constant<dispatch>>);
}

void specialize_clear(const Site& site) { install(site, clear); }
void specialize_get_upvalue(const Site& site) { install(site, fusible<copy_upvalue<dispatch>>); }
void specialize_set_upvalue(const Site& site) { install(site, fusible<set_upvalue>); }
void specialize_mark_close(const Site& site) { install(site, mark_close); }
void specialize_close(const Site& site) { install(site, close); }

void specialize_closure(const Site& site) {
  // The generic handler makes the first two, which are counted for the optimizer.
  Function* child = site.function.children[site.instruction.b];
  if (child == nullptr || child->closure_count < 2) return;
  site.pc->code = child;
  const bool shares =
      (captured_registers(child->prototype) & site.function.captures().shared).any();
  install(site, shares || child->closure_charge > 0 ? slow_handler<closure> : closure_of_copies);
}

void specialize_varargs(const Site& site) {
  site.instruction.b == all_values ? install(site, fusible_with_copies<all_varargs>)
                                   : install(site, some_varargs);
}

}  // namespace ember

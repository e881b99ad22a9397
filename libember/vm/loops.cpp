// Handlers for loops, and the counting that tells an optimizer what is hot.
#include "vm/calls.h"
#include "vm/control.h"
#include "vm/machine.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

// The optimizer replaces the handler or resets the heat; the same instruction then runs again.
VmInstruction* report_heat(Thread& thread, VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  const bool at_entry = pc == &function.prologue;
  thread.frame->position = at_entry ? nullptr : pc;
  thread.top = frame_end(thread.frame->base);
  function.machine.optimizer->became_hot(thread, function, pc);
  return pc;
}

template <Handler BackEdge>
EMBER_HANDLER(counting) {
  if (--pc->branch.heat < 0) [[unlikely]]
    EMBER_DEFER(slow_handler<report_heat>);
  EMBER_DEFER(BackEdge);
}

EMBER_QUICK_HANDLER(loop) {
  EMBER_EXPECT(fuel > 0);
  EMBER_GO(branch_target(pc));
}

EMBER_QUICK_HANDLER(for_prepare) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(control[0].is_integer() && control[1].is_integer() && control[2].is_integer());
  const Integer start = control[0].as_integer();
  const Integer limit = control[1].as_integer();
  const Integer step = control[2].as_integer();
  EMBER_EXPECT(step != 0);
  if (step > 0 ? start > limit : start < limit) [[unlikely]]
    EMBER_GO(branch_target(pc));
  if (step != 1) [[unlikely]]
    control[1] = Value::integer(last_loop_value(start, limit, step));
  control[3] = Value::integer(start);
  EMBER_NEXT();
}

[[gnu::noinline]] EMBER_HANDLER(float_for_loop) {
  Value* control = &at(base, pc->a);
  if (!advance_for(control)) EMBER_NEXT();
  control[3] = control[0];
  EMBER_GO(branch_target(pc));
}

EMBER_QUICK_HANDLER(for_loop) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(fuel > 0);
  EMBER_EXPECT_OR(float_for_loop, control[2].is_integer());
  if (control[0].payload == control[1].payload) [[unlikely]]
    EMBER_NEXT();
  const Value next(Tag::integer, control[0].payload + control[2].payload);
  control[0] = next;
  control[3] = next;
  EMBER_GO(branch_target(pc));
}

EMBER_HANDLER(each_prepare) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(control[3].is_nil());
  begin_traversal(control);
  EMBER_GO(branch_target(pc));
}

EMBER_QUICK_HANDLER(each_loop) {
  Value* control = &at(base, pc->a);
  if (control[4].is_nil()) [[unlikely]]
    EMBER_NEXT();
  EMBER_EXPECT(fuel > 0);
  control[2] = control[4];
  EMBER_GO(branch_target(pc));
}

// The instruction before a back edge runs it with no dispatch, unless it is counting or compiled.
template <Handler BackEdge>
EMBER_QUICK_HANDLER(unless_replaced) {
  if (pc->handler != BackEdge) EMBER_DISPATCH();
  EMBER_DEFER(BackEdge);
}

#define EMBER_FINISH_PASS() EMBER_TAIL unless_replaced<each_loop>(pc + 1, thread, base, fuel - 1)

VmInstruction* traverse_slowly(Thread& thread, VmInstruction* pc) {
  begin_slow_path(thread, pc, frame_end(thread.frame->base));
  advance_traversal(thread.state, &at(thread.frame->base, pc->a), pc->b);
  return pc + 1;
}

EMBER_HANDLER(each_next) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(fuel > 0 && is_traversal(control));
  const Table* table = control[1].as_table();
  const std::uint64_t position = control[3].payload;
  if (position < table->length) {
    const Value item = table->item(position + 1);
    if (item.is_nil()) EMBER_DEFER(slow_handler<traverse_slowly>);
    control[3].payload = position + 1;
    control[4] = Value(Tag::integer, position + 1);
    control[5] = item;
    EMBER_FINISH_PASS();
  }
  const bool in_fields = control[3].as_integer() < 0;
  if (!in_fields && table->has_item_zero()) EMBER_DEFER(slow_handler<traverse_slowly>);
  const std::uint64_t index = in_fields ? ~position : 0;
  if (index >= (table->is_dictionary() ? table->dictionary->used : table->shape->count)) {
    control[4].tag = Tag::nil;
    EMBER_FINISH_PASS();
  }
  const Entry* entry = table->is_dictionary() ? &table->dictionary->entries()[index] : nullptr;
  const Value& value = entry != nullptr ? entry->value : table->slots[index];
  if (value.is_nil()) EMBER_DEFER(slow_handler<traverse_slowly>);
  control[3].payload = ~(index + 1);
  control[4] = entry != nullptr ? entry->key() : table->shape->key_at(static_cast<int>(index));
  control[5] = value;
  EMBER_FINISH_PASS();
}

// For a table that lacks the next item, and has an `__index`, as a list with methods does.
[[gnu::noinline]] EMBER_HANDLER(end_ipairs_unless_inherited) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(pc->has_seen(seen::gap) &&
               get_inherited(thread->state, control[1].as_table()->metatable,
                             Value(Tag::integer, control[2].payload + 1), control[4]) &&
               control[4].is_nil());
  EMBER_FINISH_PASS();
}

EMBER_HANDLER(each_ipairs) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(fuel > 0 && is_intrinsic(control[0], Intrinsic::ipairs_step) &&
               control[1].is_table() && control[2].is_integer() &&
               thread->frame != thread->last_frame);
  const Table* table = control[1].as_table();
  const std::uint64_t index = control[2].payload;
  if (index < table->length) [[likely]] {
    if (const Value item = table->item(index + 1); !item.is_nil()) [[likely]] {
      control[4] = Value(Tag::integer, index + 1);
      control[5] = item;
      EMBER_FINISH_PASS();
    }
  }
  EMBER_EXPECT(index <= table->length);
  EMBER_EXPECT_OR(end_ipairs_unless_inherited, lacks(table->metatable, Metamethod::index));
  control[4].tag = Tag::nil;
  EMBER_FINISH_PASS();
}

// With `Noting`, a new iterator goes to the generic handler.
template <bool Noting>
EMBER_HANDLER(call_iterator) {
  Value* control = &at(base, pc->a);
  EMBER_EXPECT(fuel > 0 && !control[3].is_integer() && thread->frame != thread->last_frame);
  EMBER_EXPECT(!Noting || (control[0].is_function() && control[0].as_object() == pc->target));
  control[4] = control[0];
  control[5] = control[1];
  control[6] = control[2];
  thread->top = control + 7;
  push_frame(thread, pc, control + 5, pc + 1, pc->b);
  EMBER_TAIL enter_function(pc, thread, control + 5, fuel - 1);
}

}  // namespace

void specialize_each_call(const Site& site) {
  const Value* control = site.thread.frame->base + site.instruction.a;
  const bool has_shortcut = site.instruction.b <= 2 && !site.thread.state.traces.host;
  if (has_shortcut && is_traversal(control)) {
    site.pc->seen |= seen::next_iterator;
    return install(site, each_next);
  }
  if (has_shortcut && is_intrinsic(control[0], Intrinsic::ipairs_step) && control[1].is_table()) {
    site.pc->seen |= seen::ipairs_iterator;
    if (!lacks(control[1].as_table()->metatable, Metamethod::index)) site.pc->seen |= seen::gap;
    return install(site, each_ipairs);
  }
  note_call_target(site, control[0]);
  install(site, site.pc->has_seen(seen::many_targets) || site.function.machine.optimizer == nullptr
                    ? call_iterator<false>
                    : call_iterator<true>);
}

EMBER_HANDLER(counting_prologue) {
  if (--pc->branch.heat < 0) [[unlikely]]
    EMBER_DEFER(slow_handler<report_heat>);
  pc = function_of(base).code.data();
  EMBER_DISPATCH();
}

void reset_back_edge(const Function& function, VmInstruction* pc, bool count) {
  const Opcode opcode = function.instruction_at(pc).opcode;
  if (opcode == Opcode::for_loop) {
    pc->handler = count ? counting<for_loop> : for_loop;
  } else if (opcode == Opcode::each_loop) {
    pc->handler = count ? counting<each_loop> : each_loop;
  } else {
    assert(opcode == Opcode::loop);
    pc->handler = count ? counting<loop> : loop;
  }
}

void specialize_for_prepare(const Site& site) {
  const Value* control = site.thread.frame->base + site.instruction.a;
  site.pc->seen |= seen::kind_of(control[0].tag) | seen::kind_of(control[2].tag) |
                   seen::kind_of(control[1].tag) << seen::second;
  install(site, fusible_with_copies<for_prepare>);
}

void specialize_each_prepare(const Site& site) { install(site, each_prepare); }

void specialize_back_edge(const Site& site) {
  if (site.instruction.opcode == Opcode::for_loop) {
    site.pc->seen |= seen::kind_of(site.operand(site.instruction.a + 2).tag);
  }
  // After its first run, a back edge's handler is the optimizer's to choose.
  if (!site.first_run) return;
  if (site.instruction.opcode == Opcode::for_loop)
    install(site, fusible<unless_replaced<for_loop>>);
  if (site.instruction.opcode == Opcode::loop) install(site, fusible<unless_replaced<loop>>);
  const Optimizer* optimizer = site.function.machine.optimizer;
  if (optimizer != nullptr) site.pc->branch.heat = optimizer->first_heat;
  reset_back_edge(site.function, site.pc, optimizer != nullptr);
}

}  // namespace ember

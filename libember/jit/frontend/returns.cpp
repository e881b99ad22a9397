// Returning, to an inlined call or out of compiled code.
#include "jit/frontend/calls.h"
#include "jit/frontend/closures.h"
#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

void return_to_inlined_call(Walk& walk, ReturnTarget& target, int first_slot, int count) {
  const int kept = target.wanted == all_results ? count : target.wanted;
  copy_slots(walk, target.slot, first_slot, std::min(count, kept));
  for (int index = count; index < kept; ++index) walk.frame.write(target.slot + index, nil);
  walk.frame.drop_from(target.slot + kept);
  walk.frame.set_top(target.wanted == all_results ? std::optional(target.slot + count)
                                                  : std::nullopt);
  walk.flow.suspend(target.paths);
}

// As Thread::pop_frame does.
void return_from_root(Walk& walk, int first_slot, int count) {
  constexpr int results = SymbolicFrame::function_slot;
  Builder& ir = walk.ir;
  List<Tagged> values;
  for (int index = 0; index < count; ++index) values.push_back(walk.frame.read(first_slot + index));
  for (int index = 0; index < count; ++index)
    store_value(ir, slot_address(results + index), values[index]);
  const Ref frame = load_from_thread(walk, offsetof(Thread, frame));
  const Ref wanted = ir.load({frame, offsetof(Frame, wanted)}, 2);
  Ref top = slot_pointer(ir, results + count);
  if (count > 1) {
    // Taken as unsigned, all_results is not below any count.
    const Ref bytes = ir.binary(Operation::multiply, wanted, ir.word(sizeof(Value)));
    top = ir.select({Condition::below, wanted, ir.word(count)},
                    ir.binary(Operation::add, slot_pointer(ir, results), bytes), top);
  }
  ir.store({current_thread, offsetof(Thread, top)}, top);
  Paths wants_more;
  walk.flow.divert({Condition::not_at_most, wanted, ir.word(count)}, wants_more);
  const Ref caller = ir.add(frame, -std::int64_t{sizeof(Frame)});
  ir.store({current_thread, offsetof(Thread, frame)}, caller);
  const Ref pc = ir.load({frame, offsetof(Frame, return_to)});
  leave(walk, pc, ir.load({caller, offsetof(Frame, base)}));
  walk.flow.resume(wants_more);
  leave(walk, zero, frame_base, helpers::return_handler);
}

}  // namespace

void return_values(Walk& walk, int first_slot, int count) {
  if (!walk.flow.is_reachable()) return;
  ReturnTarget* target = walk.here.activation().returns;
  target != nullptr ? return_to_inlined_call(walk, *target, first_slot, count)
                    : return_from_root(walk, first_slot, count);
}

void lower_return(Walk& walk) {
  if (!walk.here.returns_to_compiled_code() && walk.here.function().has_varargs)
    return leave_to_interpreter(walk);
  const Instruction& instruction = walk.here.instruction();
  const int count = count_values(walk, instruction.a);
  if (count == all_values || (instruction.b == all_values && is_charged_for(count)) ||
      !expect_nothing_to_close(walk, 0))
    return leave_to_interpreter(walk);
  close_upvalues(walk, 0);
  return_values(walk, walk.here.slot_of(instruction.a), count);
}

}  // namespace ember::jit

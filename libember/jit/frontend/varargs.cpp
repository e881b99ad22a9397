// The expression `...`. A frame's varargs lie just below its function.
#include "jit/frontend/calls.h"
#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

Ref load_root_vararg_count(Walk& walk) {
  return walk.ir.load(
      {load_from_thread(walk, offsetof(Thread, frame)), offsetof(Frame, vararg_count)}, 4);
}

// For the root frame, however many it has.
void copy_any_number(Walk& walk) {
  Builder& ir = walk.ir;
  const auto [opcode, a, wanted, unused] = walk.here.instruction();
  if (wanted == all_values) {
    if (walk.here.has_failed(Speculation::feedback)) return leave_to_interpreter(walk);
    walk.frame.drop_from(a);
    try_helper(walk, helpers::copy_varargs, {slot_pointer(ir, a)});
    return;
  }
  const Ref available = load_root_vararg_count(walk);
  const Ref varargs = ir.binary(Operation::subtract, slot_pointer(ir, SymbolicFrame::function_slot),
                                ir.binary(Operation::multiply, available, ir.word(sizeof(Value))));
  // Past the last one lies the frame itself, which is safe to read.
  for (int index = 0; index < wanted; ++index) {
    const Tagged value = load_value(ir, {varargs, values_size(index)});
    const Test exists{Condition::less, ir.word(index), available};
    assign(walk, a + index, {ir.select(exists, value.tag, nil.tag), value.payload});
  }
}

void copy_known_number(Walk& walk, int available) {
  const auto [opcode, a, wanted, unused] = walk.here.instruction();
  const auto vararg = [&](int index) {
    if (index >= available) return nil;
    const int slot = walk.here.slot_of(-1) - available + index;
    // The root frame's lie below the slots that the symbolic frame has.
    return walk.here.returns_to_compiled_code() ? walk.frame.read(slot)
                                                : load_value(walk.ir, slot_address(slot));
  };
  if (wanted != all_values) {
    for (int index = 0; index < wanted; ++index) assign(walk, a + index, vararg(index));
    return;
  }
  if (is_charged_for(available)) return leave_to_interpreter(walk);
  const int first = walk.here.slot_of(a);
  for (int index = 0; index < available; ++index) walk.frame.write(first + index, vararg(index));
  walk.frame.set_top(first + available);
  need_room(walk, first + available, 0);
}

}  // namespace

void lower_varargs(Walk& walk) {
  if (walk.here.returns_to_compiled_code())
    return copy_known_number(walk, walk.ir.graph.frames[walk.here.activation().frame].vararg_count);
  // Most calls pass as many as the one that is running now.
  const int usual = walk.state.current->frame->vararg_count;
  if (walk.here.has_failed(Speculation::value_count) || is_charged_for(usual))
    return copy_any_number(walk);
  walk.guards.require({Condition::equal, load_root_vararg_count(walk), walk.ir.word(usual)},
                      Speculation::value_count);
  copy_known_number(walk, usual);
}

}  // namespace ember::jit

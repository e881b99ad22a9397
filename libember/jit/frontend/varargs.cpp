// The expression `...`. A frame's varargs lie just below its function.
#include "jit/frontend/calls.h"
#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

Ref load_root_vararg_count(Walk& walk) {
  return walk.ir.load(
      {load_from_thread(walk, offsetof(Thread, frame)), offsetof(Frame, vararg_count)}, 4);
}

Ref root_varargs(Walk& walk, Ref count) {
  Builder& ir = walk.ir;
  return ir.binary(Operation::subtract, slot_pointer(ir, SymbolicFrame::function_slot),
                   ir.binary(Operation::multiply, count, ir.word(sizeof(Value))));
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
  const Ref varargs = root_varargs(walk, available);
  // Past the last one lies the frame itself, which is safe to read.
  for (int index = 0; index < wanted; ++index) {
    const Tagged value = load_value(ir, {varargs, values_size(index)});
    const Test exists{Condition::less, ir.word(index), available};
    assign(walk, a + index, {ir.select(exists, value.tag, nil.tag), value.payload});
  }
}

// Whether the next instruction calls `select` with a selector and all the varargs, for one result.
bool are_for_select(Walk& walk) {
  const Instruction& varargs = walk.here.instruction();
  const Instruction& call = (&varargs)[1];
  if (varargs.b != all_values || call.opcode != Opcode::call || call.a != varargs.a - 2 ||
      call.c != 1 || !walk.may(Optimization::intrinsics) ||
      walk.here.has_failed(Speculation::fast_path)) {
    return false;
  }
  const Tagged callee = operand(walk, call.a);
  const Native* native = known_tag(walk, callee) == Tag::native
                             ? walk.constants.known_native(callee.payload)
                             : nullptr;
  return native != nullptr && native->intrinsic == Intrinsic::select;
}

// `select("#", ...)` and `select(n, ...)` with one result read the root frame's varargs in place.
// This does the call too, and charges for the copy that the interpreter would make.
void select_in_place(Walk& walk) {
  constexpr int max_varargs = 256;
  constexpr Speculation plain = Speculation::fast_path;
  Builder& ir = walk.ir;
  const int a = walk.here.instruction().a;
  const Tagged selector = operand(walk, a - 1);
  const String* option = walk.constants.known_string(selector.payload);
  const Ref available = load_root_vararg_count(walk);
  walk.guards.require({Condition::below, available, ir.word(max_varargs)}, plain);
  Tagged result = tagged(Tag::integer, available);
  if (known_tag(walk, selector) != Tag::string || option == nullptr || option->view() != "#") {
    const Ref index = ir.add(walk.guards.expect(selector, Tag::integer, plain), -1);
    walk.guards.require({Condition::below, index, available}, plain);
    result = load_value(ir, {root_varargs(walk, available), 0, index, sizeof(Value)});
  }
  need_room(walk, 0, 1);  // At the depth limit the call would have overflowed.
  const Ref per_instruction = ir.word(std::countr_zero(State::values_per_instruction));
  static_assert(std::has_single_bit(State::values_per_instruction));
  ir.append({.operation = Operation::charge_fuel,
             .inputs = {ir.binary(Operation::shift_right, available, per_instruction)}});
  walk.flow.fuel().unchecked += max_varargs / State::values_per_instruction;
  count_instructions(walk, 1);
  assign(walk, a - 2, result);
  const int after_call = walk.here.offset() + 2;
  walk.here.frequencies().jump(after_call, 1);
  go_to(walk, after_call);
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
  if (are_for_select(walk)) return select_in_place(walk);
  // Most calls pass as many as the one that is running now.
  const int usual = walk.state.current->frame->vararg_count;
  if (walk.here.has_failed(Speculation::value_count) || is_charged_for(usual))
    return copy_any_number(walk);
  walk.guards.require({Condition::equal, load_root_vararg_count(walk), walk.ir.word(usual)},
                      Speculation::value_count);
  copy_known_number(walk, usual);
}

}  // namespace ember::jit

// The generic `for`, which calls neither `next` nor the iterator of `ipairs`. Its registers hold
// the iterator, its state, the control value, the value to close, and then the variables. A
// traversal keeps its position in the fourth; see begin_traversal.
#include <algorithm>

#include "jit/frontend/array_part.h"
#include "jit/frontend/calls.h"
#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

Test is_intrinsic(Walk& walk, Ref native, Intrinsic intrinsic) {
  return {Condition::equal, intrinsic_of(walk, native), walk.ir.word(static_cast<int>(intrinsic))};
}

void expect_iterator(Walk& walk, Intrinsic intrinsic, Speculation speculation) {
  const Ref iterator =
      walk.guards.expect(operand(walk, walk.here.instruction().a), Tag::native, speculation);
  walk.guards.require(is_intrinsic(walk, iterator, intrinsic), speculation);
}

// The current path has come to the loop's end. The others go on to the each_loop by themselves, so
// that the types of their variables stay known.
void finish_iteration(Walk& walk, Paths& continuing) {
  const int each_loop = walk.here.offset() + 1;
  count_instructions(walk, 1);
  go_to(walk, each_loop + 1);
  walk.flow.resume(continuing);
  if (!walk.flow.is_reachable()) return;
  begin_instruction(walk, each_loop);
  lower_each_loop(walk);
}

void advance_ipairs(Walk& walk) {
  constexpr Speculation plain = Speculation::fast_path;
  const int a = walk.here.instruction().a;
  expect_iterator(walk, Intrinsic::ipairs_step, plain);
  need_room(walk, 0, 1);  // At the depth limit the call would have overflowed.
  const Ref table = walk.guards.expect(operand(walk, a + 1), Tag::table, plain);
  const Ref previous = walk.guards.expect(operand(walk, a + 2), Tag::integer, plain);
  const Ref index = walk.ir.add(previous, 1);
  Paths past_items;
  Paths ends;
  Paths continues;
  walk.flow.divert(!in_array(walk, table, index), past_items);
  const Tagged item = read_item(walk, table, index);
  walk.flow.divert(is(item, Tag::nil), ends);
  assign(walk, a + 4, tagged(Tag::integer, index));
  assign(walk, a + 5, item);
  walk.flow.suspend(continues);

  walk.flow.resume(past_items);
  walk.guards.require({Condition::equal, previous, length_of(walk, table)}, plain);
  walk.flow.merge(ends);
  if (!walk.here.feedback().has_seen(seen::gap)) {
    walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::index), plain);
  } else if (walk.flow.is_reachable()) {
    // A list that has a class could inherit the item, so only the class can tell that it has ended.
    const Tagged inherited = get_by_helper(walk, table, tagged(Tag::integer, index));
    walk.guards.require(is(inherited, Tag::nil), plain);
  }
  finish_iteration(walk, continues);
}

// Table::advance, where the very next place holds a value. A helper skips over nil.
class Traversal {
public:
  Traversal(Walk& walk, Ref table) : walk_(walk), table_(table), a_(walk.here.instruction().a) {}

  void advance() {
    Builder& ir = walk_.ir;
    const Ref position = word_of(walk_, operand(walk_, a_ + 3));
    const Ref next_item = ir.add(position, 1);
    Paths past_items;
    walk_.flow.divert(!in_array(walk_, table_, next_item), past_items);
    deliver(next_item, tagged(Tag::integer, next_item), load_item(walk_, table_, next_item));
    walk_.flow.resume(past_items);
    // The first field has index 0, unless item 0 comes before it.
    const Test in_fields{Condition::less, position, zero};
    const Ref no_zero = ir.word(item_type::no_zero);
    walk_.flow.divert({Condition::shares_no_bits,
                       ir.select(in_fields, no_zero, item_types_of(walk_, table_)), no_zero},
                      at_nil_);
    advance_in_fields(
        ir.select(in_fields, ir.binary(Operation::bit_xor, position, ir.word(-1)), zero));
    walk_.flow.resume(at_nil_);
    advance_by_helper();
    walk_.flow.resume(finished_);
    finish_iteration(walk_, delivered_);
  }

private:
  void deliver(Ref position, Tagged key, Tagged value) {
    walk_.flow.divert(is(value, Tag::nil), at_nil_);
    assign(walk_, a_ + 3, tagged(Tag::integer, position));
    assign(walk_, a_ + 4, key);
    assign(walk_, a_ + 5, value);
    for (int extra = 2; extra < walk_.here.instruction().b; ++extra)
      assign(walk_, a_ + 4 + extra, nil);
    walk_.flow.suspend(delivered_);
  }

  void advance_in_fields(Ref index) {
    Builder& ir = walk_.ir;
    const Ref position = ir.binary(Operation::subtract, ir.word(-2), index);
    const Ref storage = slots_of(walk_, table_);
    Paths shaped;
    walk_.flow.divert(!is_dictionary(walk_, table_), shaped);
    walk_.flow.divert(
        {Condition::not_below, index, ir.load({storage, offsetof(Dictionary, used)}, 4)},
        finished_);
    const Address entry{storage, sizeof(Dictionary),
                        ir.binary(Operation::multiply, index, ir.word(sizeof(Entry) / 8)), 8};
    deliver(position,
            {ir.load(entry + offsetof(Entry, key_tag), 1),
             ir.load(entry + offsetof(Entry, key_payload))},
            load_value(ir, entry));

    walk_.flow.resume(shaped);
    const Ref shape = shape_of(walk_, table_);
    walk_.flow.divert({Condition::not_below, index, ir.load({shape, offsetof(Shape, count)}, 1)},
                      finished_);
    const Ref keys = ir.load({shape, offsetof(Shape, keys)});
    deliver(position, tagged(Tag::string, ir.load({keys, sizeof(KeyList), index, 8})),
            load_value(ir, {storage, 0, index, sizeof(Value)}));
  }

  // It works on the stack. Its results are read back at once, so that the other paths need not
  // store theirs when they merge.
  void advance_by_helper() {
    SymbolicFrame& frame = walk_.frame;
    const int first = walk_.here.slot_of(a_);
    const int variable_count = walk_.here.instruction().b;
    frame.flush(first + 1);
    frame.flush(first + 3);
    try_helper(walk_, helpers::advance,
               {slot_pointer(walk_.ir, first), walk_.ir.word(variable_count)},
               Speculation::traversal);
    frame.set_slot(first + 3, SymbolicFrame::Slot::stored(tag_node(Tag::integer)));
    const int end = first + 4 + std::max(variable_count, 2);
    for (int index = first + 4; index < end; ++index) frame.forget(index);
    for (int index = first + 3; index < end; ++index) frame.read(index);
    walk_.flow.suspend(delivered_);
  }

  Walk& walk_;
  const Ref table_;
  const int a_;
  Paths delivered_;
  Paths at_nil_;
  Paths finished_;
};

void advance_traversal(Walk& walk) {
  if (walk.here.has_failed(Speculation::traversal)) return leave_to_interpreter(walk);
  if (!walk.here.feedback().has_seen(seen::next_iterator) &&
      !walk.here.has_failed(Speculation::feedback))
    return walk.guards.exit();
  expect_iterator(walk, Intrinsic::next, Speculation::traversal);
  const Tagged table = operand(walk, walk.here.instruction().a + 1);
  Traversal(walk, walk.guards.expect(table, Tag::table, Speculation::traversal)).advance();
}

}  // namespace

void lower_each_prepare(Walk& walk) {
  if (walk.here.has_failed(Speculation::feedback)) return leave_to_interpreter(walk);
  const int a = walk.here.instruction().a;
  walk.guards.require(is(operand(walk, a + 3), Tag::nil));
  // Exactly as begin_traversal decides.
  Paths calls_iterator;
  const Tagged iterator = operand(walk, a);
  walk.flow.divert(!is(iterator, Tag::native), calls_iterator);
  walk.flow.divert(!is_intrinsic(walk, word_of(walk, iterator), Intrinsic::next), calls_iterator);
  walk.flow.divert(!is(operand(walk, a + 1), Tag::table), calls_iterator);
  walk.flow.divert(!is(operand(walk, a + 2), Tag::nil), calls_iterator);
  assign(walk, a + 3, tagged(Tag::integer, zero));
  walk.flow.merge(calls_iterator);
  go_to(walk, walk.here.instruction().c);
}

void lower_each_call(Walk& walk) {
  const auto [opcode, a, variable_count, unused] = walk.here.instruction();
  const int offset = walk.here.offset();
  const unsigned ways =
      walk.here.feedback().seen & (seen::next_iterator | seen::ipairs_iterator |
                                   seen::closure_target | seen::native_target | seen::metamethod);
  const Native* native = walk.constants.known_native(operand(walk, a).payload);
  const bool is_ipairs = native != nullptr ? native->intrinsic == Intrinsic::ipairs_step
                                           : ways == seen::ipairs_iterator;
  if (is_ipairs && variable_count <= 2 && !walk.here.has_failed(Speculation::fast_path))
    return advance_ipairs(walk);

  Paths calls_iterator;
  walk.flow.divert(!is(operand(walk, a + 3), Tag::integer), calls_iterator);
  if (walk.flow.is_reachable()) advance_traversal(walk);
  walk.flow.resume(calls_iterator);
  if (!walk.flow.is_reachable()) return;
  // The traversal has moved the walk on to the next instruction.
  count_instructions(walk, -1);
  begin_instruction(walk, offset);
  if (ways == seen::next_iterator && !walk.here.has_failed(Speculation::feedback))
    return walk.guards.exit();
  const int first = walk.here.slot_of(a);
  copy_slots(walk, first + 4, first, 3);
  call_value(walk, {first + 4, 2, variable_count, false, &walk.here.feedback() + 1});
}

void lower_each_loop(Walk& walk) {
  const int a = walk.here.instruction().a;
  const Tagged first = operand(walk, a + 4);
  go_to_if(walk, is(first, Tag::nil), walk.here.offset() + 1);
  assign(walk, a + 2, first);
  go_to(walk, walk.here.instruction().c);
}

}  // namespace ember::jit

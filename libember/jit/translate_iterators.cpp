// The generic `for`, which calls neither `next` nor the iterator of `ipairs`.
#include <algorithm>

#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {

void Translator::translate_each_prepare() {
  const auto [opcode, a, b, call] = instruction();
  if (doubts(Doubt::feedback)) return leave_to_interpreter();
  guard(is(operand(a + 3), Tag::nil));
  // Exactly as `begin_traversal` decides.
  Paths ready;
  const Tagged iterator = operand(a);
  divert(!is(iterator, Tag::native), ready);
  divert(!is_intrinsic(word_of(iterator), Intrinsic::next), ready);
  divert(!is(operand(a + 1), Tag::table), ready);
  divert(!is(operand(a + 2), Tag::nil), ready);
  assign(a + 3, constant(Value::integer(0)));
  join(ready);
  merge(std::move(ready));
  go_to(call);
}

void Translator::translate_each_call() {
  const int a = instruction().a;
  const int first = active_->base + a;
  const unsigned ways =
      linked().seen & (seen::next_iterator | seen::ipairs_iterator | seen::closure_target |
                       seen::native_target | seen::metamethod);
  const Native* native = known_object<Native>(operand(a).payload, ObjectKind::native);
  const bool is_ipairs = native != nullptr ? native->intrinsic == Intrinsic::ipairs_step
                                           : ways == seen::ipairs_iterator;
  if (is_ipairs && instruction().b <= 2 && !doubts(Doubt::shortcut)) return step_ipairs();

  const int offset = active_->offset;
  Paths calls;
  divert(!is(operand(a + 3), Tag::integer), calls);
  if (!path_.dead) {
    if (doubts(Doubt::result_count)) {
      leave_to_interpreter();
    } else {
      (ways & seen::next_iterator) != 0 || doubts(Doubt::feedback) ? step_traversal() : exit();
    }
  }
  merge(std::move(calls));
  if (path_.dead) return;
  --path_.unspent_fuel;
  begin_instruction(offset);
  if (ways == seen::next_iterator && !doubts(Doubt::feedback)) return exit();
  for (int index = 0; index < 3; ++index) write(first + 4 + index, read(first + index));
  call_value({first + 4, 2, instruction().b, false, &linked() + 1});
}

void Translator::translate_each_loop() {
  const int a = instruction().a;
  const Tagged first = operand(a + 4);
  go_to_if(is(first, Tag::nil), active_->offset + 1);
  assign(a + 2, first);
  go_to(instruction().c);
}

Test Translator::is_intrinsic(Ref native, Intrinsic intrinsic) {
  const Native* known = known_object<Native>(native, ObjectKind::native);
  return {Condition::equal,
          known != nullptr
              ? builder_.word(static_cast<int>(known->intrinsic))
              : load_member(Memory::unchanging, native, offsetof(Native, intrinsic), 1),
          builder_.word(static_cast<int>(intrinsic))};
}

// The current path has come to the end. The others go on to the each_loop by themselves, where the
// types are still known.
void Translator::finish_step(Paths continuing) {
  const int offset = active_->offset;
  ++path_.unspent_fuel;
  go_to(offset + 2);
  merge(std::move(continuing));
  if (path_.dead) return;
  begin_instruction(offset + 1);
  translate_each_loop();
}

void Translator::step_ipairs() {
  const int a = instruction().a;
  const Ref iterator = expect(operand(a), Tag::native, Doubt::shortcut);
  guard(is_intrinsic(iterator, Intrinsic::ipairs_step), Doubt::shortcut);
  need_room(0, 1);
  const Ref table = expect(operand(a + 1), Tag::table, Doubt::shortcut);
  const Ref previous = expect(operand(a + 2), Tag::integer, Doubt::shortcut);
  const Ref index = builder_.add(previous, 1);
  Paths ends;
  Paths past_items;
  divert(!in_array(table, index), past_items);
  const Tagged item = read_item(table, index);
  divert(is(item, Tag::nil), ends);
  assign(a + 4, {tag(Tag::integer), index});
  assign(a + 5, item);
  Paths continues;
  join(continues);

  merge(std::move(past_items));
  guard({Condition::equal, previous, length_of(table)}, Doubt::shortcut);
  join(ends);
  merge(std::move(ends));
  guard(lacks(metatable_of(table), Metamethod::index), Doubt::shortcut);
  finish_step(std::move(continues));
}

void Translator::step_traversal() {
  const int a = instruction().a;
  const int variable_count = instruction().b;
  const int first = active_->base + a;
  const Ref iterator = expect(operand(a), Tag::native, Doubt::result_count);
  guard(is_intrinsic(iterator, Intrinsic::next), Doubt::result_count);
  const Ref table = expect(operand(a + 1), Tag::table, Doubt::result_count);
  const Ref position = word_of(operand(a + 3));
  Paths done;
  Paths slow;
  const auto yield = [&](Ref new_position, Tagged key, Address value) {
    const Tagged found = load_any_value(value);
    divert(is(found, Tag::nil), slow);
    assign(a + 3, {tag(Tag::integer), new_position});
    assign(a + 4, key);
    assign(a + 5, found);
    for (int extra = 2; extra < variable_count; ++extra) assign(a + 4 + extra, constant({}));
    join(done);
  };

  Paths fields;
  const Ref next_item = builder_.add(position, 1);
  divert(!in_array(table, next_item), fields);
  yield(next_item, {tag(Tag::integer), next_item}, item_address(table, next_item));

  merge(std::move(fields));
  const Ref zero = builder_.zero();
  const Ref index = builder_.select({Condition::less, position, zero},
                                    builder_.binary(Operation::subtract, zero, position), zero);
  const Ref next_field = builder_.binary(Operation::bit_xor, index, builder_.word(-1));
  const Ref storage = load_member(Memory::slots, table, offsetof(Table, slots));
  Paths finished;
  Paths shaped;
  divert(!is_dictionary(table), shaped);
  divert({Condition::not_below, index, builder_.load({storage, offsetof(Dictionary, used)}, 4)},
         finished);
  const Address entry{storage, sizeof(Dictionary),
                      builder_.binary(Operation::multiply, index, builder_.word(sizeof(Entry) / 8)),
                      8};
  yield(next_field,
        {builder_.load(entry + offsetof(Entry, key_tag), 1),
         builder_.load(entry + offsetof(Entry, key_payload))},
        entry);

  merge(std::move(shaped));
  const Ref shape = load_member(Memory::shape, table, offsetof(Table, shape));
  divert({Condition::not_below, index, builder_.load({shape, offsetof(Shape, count)}, 1)},
         finished);
  const Ref keys = builder_.load({shape, offsetof(Shape, keys)});
  yield(next_field, {tag(Tag::string), builder_.load({keys, sizeof(KeyList), index, 8})},
        {storage, 0, index, sizeof(Value)});

  merge(std::move(slow));
  for (const int needed : {1, 3}) flush(first + needed);
  call_helper(helpers::advance, {slot_pointer(first), builder_.word(variable_count)},
              Doubt::result_count);
  slot(first + 3) = {{tag(Tag::integer), 0}, tag(Tag::integer)};
  for (int each = 4; each < 4 + std::max(variable_count, 2); ++each) slot(first + each) = {};
  for (int each = 3; each < 4 + std::max(variable_count, 2); ++each) read(first + each);
  join(done);

  merge(std::move(finished));
  finish_step(std::move(done));
}

}  // namespace ember::jit

// Metamethods: called as ordinary functions where an instruction has met only one metatable, and
// otherwise left to the runtime.
#include "jit/helpers.h"
#include "jit/translator.h"
#include "vm/control.h"

namespace ember::jit {

void Translator::operate() {
  if (path_.dead) return;
  const int result = active_->base + active_->function.prototype.register_count;
  flush_all();
  VmInstruction* step = new_step(&continuations::finish_operation);
  const Ref frame = push_inlined_frames();
  if (graph_.frames[active_->frame].depth > 0)
    builder_.store({thread_, offsetof(Thread, frame)}, frame);
  leave(builder_.word(step), slot_pointer(active_->base), helpers::operation_handler);
  continue_after(step, result);
  deliver_operation(result);
}

void Translator::deliver_operation(int result_slot) {
  const Opcode opcode = instruction().opcode;
  if (opcode == Opcode::set || opcode == Opcode::set_global || path_.dead) return;
  jump_target(instruction()) ? branch_on(is_truthy(read(result_slot)))
                             : assign(instruction().a, read(result_slot));
}

// Null, with nothing checked, unless it is a closure that can be relied on.
Closure* Translator::expect_metamethod(Metamethod event, Tagged owner) {
  Table* metatable = active_->function.metatable_met_at(&linked());
  if (metatable == nullptr || doubts(Doubt::inlining)) return nullptr;
  const auto handler = watch(metatable, state_.name_of(event), Reach::own);
  if (!handler || !handler->is_closure() || linked_function(handler->as_closure()->code) == nullptr)
    return nullptr;
  const Ref table = expect(owner, Tag::table, Doubt::inlining);
  guard({Condition::equal, metatable_of(table), object(metatable)}, Doubt::inlining);
  return handler->as_closure();
}

bool Translator::inline_metamethod(Metamethod event, std::initializer_list<Tagged> arguments) {
  const Tagged left = arguments.begin()[0];
  const unsigned left_kinds = kinds_of(left, linked().first_kinds());
  if (left_kinds != seen::table && (left_kinds & ~seen::number) != 0) return false;
  Closure* handler = expect_metamethod(event, arguments.begin()[left_kinds == seen::table ? 0 : 1]);
  if (handler == nullptr) return false;
  if (left_kinds != seen::table) {
    as_real(left, left_kinds, Doubt::inlining);
    const auto& of_numbers = state_.type_metatables[static_cast<std::size_t>(Tag::integer)];
    guard(is_zero(load_member(Memory::unchanging, builder_.word(&of_numbers), 0)), Doubt::inlining);
  }

  const int first = active_->base + active_->function.prototype.register_count;
  int next = first;
  write(next++, constant(handler));
  for (const Tagged& argument : arguments) write(next++, argument);
  need_room(next, 0);
  call_closure({first, next - first - 1, 1, false, &continuations::finish_operation},
               *linked_function(handler->code));
  deliver_operation(first);
  return true;
}

// As Thread::resolve_callee does, where that charges nothing.
bool Translator::call_table_by_metamethod(const Call& call) {
  const unsigned targets = seen::closure_target | seen::native_target | seen::metamethod;
  if ((linked().seen & targets) != seen::metamethod || call.is_tail ||
      call.count + 1 >= static_cast<int>(State::values_per_instruction)) {
    return false;
  }
  Closure* handler = expect_metamethod(Metamethod::call, read(call.slot));
  if (handler == nullptr) return false;
  for (int index = call.count; index >= 0; --index)
    write(call.slot + index + 1, read(call.slot + index));
  write(call.slot, constant(handler));
  need_room(call.slot + call.count + 2, 0);
  call_closure({call.slot, call.count + 1, call.wanted, false, call.return_to},
               *linked_function(handler->code));
  return true;
}

// Zero unless the object is a table and the keys are of one plain kind.
Ref Translator::find_own_place(Tagged object, Tagged key) {
  if (kinds_of(object, linked().first_kinds()) != seen::table || doubts(Doubt::own_field)) return 0;
  const Ref table = expect(object, Tag::table, Doubt::own_field);
  if (String* name = field_key(active_->function, instruction()))
    return find_name(table, this->object(name));
  const unsigned key_kinds = kinds_of(key, linked().second_kinds());
  if (key_kinds != seen::integer) return find_place(table, key, key_kinds, Doubt::own_field);
  const Ref index = expect(key, Tag::integer, Doubt::own_field);
  const Address item = item_address(table, index);
  const Ref bytes = builder_.binary(Operation::multiply, index, builder_.word(item.scale));
  const Ref in_items = builder_.add(builder_.binary(Operation::add, item.base, bytes), item.offset);
  return builder_.select(in_array(table, index), in_items,
                         find_key(table, {tag(Tag::integer), index}));
}

void Translator::get_by_metamethod(Tagged object, Tagged key) {
  const Ref place = find_own_place(object, key);
  if (place == 0) return operate();
  const Tagged own = load_any_value({place});
  if_else(
      !is(own, Tag::nil), [&] { assign(instruction().a, own); },
      [&] {
        if (!inline_metamethod(Metamethod::index, {object, key})) operate();
      });
}

void Translator::set_by_metamethod(Tagged object, Tagged key, Tagged value) {
  const Ref place = find_own_place(object, key);
  if (place == 0) return operate();
  if_else(
      !is(load_any_value({place}), Tag::nil),
      [&] { set_by_helper(word_of(object), key, value, Doubt::own_field); },
      [&] {
        if (!inline_metamethod(Metamethod::new_index, {object, key, value})) operate();
      });
}

}  // namespace ember::jit

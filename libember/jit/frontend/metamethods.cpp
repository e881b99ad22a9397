// A metamethod's call is set up just above the frame, and its result comes back there.
#include "jit/frontend/metamethods.h"

#include "jit/frontend/instructions.h"
#include "jit/frontend/items.h"
#include "jit/frontend/numbers.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

void deliver_result(Walk& walk) {
  const Instruction& instruction = walk.here.instruction();
  if (instruction.opcode == Opcode::set || instruction.opcode == Opcode::set_global) return;
  const Tagged result = walk.frame.read(walk.here.frame_end());
  jump_target(instruction) ? branch_on(walk, is_truthy(result))
                           : assign(walk, instruction.a, result);
}

constexpr int max_followed_tables = 8;
static_assert(max_followed_tables < free_index_depth);

// What is known of an inlined call's argument is better than feedback, which all callers share.
Table* expected_metatable(Walk& walk, Tagged owner) {
  if (known_tag(walk, owner) == Tag::table) {
    const OptionalRef known = walk.memory.word_at({Memory::metatable, owner.payload});
    if (known && walk.ir.constant_of(*known)) return walk.constants.known_table(*known);
  }
  if (walk.here.has_failed(Speculation::same_metamethod)) return nullptr;
  const Table* fixed =
      known_tag(walk, owner) == Tag::table ? walk.constants.known_table(owner.payload) : nullptr;
  return fixed != nullptr ? fixed->metatable
                          : walk.here.function().metatable_met_at(&walk.here.feedback());
}

// Nil, with nothing guarded, unless the metamethod can be relied on and is wanted.
template <typename Predicate>
Value expect_metamethod(Walk& walk, Metamethod event, Tagged owner, Predicate is_wanted) {
  Table* metatable = expected_metatable(walk, owner);
  if (metatable == nullptr) return {};
  const auto handler = walk.constants.watch_own(metatable, walk.state.name_of(event));
  if (!handler || !is_wanted(*handler)) return {};
  const Ref table = walk.guards.expect(owner, Tag::table, Speculation::same_metamethod);
  walk.guards.require(
      {Condition::equal, metatable_of(walk, table), walk.constants.object(metatable)},
      Speculation::same_metamethod);
  return *handler;
}

Closure* expect_metamethod(Walk& walk, Metamethod event, Tagged owner) {
  const Value handler = expect_metamethod(walk, event, owner, [](const Value& value) {
    return value.is_closure() && function_with_feedback(value.as_closure()->code) != nullptr;
  });
  return handler.is_nil() ? nullptr : handler.as_closure();
}

// The arguments are in place.
void call_metamethod(Walk& walk, const Call& call, Closure* handler) {
  walk.frame.write(call.slot, walk.constants.value(handler));
  need_room(walk, call.slot + 1 + call.count, 0);
  call_closure(walk, call, *function_with_feedback(handler->code));
}

// The object's own value. Nothing unless it is a table, with keys of one plain kind.
std::optional<Tagged> own_value(Walk& walk, Tagged object, Tagged key) {
  Builder& ir = walk.ir;
  if (first_kinds(walk, object) != seen::table || walk.here.has_failed(Speculation::own_field))
    return {};
  const Ref table = walk.guards.expect(object, Tag::table, Speculation::own_field);
  if (String* name = known_name(walk, key)) {
    const Shape* shape = known_shape(walk, table);
    if (shape != nullptr && shape->find(name) < 0) return nil;
    return load_value(ir, {find_name(walk, table, walk.constants.object(name))});
  }
  const Kinds kinds = second_kinds(walk, key);
  if (kinds == seen::integer)
    return raw_item(walk, table, walk.guards.expect(key, Tag::integer, Speculation::own_field));
  const OptionalRef address = find_by_kind(walk, table, key, kinds, Speculation::own_field);
  return address ? std::optional(load_value(ir, {*address})) : std::nullopt;
}

// For a key that the table lacks. Libraries of classes put `__index` tables before the function.
void get_absent(Walk& walk, Tagged object, Tagged key) {
  String* name = known_name(walk, key);
  const auto is_table = [](const Value& value) { return value.is_table(); };
  for (int depth = 0; name != nullptr && depth < max_followed_tables; ++depth) {
    const Value parent = expect_metamethod(walk, Metamethod::index, object, is_table);
    if (parent.is_nil()) break;
    const auto value = walk.constants.watch_own(parent.as_table(), name);
    if (!value) return operate_generically(walk);
    if (!value->is_nil())
      return assign(walk, walk.here.instruction().a, walk.constants.value(*value));
    object = walk.constants.value(parent);
  }
  if (!call_known_metamethod(walk, Metamethod::index, {object, key})) operate_generically(walk);
}

}  // namespace

void operate_generically(Walk& walk) {
  if (!walk.flow.is_reachable()) return;
  const bool may_be_userdata = walk.here.feedback().first_kinds() == seen::other;
  call_handler(walk,
               may_be_userdata ? helpers::userdata_operation_handler : helpers::operation_handler,
               &continuations::finish_operation);
  deliver_result(walk);
}

bool call_known_metamethod(Walk& walk, Metamethod event, std::initializer_list<Tagged> arguments) {
  const Tagged left = arguments.begin()[0];
  const Kinds left_kinds = first_kinds(walk, left);
  const bool left_has_it = left_kinds == seen::table;
  if (!left_has_it && !are_only(left_kinds, seen::number)) return false;
  Closure* handler = expect_metamethod(walk, event, arguments.begin()[left_has_it ? 0 : 1]);
  if (handler == nullptr) return false;
  if (!left_has_it) {
    // The right operand's is used only if the left is a number, and numbers have none.
    as_float(walk, left, left_kinds, Speculation::same_metamethod);
    Table* const& of_numbers = walk.state.type_metatables[static_cast<std::size_t>(Tag::integer)];
    walk.guards.require(is_zero(load_member(walk, Memory::immutable, walk.ir.word(&of_numbers), 0)),
                        Speculation::same_metamethod);
  }
  const Call call{walk.here.frame_end(), static_cast<int>(arguments.size()), 1, false,
                  &continuations::finish_operation};
  int number = 0;
  for (const Tagged& argument : arguments) walk.frame.write(call.argument_slot(++number), argument);
  call_metamethod(walk, call, handler);
  deliver_result(walk);
  return true;
}

// As Thread::resolve_callee does.
bool call_table(Walk& walk, const Call& call) {
  constexpr unsigned targets = seen::closure_target | seen::native_target | seen::metamethod;
  if ((walk.here.feedback().seen & targets) != seen::metamethod || call.is_tail ||
      is_charged_for(call.count + 1))
    return false;
  Closure* handler = expect_metamethod(walk, Metamethod::call, walk.frame.read(call.slot));
  if (handler == nullptr) return false;
  copy_slots(walk, call.slot + 1, call.slot, call.count + 1);
  call_metamethod(walk, {call.slot, call.count + 1, call.wanted, false, call.return_to}, handler);
  return true;
}

void get_by_metamethod(Walk& walk, Tagged object, Tagged key) {
  const auto own = own_value(walk, object, key);
  if (!own) return operate_generically(walk);
  walk.flow.if_else(
      !is(*own, Tag::nil), [&] { assign(walk, walk.here.instruction().a, *own); },
      [&] { get_absent(walk, object, key); });
}

void set_by_metamethod(Walk& walk, Tagged object, Tagged key, Tagged value) {
  const auto own = own_value(walk, object, key);
  if (!own) return operate_generically(walk);
  walk.flow.if_else(
      !is(*own, Tag::nil),
      [&] { set_by_helper(walk, word_of(walk, object), key, value, Speculation::own_field); },
      [&] {
        if (!call_known_metamethod(walk, Metamethod::new_index, {object, key, value}))
          operate_generically(walk);
      });
}

}  // namespace ember::jit

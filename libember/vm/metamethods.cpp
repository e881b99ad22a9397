// Handlers that call a metamethod without leaving the dispatch loop.
#include "vm/metamethods.h"

#include "vm/calls.h"
#include "vm/control.h"
#include "vm/semantics.h"

namespace ember {
namespace {

// The continuations that take a metamethod's result, which is on top, and finish the instruction.
EMBER_HANDLER(keep_result) {
  pc = as_instruction(thread->frame->position);
  at(base, pc->a) = thread->top[-1];
  ++pc;
  EMBER_DISPATCH();
}

EMBER_HANDLER(drop_result) {
  pc = as_instruction(thread->frame->position) + 1;
  EMBER_DISPATCH();
}

template <bool Wanted>
EMBER_HANDLER(test_result) {
  pc = as_instruction(thread->frame->position);
  pc = thread->top[-1].is_truthy() == Wanted ? branch_target(pc) : pc + 1;
  EMBER_DISPATCH();
}

// After a `__close` the instruction starts again, and must not be counted twice.
EMBER_HANDLER(close_the_rest) {
  if (is_observed(*thread))
    EMBER_TAIL continuations::finish_operation.handler(pc, thread, base, fuel);
  pc = as_instruction(thread->frame->position);
  ++fuel;
  EMBER_DISPATCH();
}

constexpr VmInstruction after_close = continuations::make(close_the_rest);
constexpr VmInstruction then_keep = continuations::make(keep_result);
constexpr VmInstruction then_drop = continuations::make(drop_result);
constexpr VmInstruction then_jump_if_true = continuations::make(test_result<true>);
constexpr VmInstruction then_jump_if_false = continuations::make(test_result<false>);

#define EMBER_EXPECT_CALLABLE(function)                                                  \
  EMBER_EXPECT_OR(settled_handler, (function) != nullptr && (function)->is_function() && \
                                       fuel > 0 && thread->frame != thread->last_frame)

// The call goes just above the frame, where the stack's spare slots leave room for it.
#define EMBER_ENTER(after, ...)                                \
  do {                                                         \
    Value* call = frame_end(base);                             \
    thread->top = write_values(call, __VA_ARGS__);             \
    push_frame(thread, pc, call + 1, &(after), 1);             \
    EMBER_TAIL enter_function(pc, thread, call + 1, fuel - 1); \
  } while (false)

// The first call goes the slow way, which notes the metatable for the JIT.
#define EMBER_CALL_METAMETHOD(function, after, ...)     \
  do {                                                  \
    EMBER_EXPECT_CALLABLE(function);                    \
    if (!pc->has_seen(seen::metamethod)) [[unlikely]] { \
      pc->seen |= seen::metamethod;                     \
      EMBER_DEFER(settled_handler);                     \
    }                                                   \
    EMBER_ENTER(after, *(function), __VA_ARGS__);       \
  } while (false)

template <typename... Values>
[[gnu::always_inline]] inline Value* write_values(Value* place, const Values&... values) {
  ((*place++ = values), ...);
  return place;
}

// Only that of a table or a userdata; other types are left to the generic handler.
[[gnu::always_inline]] inline const Value* find_metamethod(const State& state, const Value& value,
                                                           Metamethod event) {
  const Table* metatable = value.is_table()      ? value.as_table()->metatable
                           : value.is_userdata() ? value.as_userdata()->metatable
                                                 : nullptr;
  return lacks(metatable, event) ? nullptr : metatable->find_field(state.name_of(event));
}

[[gnu::always_inline]] inline const Value* find_metamethod(const State& state, const Value& left,
                                                           const Value& right, Metamethod event) {
  const bool skips_left = lacks(state.metatable_of(left), event);
  return find_metamethod(state, skips_left ? right : left, event);
}

constexpr auto kind_of_tag = [] {
  std::array<std::uint8_t, tag_count> kinds{};
  for (int tag = 0; tag < tag_count; ++tag) kinds[tag] = seen::kind_of(static_cast<Tag>(tag));
  return kinds;
}();

[[gnu::always_inline]] inline bool has_seen_kinds(const VmInstruction* pc, const Value& left,
                                                  const Value& right) {
  const unsigned kinds = kind_of_tag[static_cast<std::size_t>(left.tag)] |
                         kind_of_tag[static_cast<std::size_t>(right.tag)] << seen::second;
  return (pc->seen & kinds) == kinds;
}

// Arithmetic opcodes and their metamethods stand in the same order.
constexpr Metamethod event_of(Opcode arithmetic) {
  return static_cast<Metamethod>(static_cast<int>(arithmetic) - static_cast<int>(Opcode::add));
}
#define X(name, word, symbol) static_assert(event_of(Opcode::name) == Metamethod::name);
EMBER_BINARY_ARITHMETIC(X)
EMBER_UNARY_ARITHMETIC(X)
#undef X

}  // namespace

Value* push_userdata_operation(Thread& thread, const VmInstruction* after) {
  Value* base = thread.frame->base;
  const VmInstruction* pc = as_instruction(thread.frame->position);
  const Function& function = function_of(base);
  const auto [opcode, a, b, c] = function.instruction_at(pc);
  const bool writes = opcode == Opcode::set;
  const bool is_binary = opcode >= Opcode::add && opcode <= Opcode::shift_right;
  if (!writes && !is_binary && opcode != Opcode::get) return nullptr;
  const Value& object = function.operand(writes ? a : b, base);
  if (!object.is_userdata() || thread.frame == thread.last_frame) return nullptr;
  const Metamethod event = is_binary ? event_of(opcode)
                           : writes  ? Metamethod::new_index
                                     : Metamethod::index;
  const Value* handler = find_metamethod(thread.state, object, event);
  if (handler == nullptr || !handler->is_function()) return nullptr;

  Value* call = frame_end(base);
  Value* top = write_values(call, *handler, object);
  if (writes) *top++ = function.operand(b, base);
  thread.top = write_values(top, function.operand(c, base));
  push_frame(&thread, pc, call + 1, after, 1);
  return call + 1;
}

EMBER_HANDLER(get_by_metamethod) {
  const Instruction& instruction = instruction_of(pc, base);
  EMBER_EXPECT_OR(settled_handler, instruction.opcode != Opcode::get_global);
  const Value& object = base[instruction.b];
  const Value* function = find_metamethod(thread->state, object, Metamethod::index);
  if (instruction.opcode == Opcode::method) base[instruction.a + 1] = object;
  EMBER_CALL_METAMETHOD(function, then_keep, object,
                        function_of(base).operand(instruction.c, base));
}

EMBER_HANDLER(set_by_metamethod) {
  const Instruction& instruction = instruction_of(pc, base);
  const Value& object = base[instruction.a];
  const Value& key = function_of(base).operand(instruction.b, base);
  EMBER_EXPECT_OR(settled_handler, instruction.opcode == Opcode::set && is_plain_key(key));
  EMBER_EXPECT_OR(settled_handler,
                  !object.is_table() || get_by_plain_key(object.as_table(), key).is_nil());
  const Value* function = find_metamethod(thread->state, object, Metamethod::new_index);
  EMBER_CALL_METAMETHOD(function, then_drop, object, key,
                        function_of(base).operand(instruction.c, base));
}

EMBER_HANDLER(binary_by_metamethod) {
  const Instruction& instruction = instruction_of(pc, base);
  const Value& left = function_of(base).operand(instruction.b, base);
  const Value& right = function_of(base).operand(instruction.c, base);
  EMBER_EXPECT(has_seen_kinds(pc, left, right));
  const State& state = thread->state;
  const Metamethod event = event_of(instruction.opcode);
  const Value& owner = lacks(state.metatable_of(left), event) ? right : left;
  // Unlike other operations, arithmetic has no meaning of its own for a string.
  const Table* for_string = owner.is_string() && !is_bitwise(*arithmetic_of(instruction.opcode))
                                ? state.metatable_of(owner)
                                : nullptr;
  const Value* function = for_string != nullptr ? for_string->find_field(state.name_of(event))
                                                : find_metamethod(state, owner, event);
  EMBER_CALL_METAMETHOD(function, then_keep, left, right);
}

EMBER_HANDLER(unary_by_metamethod) {
  const Opcode opcode = instruction_of(pc, base).opcode;
  const Value& operand = at(base, pc->b);
  EMBER_EXPECT(pc->has_seen(seen::kind_of(operand.tag)));
  const Value* function = find_metamethod(
      thread->state, operand, opcode == Opcode::length ? Metamethod::length : event_of(opcode));
  EMBER_CALL_METAMETHOD(function, then_keep, operand, operand);
}

EMBER_HANDLER(concatenate_by_metamethod) {
  const Value* operands = &at(base, pc->a);
  const Value* function =
      find_metamethod(thread->state, operands[0], operands[1], Metamethod::concatenate);
  EMBER_CALL_METAMETHOD(function, then_keep, operands[0], operands[1]);
}

EMBER_HANDLER(close_by_metamethod) {
  EMBER_EXPECT_OR(settled_handler,
                  instruction_of(pc, base).opcode != Opcode::tail_call && pc->b != all_values);
  const Value& variable = thread->at(thread->to_close[thread->to_close_count - 1]);
  const Value* function = find_metamethod(thread->state, variable, Metamethod::close);
  EMBER_EXPECT_CALLABLE(function);
  --thread->to_close_count;
  EMBER_ENTER(after_close, *function, variable, Value());
}

EMBER_HANDLER(compare_by_metamethod) {
  const Instruction& instruction = instruction_of(pc, base);
  const Value& left = function_of(base).operand(instruction.a, base);
  const Value& right = function_of(base).operand(instruction.b, base);
  EMBER_EXPECT(has_seen_kinds(pc, left, right));
  assert(instruction.opcode >= Opcode::if_equal && instruction.opcode <= Opcode::if_not_at_most);
  const Metamethod event = instruction.opcode <= Opcode::if_not_equal  ? Metamethod::equal
                           : instruction.opcode <= Opcode::if_not_less ? Metamethod::less
                                                                       : Metamethod::less_equal;
  EMBER_EXPECT_OR(settled_handler, event != Metamethod::equal ||
                                       (left.tag == right.tag && left.payload != right.payload));
  const Value* function = find_metamethod(thread->state, left, right, event);
  EMBER_CALL_METAMETHOD(function,
                        jumps_if_true(instruction.opcode) ? then_jump_if_true : then_jump_if_false,
                        left, right);
}

}  // namespace ember

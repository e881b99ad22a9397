// Lua's operators on any values, with metamethods, coercions, charges and error messages.
//
// Each comes in two halves. `begin_...` does all that needs no call; if a metamethod must run, it
// pushes that call and leaves it to the caller. The VM makes the call inside its own loop, and
// everyone else uses the whole operations at the end of this file.
//
// Operands must be reachable by the collector. They are taken by value, since the stack may move.
#pragma once

#include <optional>
#include <string>

#include "runtime/state.h"

namespace ember {

// How far an operation got.
struct OperationResult {
  enum class Kind : std::uint8_t { done, call, failed };

  static OperationResult done(const Value& value) { return {value, Kind::done, 0}; }
  static OperationResult failed() { return {{}, Kind::failed, 0}; }  // State::error is set.

  [[no_unique_address]] Value value;
  Kind kind;
  std::uint8_t argument_count;  // The metamethod and its arguments are on top of the stack.
  bool negates =
      false;  // The answer is the opposite of the metamethod's: `a <= b` as `not (b < a)`.
};

OperationResult begin_get(Thread& thread, Value object, Value key);
OperationResult begin_set(Thread& thread, Value object, Value key, Value value,
                          KeySource source = KeySource::computed);
// Unary operations take their operand twice.
OperationResult begin_arithmetic(Thread& thread, Arithmetic operation, Value left, Value right);
OperationResult begin_length(Thread& thread, Value value);
// The result of these three counts only by its truth.
OperationResult begin_equal(Thread& thread, Value left, Value right);
OperationResult begin_less(Thread& thread, Value left, Value right);
OperationResult begin_less_equal(Thread& thread, Value left, Value right);
// Joins the values from `slot` to the top, from the right. When it is done, the result is in
// `slot` and the top follows it. After a call, leave the result where the function was, and repeat.
OperationResult begin_concatenate(Thread& thread, std::size_t slot);

// Makes the call or raises the error, if the operation needs it. The call can yield only if the
// running function is a script's.
Value complete_slowly(Thread& thread, const OperationResult& begun);
inline Value complete(Thread& thread, const OperationResult& begun) {
  return begun.kind == OperationResult::Kind::done ? begun.value : complete_slowly(thread, begun);
}

inline Value get_index(Thread& thread, Value object, Value key) {
  return complete(thread, begin_get(thread, object, key));
}
inline void set_index(Thread& thread, Value object, Value key, Value value) {
  complete(thread, begin_set(thread, object, key, value));
}
inline Value arithmetic(Thread& thread, Arithmetic operation, Value left, Value right) {
  return complete(thread, begin_arithmetic(thread, operation, left, right));
}
inline Value length_of(Thread& thread, Value value) {
  return complete(thread, begin_length(thread, value));
}
inline bool equal(Thread& thread, Value left, Value right) {
  return complete(thread, begin_equal(thread, left, right)).is_truthy();
}
inline bool less(Thread& thread, Value left, Value right) {
  return complete(thread, begin_less(thread, left, right)).is_truthy();
}
inline bool less_equal(Thread& thread, Value left, Value right) {
  return complete(thread, begin_less_equal(thread, left, right)).is_truthy();
}
void concatenate(Thread& thread, std::size_t slot);

// Lookups this deep through `__index` are free, so caches may stand in for them.
inline constexpr int free_index_depth = 24;

bool raw_equal(State& state, const Value& left, const Value& right);
// Bytewise, and charged.
int compare_strings(State& state, const String* left, const String* right);

// A number, or a string that reads as one; nil otherwise.
Value to_number(State& state, const Value& value);
// The same, where the number must be a whole one that fits.
std::optional<Integer> to_integer(State& state, const Value& value);
// What `tostring` gives, `__tostring` and `__name` included.
String* to_string(Thread& thread, Value value);
// "table: 0x00000001" without its type: what `%p` gives. "(null)" for values with no identity.
std::string identity_text(State& state, const Value& value);
// What `lua_topointer` gives, and what `identity_text` shows if State::shows_addresses.
const void* address_of(const Value& value);
// One short line for traces. It runs no script code, and hands out no serial number.
std::string brief_text(const Value& value);

// Numeric `for`, on three slots that hold start, limit and step. Preparing raises Lua's errors, and
// gives false if there is no pass. After it, slot 0 is the loop variable's value, all three have
// one type, and an integer loop's limit is exactly its last value.
bool prepare_for(Thread& thread, Value* control);
inline bool advance_for(Value* control) {
  if (control[2].is_integer()) {
    if (control[0].payload == control[1].payload) return false;
    control[0] = Value(Tag::integer, control[0].payload + control[2].payload);
    return true;
  }
  const double step = control[2].as_float();
  const double next = control[0].as_float() + step;
  if (!(step > 0 ? next <= control[1].as_float() : control[1].as_float() <= next)) return false;
  control[0] = Value::floating(next);
  return true;
}

}  // namespace ember

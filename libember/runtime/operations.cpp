// Lua's operators on any values, metamethods included.
#include "runtime/operations.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "support/format.h"

namespace ember {
namespace {

constexpr int max_index_depth = 2000;

// The handler is pinned because a weak metatable may be all that holds it.
OperationResult call_metamethod(Thread& thread, const Value& handler,
                                std::initializer_list<Value> arguments) {
  if (thread.stack_limit - thread.top < 4) {
    const Pin pinned_handler(thread.state.heap, handler);
    const Pin pinned_object(thread.state.heap, *arguments.begin());
    thread.grow_stack(4);
  }
  *thread.top++ = handler;
  for (const Value& argument : arguments) *thread.top++ = argument;
  return {{}, OperationResult::Kind::call, static_cast<std::uint8_t>(arguments.size())};
}

Value binary_metamethod(State& state, const Value& left, const Value& right, Metamethod event) {
  const Value handler = state.metamethod(left, event);
  return handler.is_nil() ? state.metamethod(right, event) : handler;
}

OperationResult fail(Thread& thread, std::string_view message) {
  set_error_message(thread, message);
  return OperationResult::failed();
}

OperationResult fail_on_type(Thread& thread, std::string_view action, const Value& value,
                             int operand) {
  set_type_error(thread, action, value, operand);
  return OperationResult::failed();
}

bool compare_numbers(const Value& left, const Value& right, bool or_equal) {
  if (left.is_integer() && right.is_integer()) {
    return or_equal ? left.as_integer() <= right.as_integer()
                    : left.as_integer() < right.as_integer();
  }
  if (left.is_integer()) {
    return or_equal ? number_less_equal(left.as_integer(), right.as_float())
                    : number_less(left.as_integer(), right.as_float());
  }
  if (right.is_integer()) {
    return or_equal ? number_less_equal(left.as_float(), right.as_integer())
                    : number_less(left.as_float(), right.as_integer());
  }
  return or_equal ? left.as_float() <= right.as_float() : left.as_float() < right.as_float();
}

OperationResult begin_order(Thread& thread, const Value& left, const Value& right, bool or_equal) {
  State& state = thread.state;
  if (left.is_number() && right.is_number()) {
    return OperationResult::done(Value::boolean(compare_numbers(left, right, or_equal)));
  }
  if (left.is_string() && right.is_string()) {
    const int order = compare_strings(state, left.as_string(), right.as_string());
    return OperationResult::done(Value::boolean(or_equal ? order <= 0 : order < 0));
  }
  const Value handler =
      binary_metamethod(state, left, right, or_equal ? Metamethod::less_equal : Metamethod::less);
  if (!handler.is_nil()) return call_metamethod(thread, handler, {left, right});
  if (const Value less = binary_metamethod(state, right, left, Metamethod::less); !less.is_nil()) {
    assert(or_equal);
    OperationResult call = call_metamethod(thread, less, {right, left});
    call.negates = true;
    return call;
  }
  const std::string_view first = message_type_name(state, left);
  const std::string_view second = message_type_name(state, right);
  return fail(thread, first == second ? formatted("attempt to compare two {} values", first)
                                      : formatted("attempt to compare {} with {}", first, second));
}

bool is_joinable(const Value& value) { return value.is_string() || value.is_number(); }

}  // namespace

OperationResult begin_get(Thread& thread, Value object, Value key) {
  State& state = thread.state;
  for (int depth = 0; depth < max_index_depth; ++depth) {
    if (depth >= free_index_depth) state.charge(1);
    if (object.is_table()) {
      const Value found = object.as_table()->get(state, key);
      if (!found.is_nil()) return OperationResult::done(found);
    }
    const Value handler = state.metamethod(object, Metamethod::index);
    if (handler.is_function()) return call_metamethod(thread, handler, {object, key});
    if (handler.is_nil()) {
      return object.is_table() ? OperationResult::done({})
                               : fail_on_type(thread, "index", object, depth == 0 ? 0 : -1);
    }
    object = handler;
  }
  return fail(thread, "'__index' chain too long; possible loop");
}

OperationResult begin_set(Thread& thread, Value object, Value key, Value value, KeySource source) {
  State& state = thread.state;
  for (int depth = 0; depth < max_index_depth; ++depth) {
    if (depth >= free_index_depth) state.charge(1);
    const Value handler = state.metamethod(object, Metamethod::new_index);
    if (object.is_table() && (handler.is_nil() || !object.as_table()->get(state, key).is_nil())) {
      if (key.is_string() && key.as_string()->is_short()) {
        object.as_table()->set_field(state, key.as_string(), value, source);
      } else if (key.is_integer()) {
        object.as_table()->set_item(state, key.as_integer(), value);
      } else {
        object.as_table()->set(state, key, value);
      }
      return OperationResult::done({});
    }
    if (handler.is_nil()) return fail_on_type(thread, "index", object, depth == 0 ? 0 : -1);
    if (handler.is_function()) return call_metamethod(thread, handler, {object, key, value});
    object = handler;
  }
  return fail(thread, "'__newindex' chain too long; possible loop");
}

OperationResult begin_arithmetic(Thread& thread, Arithmetic operation, Value left, Value right) {
  const bool both_numbers = left.is_number() && right.is_number();
  if (both_numbers) {
    const auto result = number_arithmetic(operation, left.as_number(), right.as_number());
    if (result) return OperationResult::done(Value::number(*result));
    if (operation == Arithmetic::modulo) return fail(thread, "attempt to perform 'n%0'");
    if (operation == Arithmetic::floor_divide) return fail(thread, "attempt to divide by zero");
  }
  const Value handler = binary_metamethod(thread.state, left, right, metamethod_for(operation));
  if (!handler.is_nil()) return call_metamethod(thread, handler, {left, right});
  if (both_numbers) {
    set_operand_error(thread, "number", " has no integer representation",
                      to_integer(thread.state, left) ? 1 : 0);
    return OperationResult::failed();
  }
  return fail_on_type(
      thread, is_bitwise(operation) ? "perform bitwise operation on" : "perform arithmetic on",
      left.is_number() ? right : left, left.is_number() ? 1 : 0);
}

OperationResult begin_length(Thread& thread, Value value) {
  if (value.is_string()) {
    return OperationResult::done(Value::integer(static_cast<Integer>(value.as_string()->length)));
  }
  const Value handler = thread.state.metamethod(value, Metamethod::length);
  if (!handler.is_nil()) return call_metamethod(thread, handler, {value, value});
  if (value.is_table()) return OperationResult::done(Value::integer(value.as_table()->length));
  return fail_on_type(thread, "get length of", value, 0);
}

OperationResult begin_equal(Thread& thread, Value left, Value right) {
  const bool same = raw_equal(thread.state, left, right);
  if (!same && left.tag == right.tag && (left.is_table() || left.is_userdata())) {
    const Value handler = binary_metamethod(thread.state, left, right, Metamethod::equal);
    if (!handler.is_nil()) return call_metamethod(thread, handler, {left, right});
  }
  return OperationResult::done(Value::boolean(same));
}

OperationResult begin_less(Thread& thread, Value left, Value right) {
  return begin_order(thread, left, right, false);
}

OperationResult begin_less_equal(Thread& thread, Value left, Value right) {
  return begin_order(thread, left, right, true);
}

OperationResult begin_concatenate(Thread& thread, std::size_t slot) {
  Value* first = &thread.at(slot);
  while (thread.top - first > 1) {
    const Value left = thread.top[-2];
    const Value right = thread.top[-1];
    if (is_joinable(left) && is_joinable(right)) {
      Value* start = thread.top - 2;
      while (start > first && is_joinable(start[-1])) --start;
      *start = join_values(thread.state, {start, thread.top});
      thread.top = start + 1;
      continue;
    }
    const Value handler = binary_metamethod(thread.state, left, right, Metamethod::concatenate);
    if (handler.is_nil()) {
      const auto left_operand = static_cast<int>(thread.top - first - 2);
      return is_joinable(left) ? fail_on_type(thread, "concatenate", right, left_operand + 1)
                               : fail_on_type(thread, "concatenate", left, left_operand);
    }
    thread.push(handler);
    std::rotate(thread.top - 3, thread.top - 1, thread.top);
    return {{}, OperationResult::Kind::call, 2};
  }
  return OperationResult::done(*first);
}

void concatenate(Thread& thread, std::size_t slot) {
  for (OperationResult begun = begin_concatenate(thread, slot);
       begun.kind != OperationResult::Kind::done; begun = begin_concatenate(thread, slot)) {
    thread.push(complete_slowly(thread, begun));
  }
}

Value complete_slowly(Thread& thread, const OperationResult& begun) {
  if (begun.kind == OperationResult::Kind::failed) raise_pending_error(thread);
  const std::size_t slot = thread.size() - begun.argument_count - 1;
  thread.frame->code() != nullptr ? thread.call_yieldable(slot, 1) : thread.call(slot, 1);
  const Value result = thread.pop();
  return begun.negates ? Value::boolean(!result.is_truthy()) : result;
}

bool raw_equal(State& state, const Value& left, const Value& right) {
  if (left.tag != right.tag) {
    if (!left.is_number() || !right.is_number()) return false;
    return left.is_integer() ? exact_integer(right.as_float()) == left.as_integer()
                             : exact_integer(left.as_float()) == right.as_integer();
  }
  if (left.is_float()) return left.as_float() == right.as_float();
  if (is_same_value(left, right)) return true;
  if (!left.is_string() || left.as_string()->is_short()) return false;
  return left.as_string()->length == right.as_string()->length &&
         compare_strings(state, left.as_string(), right.as_string()) == 0;
}

int compare_strings(State& state, const String* left, const String* right) {
  state.charge_bytes(std::min(left->length, right->length));
  return left->view().compare(right->view());
}

}  // namespace ember

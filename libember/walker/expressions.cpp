// Evaluates expressions.
#include <algorithm>

#include "walker/activation.h"

namespace ember {

using ast::BinaryOperator;
using ast::Kind;

namespace {

// A constructor's items wait on the stack, and are stored this many at a time.
constexpr std::size_t items_per_batch = 50;

template <typename Type>
bool compare(BinaryOperator op, Type left, Type right) {
  switch (op) {
    case BinaryOperator::equal: return left == right;
    case BinaryOperator::not_equal: return left != right;
    case BinaryOperator::less: return left < right;
    case BinaryOperator::less_equal: return left <= right;
    case BinaryOperator::greater: return left > right;
    default: return left >= right;
  }
}

}  // namespace

Value Activation::evaluate_compound(const ast::Expression& expression) {
  if (!has_room()) [[unlikely]] {
    walker_.stack.extend(NativeStack::walker_room,
                         [this, &expression] { push(evaluate_compound(expression)); });
    return thread_.pop();
  }
  switch (expression.kind) {
    case Kind::true_: return Value::boolean(true);
    case Kind::false_: return Value::boolean(false);
    case Kind::integer: return Value::integer(expression.as<ast::IntegerLiteral>().value);
    case Kind::floating: return Value::floating(expression.as<ast::FloatLiteral>().value);
    case Kind::string: return string_of(expression);
    case Kind::varargs:
      return thread_.frame->vararg_count > 0 ? *thread_.frame->varargs() : Value();
    case Kind::function: return closure(expression.as<ast::Function>());
    case Kind::table: return table(expression.as<ast::Table>());
    case Kind::paren: return evaluate(*expression.as<ast::Paren>().inner);
    case Kind::unary: return unary(expression.as<ast::Unary>());
    case Kind::binary: return binary(expression.as<ast::Binary>());
    case Kind::and_: return short_circuit(expression.as<ast::And>().operands, false);
    case Kind::or_: return short_circuit(expression.as<ast::Or>().operands, true);
    case Kind::concat: return concatenation(expression.as<ast::Concat>());
    case Kind::suffixed: {
      const auto& chain = expression.as<ast::Suffixed>();
      return suffixed(chain, chain.suffixes.size());
    }
    default: return {};
  }
}

void Activation::push_one(const ast::Expression& expression) {
  if (thread_.hooked && is_leaf(expression)) [[unlikely]]
    set_position(expression);
  thread_.push(evaluate(expression));
}

// For a call or `...`.
void Activation::push_several(const ast::Expression& expression, int wanted) {
  count_node();
  if (const auto* chain = expression.try_as<ast::Suffixed>()) {
    if (has_room()) [[likely]]
      return call(push_final_call(*chain), wanted);
    return walker_.stack.extend(NativeStack::walker_room,
                                [=, this] { call(push_final_call(*chain), wanted); });
  }
  set_position(expression);
  const int available = thread_.frame->vararg_count;
  const int count = wanted == all_results ? available : wanted;
  state_.charge_values(count);
  thread_.reserve(count);
  for (int index = 0; index < count; ++index) {
    *thread_.top++ = index < available ? thread_.frame->varargs()[index] : Value();
  }
}

void Activation::push_list(const ast::List<ast::Expression>& list) {
  if (list.empty()) return;
  for (std::size_t index = 0; index + 1 < list.size(); ++index) push_one(list[index]);
  if (ast::has_multiple_values(list.back())) return push_several(list.back(), all_results);
  push_one(list.back());
}

void Activation::push_adjusted(const ast::List<ast::Expression>& list, std::size_t wanted,
                               const ast::Node& statement) {
  const Slot end = top() + wanted;
  for (const ast::Expression& expression : list) {
    if (&expression == &list.back() && ast::has_multiple_values(expression)) {
      push_several(expression, static_cast<int>(std::max(end, top()) - top()));
    } else {
      push_one(expression);
    }
  }
  if (list.empty() && wanted > 0) set_position(statement);
  while (top() < end) {
    count_node();
    thread_.push({});
  }
  set_top(end);
}

Value Activation::global(const ast::Name& name) {
  set_position(name);
  return index(variable(name), string_of(name));
}

Value Activation::index(Value object, Value key) {
  if (object.is_table()) [[likely]] {
    const Value found = object.as_table()->get(state_, key);
    if (!found.is_nil() || object.as_table()->metatable == nullptr) return found;
  }
  const Slot level = push_both(object, key);
  const Value result = finish(begin_get(thread_, object, key));
  set_top(level);
  return result;
}

Value Activation::closure(const ast::Function& function) {
  // For `local function`, this slot is the variable itself, which the closure may capture.
  const Slot slot = push({});
  set_position(function);
  Closure* made = new_closure(state_, code_->tree.code_of(function));
  local(slot) = made;
  // Capturing a variable searches past the open ones above it.
  state_.charge(made->upvalue_count * (1 + code_->function.slot_count / 32));
  for (int index = 0; index < made->upvalue_count; ++index) {
    const ast::Capture& capture = function.captures[index];
    made->join_upvalue(
        state_, index,
        capture.from_slot ? thread_.capture(&local(capture.index)) : &upvalue(capture.index));
  }
  return thread_.pop();
}

Value Activation::table(const ast::Table& constructor) {
  const auto& items = constructor.items;
  const bool ends_open = !items.empty() && items.back().key == nullptr &&
                         ast::has_multiple_values(*items.back().value);
  std::size_t keyed = 0;
  for (const ast::Item& item : items) keyed += item.key != nullptr ? 1 : 0;
  state_.charge_values(items.size());
  set_position(constructor);
  const Slot slot = push(new_table(state_, items.size() - keyed - (ends_open ? 1 : 0), keyed));

  std::uint32_t stored = 0;
  const auto store_waiting_items = [&] {
    const std::size_t count = top() - slot - 1;
    if (count == 0) return;
    table_in(slot).initialize_items(state_, stored, {&local(slot + 1), count});
    stored += static_cast<std::uint32_t>(count);
    set_top(slot + 1);
  };
  for (const ast::Item& item : items) {
    if (item.key != nullptr) {
      keyed_item(slot, item);
    } else if (ends_open && &item == &items.back()) {
      push_several(*item.value, all_results);
    } else {
      push_one(*item.value);
      if (top() - slot > items_per_batch) store_waiting_items();
    }
  }
  store_waiting_items();
  return thread_.pop();
}

void Activation::keyed_item(Slot table, const ast::Item& item) {
  const Slot level = top();
  const Slot key = hold(*item.key);
  const Value value = evaluate(*item.value);
  if (is_literal_string(*item.key) && local(key).is_string()) {
    table_in(table).initialize_field(state_, local(key).as_string(), value);
  } else {
    set_position(item, value);
    table_in(table).set(state_, Value(local(key)), value);
  }
  set_top(level);
}

// The debug library can put anything in a slot.
Table& Activation::table_in(Slot slot) {
  if (!local(slot).is_table()) raise_error(thread_, "the table being built was replaced");
  return *local(slot).as_table();
}

Value Activation::unary(const ast::Unary& node) {
  const Value operand = evaluate(*node.operand);
  set_position(node, operand);
  if (node.op == ast::UnaryOperator::logical_not) return Value::boolean(!operand.is_truthy());

  if (node.op == ast::UnaryOperator::length && operand.is_table() &&
      operand.as_table()->metatable == nullptr) {
    return Value::integer(operand.as_table()->length);
  }

  const Slot level = push(operand);
  const Arithmetic operation =
      node.op == ast::UnaryOperator::negate ? Arithmetic::negate : Arithmetic::bit_not;
  const Value result = node.op == ast::UnaryOperator::length
                           ? length_of(thread_, operand)
                           : arithmetic(thread_, operation, operand, operand);
  set_top(level);
  return result;
}

Value Activation::binary(const ast::Binary& chain) {
  const Slot level = top();
  Slot left = hold(*chain.first);
  for (const ast::Operation& operation : chain.operations) {
    const Value right = evaluate(*operation.operand);
    set_position(operation, right);
    const Value result = operate(operation.op, local(left), right);
    if (is_traced_) [[unlikely]]
      trace(operation, &result);
    set_top(level);
    if (&operation == &chain.operations.back()) return result;
    left = push(result);
  }
  return {};
}

// Two integers or two floats need no metamethod, coercion or error.
[[gnu::always_inline]] inline Value Activation::operate(BinaryOperator op, Value left,
                                                        Value right) {
  const Arithmetic operation = ast::arithmetic_of(op);
  if (left.is_integer() && right.is_integer()) {
    const Integer x = left.as_integer();
    const Integer y = right.as_integer();
    if (ast::is_comparison(op)) return Value::boolean(compare(op, x, y));
    if (!always_gives_float(operation) && !(y == 0 && rejects_integer_zero(operation))) {
      return Value::integer(integer_arithmetic(operation, x, y));
    }
  } else if (left.is_float() && right.is_float()) {
    const double x = left.as_float();
    const double y = right.as_float();
    if (ast::is_comparison(op)) return Value::boolean(compare(op, x, y));
    if (operation <= Arithmetic::multiply)
      return Value::floating(float_arithmetic(operation, x, y));
  }
  return operate_on_any(op, left, right);
}

Value Activation::operate_on_any(BinaryOperator op, Value left, Value right) {
  push_both(left, right);  // The caller drops them.
  switch (op) {
    case BinaryOperator::equal: return Value::boolean(equal(thread_, left, right));
    case BinaryOperator::not_equal: return Value::boolean(!equal(thread_, left, right));
    case BinaryOperator::less: return Value::boolean(less(thread_, left, right));
    case BinaryOperator::less_equal: return Value::boolean(less_equal(thread_, left, right));
    case BinaryOperator::greater: return Value::boolean(less(thread_, right, left));
    case BinaryOperator::greater_equal: return Value::boolean(less_equal(thread_, right, left));
    default: return finish(begin_arithmetic(thread_, ast::arithmetic_of(op), left, right));
  }
}

// An `and` stops at its first false operand, and an `or` at its first true one.
Value Activation::short_circuit(const ast::List<ast::Expression>& operands, bool stops_at) {
  for (std::size_t index = 0; index + 1 < operands.size(); ++index) {
    const Value value = evaluate(operands[index]);
    if (value.is_truthy() == stops_at) return value;
  }
  return evaluate(operands.back());
}

Value Activation::concatenation(const ast::Concat& node) {
  const Slot first = top();
  for (const ast::Expression& operand : node.operands) push_one(operand);
  set_position(node);
  concatenate(thread_, stack_index(first));
  return thread_.pop();
}

// The value after the first `suffix_count` suffixes.
Value Activation::suffixed(const ast::Suffixed& chain, std::size_t suffix_count) {
  Value value;
  std::size_t done = 0;
  if (suffix_count > 0 && chain.suffixes[0].is<ast::Index>() &&
      (as_local(*chain.first) != nullptr || as_upvalue(*chain.first) != nullptr)) {
    // The variable is read after the key.
    const Value key = evaluate(*chain.suffixes[0].as<ast::Index>().key);
    set_position(chain.suffixes[0], key);
    const ast::Name* name = as_local(*chain.first);
    value = index(variable(name != nullptr ? *name : chain.first->as<ast::Name>()), key);
    done = 1;
  } else {
    value = evaluate(*chain.first);
  }

  for (; done < suffix_count; ++done) {
    const ast::Suffix& suffix = chain.suffixes[done];
    count_node();
    if (suffix.is<ast::Field>()) {
      set_position(suffix, value);
      value = index(value, string_of(suffix));
    } else if (const auto* subscript = suffix.try_as<ast::Index>()) {
      thread_.push(value);
      const Value key = evaluate(*subscript->key);
      set_position(suffix, key);
      value = index(thread_.pop(), key);
    } else {
      call(push_call(value, suffix), 1);
      value = thread_.pop();
    }
  }
  return value;
}

// Pushes the function and its arguments, and returns the function's slot.
Activation::Slot Activation::push_call(Value prefix, const ast::Suffix& suffix) {
  const Slot callee = push(prefix);
  if (const auto* method = suffix.try_as<ast::MethodCall>()) {
    thread_.push(prefix);
    set_position({suffix, Phase::lookup});
    const Value function = index(prefix, string_of(suffix));
    local(callee) = function;
    push_list(method->arguments);
  } else {
    push_list(suffix.as<ast::Call>().arguments);
  }
  set_position(suffix);
  if (is_traced_) [[unlikely]]
    trace(suffix, &local(callee));
  return callee;
}

Activation::Slot Activation::push_final_call(const ast::Suffixed& chain) {
  const std::size_t last = chain.suffixes.size() - 1;
  if (last > 0) return push_call(suffixed(chain, last), chain.suffixes.back());
  if (thread_.hooked && is_leaf(*chain.first)) [[unlikely]]
    set_position(*chain.first);
  return push_call(evaluate(*chain.first), chain.suffixes.back());
}

}  // namespace ember

// One call of a walked function. Expressions are in expressions.cpp, statements in statements.cpp,
// and assignments in assignments.cpp.
//
// A frame's stack holds its active variables, slot by slot, and above them the values that an
// unfinished expression is waiting with. The collector cannot see a Value in a C++ variable, so one
// that must outlive the evaluation of another expression waits on the stack.
//
// The manual leaves the order of evaluation open, but programs notice it, so it is that of the
// reference implementation: a local variable is read only when the operation that uses it runs.
//
// A suspended coroutine may be dropped without unwinding, so nothing here owns a resource.
#pragma once

#include "runtime/operations.h"
#include "walker/protection.h"
#include "walker/tree_code.h"
#include "walker/walker.h"

namespace ember {

class Activation {
public:
  Activation(Walker& walker, Thread& thread, TreeCode& code)
      : walker_(walker),
        thread_(thread),
        state_(thread.state),
        code_(&code),
        is_traced_(state_.traces.write_instruction) {}

  // Runs the closure at stack index `callee`, and the functions that it goes on to by tail calls.
  void run(std::size_t callee, int wanted, std::uint16_t frame_flags);

private:
  // Counted from the frame's base, so that it survives the stack moving.
  using Slot = std::size_t;
  // How a statement ended.
  enum class Flow : std::uint8_t { next, break_loop, go_to, returned, tail_call };

  // The target of an assignment, with its table and key already evaluated.
  struct Place {
    enum class Kind : std::uint8_t { local, upvalue, field, field_of_upvalue };

    Kind kind;
    Slot index;  // The variable, or the table: a slot, or the index of an upvalue.
    Slot key;
    const ast::Node* node;
    Place* previous;  // The target to its left.
  };

  // The frame.
  Value& local(Slot slot) const { return thread_.frame->base[slot]; }
  Upvalue& upvalue(std::size_t index) const {
    return *thread_.frame->function().as_closure()->upvalues()[index];
  }
  Slot top() const { return static_cast<Slot>(thread_.top - thread_.frame->base); }
  void set_top(Slot slot) { thread_.top = thread_.frame->base + slot; }
  std::size_t stack_index(Slot slot) const {
    return static_cast<std::size_t>(thread_.frame->base - thread_.stack) + slot;
  }
  Slot push(Value value) {
    thread_.push(value);
    return top() - 1;
  }
  // Growing the stack may collect, so neither value may be left out of it meanwhile.
  Slot push_both(Value first, Value second) {
    static_assert(Thread::spare_slots >= 2);
    const Slot slot = top();
    *thread_.top++ = first;
    thread_.push(second);
    return slot;
  }
  String* string_of(const ast::Node& node) const { return code_->tree.string_of(node); }
  void close_from(Slot level) {
    thread_.close_upvalues(&local(level));
    if (thread_.has_variable_to_close(stack_index(level))) thread_.close_scope(stack_index(level));
  }
  // Calls the metamethod or raises the error, if an operation needs it.
  Value finish(const OperationResult& begun) {
    if (begun.kind == OperationResult::Kind::failed) [[unlikely]]
      raise_to_catcher(walker_.stack, thread_);
    return complete(thread_, begun);
  }
  bool has_room() const { return walker_.stack.has_room(NativeStack::walker_room); }

  // Records what is about to happen, for errors and hooks. The value stays alive if a hook runs.
  void set_position(Position position, Value value = {}) {
    if (thread_.hooked) [[unlikely]]
      return set_position_with_hooks(position, value);
    position.save_in(*thread_.frame);
  }
  void set_position_with_hooks(Position position, Value value);
  void run_hooks(Position position, Position previous, Value value);
  void count_node() { --state_.meter.fuel; }
  void check_budget() {
    if (state_.meter.fuel < 0) [[unlikely]]
      state_.poll_and_pause();
  }
  void jump_back() {
    count_node();
    check_budget();
    jumped_back_ = thread_.hooked;
  }

  // Calls and returns.
  void begin_function();
  void replace_frame();
  void call(Slot callee, int wanted);
  Flow tail_call(Slot callee);
  Flow return_from(Slot first_result);

  // Expressions.
  Value evaluate(const ast::Expression& expression);
  Value evaluate_untraced(const ast::Expression& expression);
  Value evaluate_compound(const ast::Expression& expression);
  Slot hold(const ast::Expression& expression);
  void push_one(const ast::Expression& expression);
  void push_several(const ast::Expression& expression, int wanted);
  void push_list(const ast::List<ast::Expression>& list);
  void push_adjusted(const ast::List<ast::Expression>& list, std::size_t wanted,
                     const ast::Node& statement);
  Value variable(const ast::Name& name);
  Value global(const ast::Name& name);
  Value index(Value object, Value key);
  Value closure(const ast::Function& function);
  Value table(const ast::Table& constructor);
  void keyed_item(Slot table, const ast::Item& item);
  Table& table_in(Slot slot);
  Value unary(const ast::Unary& node);
  Value binary(const ast::Binary& chain);
  Value operate(ast::BinaryOperator op, Value left, Value right);
  Value operate_on_any(ast::BinaryOperator op, Value left, Value right);
  Value short_circuit(const ast::List<ast::Expression>& operands, bool stops_at);
  Value concatenation(const ast::Concat& node);
  Value suffixed(const ast::Suffixed& chain, std::size_t suffix_count);
  Slot push_call(Value prefix, const ast::Suffix& suffix);
  Slot push_final_call(const ast::Suffixed& chain);

  // Assignments.
  void assign(const ast::Expression& target, const ast::Expression& value);
  void assign_from(const ast::Assign& statement, std::size_t target, Place* previous);
  Place place_of(const ast::Expression& target);
  void protect_earlier_places(const Place& variable);
  void store(const Place& place, Value value);

  // Statements.
  Flow execute(const ast::Statement& statement);
  Flow statements(const ast::Block& block);
  Flow block(const ast::Block& block);
  void leave(const ast::Block& block);
  void declare(const ast::Local& statement);
  bool test(const ast::Expression& condition);
  Flow if_statement(const ast::If& statement);
  Flow while_loop(const ast::While& loop);
  Flow repeat_loop(const ast::Repeat& loop);
  Flow numeric_for(const ast::NumericFor& loop);
  Flow generic_for(const ast::GenericFor& loop);
  Flow end_loop(Flow flow, Slot level);
  Flow return_statement(const ast::Return& statement);
  Flow goto_statement(const ast::Goto& statement);

  // The trace, in tracing.cpp.
  void trace(const ast::Node& node, const Value* result = nullptr, bool is_end = false);
  Value evaluate_traced(const ast::Expression& expression);
  Flow execute_traced(const ast::Statement& statement);

  Walker& walker_;
  Thread& thread_;
  State& state_;
  TreeCode* code_;
  const ast::Label* label_ = nullptr;  // Where Flow::go_to is going.
  std::uint32_t tail_callee_ = 0;      // The slot of the function that Flow::tail_call calls.
  bool jumped_back_ = false;           // The next position is a line event, even on the same line.
  const bool is_traced_;
  std::uint16_t traced_depth_ = 0;  // How many nodes have been entered and not left.
};

// Evaluating one of these sets no position of its own.
inline bool is_leaf(const ast::Expression& expression) {
  if (const auto* name = expression.try_as<ast::Name>()) return !name->global;
  return expression.kind <= ast::Kind::varargs;
}

// Null unless the expression is a local variable, perhaps in parentheses.
inline const ast::Name* as_local(const ast::Expression& expression) {
  return as_variable(without_parentheses(expression), ast::Storage::local);
}

inline const ast::Name* as_upvalue(const ast::Expression& expression) {
  return as_variable(expression, ast::Storage::upvalue);
}

// Whether the expression is a string literal, or a constant that stands for one.
inline bool is_literal_string(const ast::Expression& expression) {
  const ast::Expression& inner = without_parentheses(expression);
  const ast::Name* name = as_variable(inner, ast::Storage::constant);
  return (name != nullptr ? *name->variable->constant : inner).is<ast::String>();
}

inline Value Activation::variable(const ast::Name& name) {
  if (name.storage == ast::Storage::local) return local(name.index);
  if (name.storage == ast::Storage::upvalue) return *upvalue(name.index).location;
  return evaluate_compound(*name.variable->constant);
}

[[gnu::always_inline]] inline Value Activation::evaluate(const ast::Expression& expression) {
  if (is_traced_) [[unlikely]]
    return evaluate_traced(expression);
  return evaluate_untraced(expression);
}

// The commonest nodes are dealt with here, to save a call.
[[gnu::always_inline]] inline Value Activation::evaluate_untraced(
    const ast::Expression& expression) {
  count_node();
  if (const auto* name = expression.try_as<ast::Name>()) {
    return name->global ? global(*name) : variable(*name);
  }
  if (const auto* literal = expression.try_as<ast::IntegerLiteral>()) {
    return Value::integer(literal->value);
  }
  if (const auto* chain = expression.try_as<ast::Binary>(); chain != nullptr && has_room()) {
    return binary(*chain);
  }
  return evaluate_compound(expression);
}

// The slot where an operand waits: a local variable's own, or a new one.
[[gnu::always_inline]] inline Activation::Slot Activation::hold(const ast::Expression& expression) {
  if (const ast::Name* name = as_local(expression)) {
    count_node();
    if (is_traced_) [[unlikely]]
      trace(*name, &local(name->index));
    return name->index;
  }
  return push(evaluate(expression));
}

}  // namespace ember

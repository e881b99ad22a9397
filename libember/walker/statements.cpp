// Executes statements. Between two of them, the frame's stack holds just the active variables.
#include "walker/activation.h"

namespace ember {

using ast::Kind;

Activation::Flow Activation::execute(const ast::Statement& statement) {
  count_node();
  switch (statement.kind) {
    case Kind::local: declare(statement.as<ast::Local>()); break;
    case Kind::local_function: push(closure(*statement.as<ast::LocalFunction>().function)); break;
    case Kind::function_statement: {
      const auto& definition = statement.as<ast::FunctionStatement>();
      assign(*definition.target, *definition.function);
      break;
    }
    case Kind::assign: {
      const auto& assignment = statement.as<ast::Assign>();
      if (assignment.targets.size() == 1 && assignment.values.size() == 1) {
        assign(assignment.targets[0], assignment.values[0]);
      } else {
        const Slot level = top();
        assign_from(assignment, 0, nullptr);
        set_top(level);
      }
      break;
    }
    case Kind::call_statement:
      call(push_final_call(*statement.as<ast::CallStatement>().call), 0);
      break;
    case Kind::do_: return block(*statement.as<ast::Do>().body);
    case Kind::if_: return if_statement(statement.as<ast::If>());
    case Kind::while_: return while_loop(statement.as<ast::While>());
    case Kind::repeat: return repeat_loop(statement.as<ast::Repeat>());
    case Kind::numeric_for: return numeric_for(statement.as<ast::NumericFor>());
    case Kind::generic_for: return generic_for(statement.as<ast::GenericFor>());
    case Kind::return_: return return_statement(statement.as<ast::Return>());
    case Kind::goto_: return goto_statement(statement.as<ast::Goto>());
    case Kind::break_: set_position(statement); return Flow::break_loop;
    default: break;
  }
  return Flow::next;
}

// A `goto` ends blocks, from the inside out, until it comes to the one with its label.
Activation::Flow Activation::statements(const ast::Block& block) {
  for (std::size_t next = 0; next < block.statements.size(); ++next) {
    const ast::Statement& statement = block.statements[next];
    const Flow flow = is_traced_ ? execute_traced(statement) : execute(statement);
    if (flow == Flow::next) continue;
    if (flow != Flow::go_to || label_->block != &block) return flow;
    next = label_->position;
  }
  return Flow::next;
}

// Whatever jumps out of a block closes its variables itself.
Activation::Flow Activation::block(const ast::Block& block) {
  if (!has_room()) [[unlikely]] {
    Flow flow{};
    walker_.stack.extend(NativeStack::walker_room, [&] { flow = this->block(block); });
    return flow;
  }
  const Flow flow = statements(block);
  if (flow == Flow::next) leave(block);
  return flow;
}

void Activation::leave(const ast::Block& block) {
  if (block.needs_close) {
    set_position({block, Phase::leave});
    close_from(block.level);
  }
  set_top(block.level);
}

void Activation::declare(const ast::Local& statement) {
  std::size_t count = statement.variables.size();
  ast::List<ast::Expression> values = statement.values;
  if (statement.variables.back().constant != nullptr) {
    --count;
    --values.count;
  }
  push_adjusted(values, count, statement);
  for (const ast::Variable& variable : statement.variables) {
    if (variable.attribute != ast::Attribute::close) continue;
    set_position(variable);
    thread_.mark_to_close(stack_index(variable.slot));
  }
}

// The condition of a loop. Even `while true` sets a position, so that hooks see each pass.
bool Activation::test(const ast::Expression& condition) {
  if (is_leaf(condition)) set_position(condition);
  return evaluate(condition).is_truthy();
}

Activation::Flow Activation::if_statement(const ast::If& statement) {
  for (const ast::Clause& clause : statement.clauses) {
    const bool holds = evaluate(*clause.condition).is_truthy();
    // A line hook sees the `then`, unless the condition is a comparison.
    if (thread_.hooked && !clause.condition->is<ast::Binary>()) [[unlikely]]
      set_position(clause);
    if (holds) return block(*clause.body);
  }
  return statement.otherwise != nullptr ? block(*statement.otherwise) : Flow::next;
}

// For a loop whose body did not run to its end.
Activation::Flow Activation::end_loop(Flow flow, Slot level) {
  if (flow != Flow::break_loop) return flow;
  close_from(level);
  set_top(level);
  return Flow::next;
}

Activation::Flow Activation::while_loop(const ast::While& loop) {
  while (test(*loop.condition)) {
    if (const Flow flow = block(*loop.body); flow != Flow::next) {
      return end_loop(flow, loop.body->level);
    }
    Position(loop).save_in(*thread_.frame);
    jump_back();
  }
  return Flow::next;
}

// The condition sees the body's variables, so they are closed after it.
Activation::Flow Activation::repeat_loop(const ast::Repeat& loop) {
  Flow flow{};
  if (!has_room()) [[unlikely]] {
    walker_.stack.extend(NativeStack::walker_room, [&] { flow = repeat_loop(loop); });
    return flow;
  }
  const ast::Block& body = *loop.body;
  while ((flow = statements(body)) == Flow::next) {
    const bool finished = test(*loop.condition);
    if (body.needs_close) {
      Position(*loop.condition, Phase::leave).save_in(*thread_.frame);
      close_from(body.level);
    }
    set_top(body.level);
    if (finished) return Flow::next;
    jump_back();
  }
  return end_loop(flow, body.level);
}

Activation::Flow Activation::numeric_for(const ast::NumericFor& loop) {
  const Slot control = top();
  push_one(*loop.start);
  push_one(*loop.limit);
  thread_.push(loop.step != nullptr ? evaluate(*loop.step) : Value::integer(1));
  set_position({loop, Phase::enter});

  for (bool more = prepare_for(thread_, &local(control)); more;) {
    thread_.push(local(control));
    if (const Flow flow = block(*loop.body); flow != Flow::next) return end_loop(flow, control);
    set_position(loop);
    more = advance_for(&local(control));
    if (more) jump_back();
  }
  set_top(control);
  return Flow::next;
}

// The hidden slots are the iterator, its state, the control value and the value to close.
Activation::Flow Activation::generic_for(const ast::GenericFor& loop) {
  const Slot iterator = top();
  const Slot variables = iterator + ast::generic_for_slots;
  push_adjusted(loop.values, ast::generic_for_slots, loop);
  set_position({loop, Phase::enter});
  thread_.mark_to_close(stack_index(iterator + 3));

  while (true) {
    set_position(loop);
    for (Slot slot = iterator; slot < iterator + 3; ++slot) thread_.push(local(slot));
    state_.charge_values(loop.variables.size());
    call(variables, static_cast<int>(loop.variables.size()));
    if (local(variables).is_nil()) break;
    local(iterator + 2) = local(variables);
    jump_back();
    const Flow flow = block(*loop.body);
    if (flow == Flow::break_loop) break;
    if (flow != Flow::next) return flow;
  }
  set_position({loop, Phase::leave});
  return end_loop(Flow::break_loop, iterator);
}

Activation::Flow Activation::return_statement(const ast::Return& statement) {
  if (statement.is_tail_call) {
    return tail_call(push_final_call(statement.values[0].as<ast::Suffixed>()));
  }
  const Slot first = top();
  push_list(statement.values);
  // A line hook has seen the last value's line, and is not sent back to the `return`.
  if (statement.values.empty()) {
    set_position(statement);
  } else if (thread_.has_variable_to_close(stack_index(0))) {
    Position(statement).save_in(*thread_.frame);
  }
  return return_from(first);
}

Activation::Flow Activation::goto_statement(const ast::Goto& statement) {
  set_position(statement);
  if (statement.needs_close) close_from(statement.target->level);
  set_top(statement.target->level);
  if (statement.backward) jump_back();
  label_ = statement.target;
  return Flow::go_to;
}

}  // namespace ember

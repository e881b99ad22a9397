// Compiles statements. Between two statements no temporary is in use.
#include <algorithm>
#include <cassert>

#include "compiler/function_compiler.h"
#include "syntax/origins.h"

namespace ember {
namespace {

// Where control leaves a block.
Span end_of(const ast::Block& block) { return {block.span.end, block.span.end, block.span.line}; }

}  // namespace

void FunctionCompiler::statements(const ast::Block& block) {
  for (const ast::Statement& each : block.statements) statement(each);
}

void FunctionCompiler::block(const ast::Block& block) {
  statements(block);
  end_block(block);
}

void FunctionCompiler::end_block(const ast::Block& block) {
  code_.end_scope(block.level);
  if (block.needs_close && code_.reachable()) code_.emit(end_of(block), Opcode::close, block.level);
}

void FunctionCompiler::statement(const ast::Statement& statement) {
  using ast::Kind;
  switch (statement.kind) {
    case Kind::local: return local(statement.as<ast::Local>());
    case Kind::local_function: {
      const auto& definition = statement.as<ast::LocalFunction>();
      closure(*definition.function);
      return code_.declare(definition.variable->name);
    }
    case Kind::function_statement: {
      const auto& definition = statement.as<ast::FunctionStatement>();
      return assign(*definition.target, *definition.function, statement.span);
    }
    case Kind::assign: {
      const auto& assignment = statement.as<ast::Assign>();
      if (assignment.targets.size() > 1 || assignment.values.size() > 1) {
        return assign_many(assignment);
      }
      return assign(assignment.targets[0], assignment.values[0], statement.span);
    }
    case Kind::call_statement:
      return final_call(*statement.as<ast::CallStatement>().call, Opcode::call, 0);
    case Kind::do_: return block(*statement.as<ast::Do>().body);
    case Kind::while_: return while_loop(statement.as<ast::While>());
    case Kind::repeat: return repeat_loop(statement.as<ast::Repeat>());
    case Kind::if_: return if_statement(statement.as<ast::If>());
    case Kind::numeric_for: return numeric_for(statement.as<ast::NumericFor>());
    case Kind::generic_for: return generic_for(statement.as<ast::GenericFor>());
    case Kind::return_: return return_statement(statement.as<ast::Return>());
    case Kind::break_: return break_statement(statement.as<ast::Break>());
    case Kind::goto_: return goto_statement(statement.as<ast::Goto>());
    case Kind::label: {
      LabelState& label = labels_[statement.as<ast::Label>().ordinal];
      code_.land(label.jumps);
      label.offset = code_.loop_start();
      return;
    }
      // clang-format off
    case Kind::nil: case Kind::true_: case Kind::false_: case Kind::integer:
    case Kind::floating: case Kind::string: case Kind::varargs: case Kind::name:
    case Kind::function: case Kind::table: case Kind::paren: case Kind::unary:
    case Kind::binary: case Kind::and_: case Kind::or_: case Kind::concat:
    case Kind::suffixed: case Kind::field: case Kind::index: case Kind::call:
    case Kind::method_call: case Kind::block: case Kind::variable: case Kind::item:
    case Kind::operation: case Kind::clause:
      break;
      // clang-format on
  }
  assert(false && "not a statement");
}

void FunctionCompiler::local(const ast::Local& local) {
  std::size_t count = local.variables.size();
  ast::List<ast::Expression> values = local.values;
  if (local.variables.back().constant != nullptr) {
    --count;
    --values.count;
  }
  push_adjusted(values, 0, count, local.span);
  for (std::size_t index = 0; index < count; ++index) code_.declare(local.variables[index].name);
  for (const ast::Variable& variable : local.variables) {
    if (variable.attribute != ast::Attribute::close) continue;
    code_.emit(variable.span, Opcode::mark_close, variable.slot);
    code_.blame(0, {OriginKind::local, variable.name, variable.span});
  }
}

void FunctionCompiler::if_statement(const ast::If& statement) {
  JumpList done;
  for (const ast::Clause& clause : statement.clauses) {
    const ast::Block& body = *clause.body;
    // `if c then break end` is one conditional jump.
    JumpList* const shortcut =
        shared_.optimizes && body.statements.size() == 1 ? plain_jump(body.statements[0]) : nullptr;
    JumpList next_clause;
    const std::int32_t start = code_.offset();
    jump_if(*clause.condition, shortcut != nullptr, shortcut != nullptr ? *shortcut : next_clause);
    // Line hooks see the `then`, unless the test is a comparison, whose errors need its own line.
    if (code_.offset() > start &&
        describe(code_.last_opcode()).operands[1] == OperandKind::unused) {
      code_.set_last_line(body.open_line);
    }
    if (shortcut != nullptr) continue;

    block(body);
    const bool is_last = &clause == &statement.clauses.back() && statement.otherwise == nullptr;
    if (!is_last && code_.reachable()) code_.emit_jump(done, end_of(body));
    code_.land(next_clause);
  }
  if (statement.otherwise != nullptr) block(*statement.otherwise);
  code_.land(done);
}

void FunctionCompiler::end_loop() {
  code_.land(loops_.back().exits);
  loops_.pop_back();
}

// start: if not condition, go to exit; body; loop start; exit:
void FunctionCompiler::while_loop(const ast::While& loop) {
  const std::int32_t start = code_.loop_start();
  jump_if(*loop.condition, false, loops_.emplace_back().exits);
  block(*loop.body);
  if (code_.reachable())
    code_.emit(on_line(loop.span, loop.body->span.line), Opcode::loop, 0, 0, start);
  end_loop();
}

// start: body; if condition, go to exit; loop start; exit:
//
// The condition sees the body's variables, so they are closed after it, on both of its paths.
void FunctionCompiler::repeat_loop(const ast::Repeat& loop) {
  const ast::Block& body = *loop.body;
  const std::int32_t start = code_.loop_start();
  loops_.emplace_back();
  statements(body);
  JumpList finished;
  jump_if(*loop.condition, true, finished);
  code_.end_scope(body.level);
  const Span span = code_.continuing(loop.condition->span);
  if (code_.reachable()) {
    if (body.needs_close) code_.emit(span, Opcode::close, body.level);
    code_.emit(span, Opcode::loop, 0, 0, start);
  }
  code_.land(finished);
  if (body.needs_close && code_.reachable()) code_.emit(span, Opcode::close, body.level);
  end_loop();
}

// for_prepare exit; start: body; for_loop start; exit:
void FunctionCompiler::numeric_for(const ast::NumericFor& loop) {
  const int base = push(*loop.start);
  push(*loop.limit);
  if (loop.step != nullptr) {
    push(*loop.step);
  } else {
    move(code_.continuing(loop.span), code_.reserve(loop.span), constant_of(Integer{1}));
  }
  for (int slot = 0; slot < ast::numeric_for_slots; ++slot) code_.declare(ast::loop_state_name);

  code_.emit_jump(loops_.emplace_back().exits, on_line(loop.span, loop.body->open_line),
                  Opcode::for_prepare, base);
  int operand = 0;
  for (const ast::Expression* control : {loop.start, loop.limit, loop.step}) {
    if (control != nullptr && !control->is<ast::IntegerLiteral>()) {
      code_.blame(operand, origin_of(*control));
    }
    ++operand;
  }

  const std::int32_t start = code_.loop_start();
  code_.reserve(loop.span);
  code_.declare(loop.variable->name);
  block(*loop.body);
  code_.emit(loop.span, Opcode::for_loop, base, 0, start);
  code_.end_scope(base);
  end_loop();
}

// each_prepare next; start: body; next: each_call; each_loop start; exit: close
void FunctionCompiler::generic_for(const ast::GenericFor& loop) {
  const int base = code_.top();
  const Span iterator = loop.values[0].span;
  push_adjusted(loop.values, 0, ast::generic_for_slots, iterator);
  for (int slot = 0; slot < ast::generic_for_slots; ++slot) code_.declare(ast::loop_state_name);

  JumpList next;
  code_.emit_jump(next, on_line(iterator, loop.body->open_line), Opcode::each_prepare, base);
  code_.blame(0, {OriginKind::local, ast::loop_state_name, iterator});
  // each_call copies the iterator and its two arguments to where the variables are.
  code_.free_from(code_.reserve(loop.span, 3));

  const std::int32_t start = code_.loop_start();
  loops_.push_back({.exits = {}, .closes_at_exit = true});
  code_.reserve(loop.span, loop.variables.size());
  for (const ast::Variable& variable : loop.variables) code_.declare(variable.name);
  block(*loop.body);

  code_.land(next);
  code_.emit(iterator, Opcode::each_call, base, loop.variables.size());
  code_.blame(0, {OriginKind::for_iterator, origin_word(OriginKind::for_iterator), iterator});
  code_.emit(iterator, Opcode::each_loop, base, 0, start);
  code_.end_scope(base);
  end_loop();
  code_.emit({loop.span.end, loop.span.end, loop.body->end_line}, Opcode::close, base);
}

void FunctionCompiler::return_statement(const ast::Return& statement) {
  const auto& values = statement.values;
  if (statement.is_tail_call)
    return final_call(values[0].as<ast::Suffixed>(), Opcode::tail_call, 0);

  // Variables that already stand in the right order are returned from where they are.
  const auto variable_at = [&](std::size_t index) {
    const ast::Name* name = as_variable(values[index], ast::Storage::local);
    return name != nullptr ? int{name->index} : no_register;
  };
  int first = values.empty() ? 0 : variable_at(0);
  for (std::size_t index = 1; index < values.size() && first != no_register; ++index) {
    if (variable_at(index) != first + static_cast<int>(index)) first = no_register;
  }

  const int base = code_.top();
  int count = static_cast<int>(values.size());
  if (count == 1 && !ast::has_multiple_values(values[0])) {
    first = evaluate_to_register(values[0]);
  } else if (first == no_register) {
    first = base;
    count = push_list(values);
  }
  code_.emit(code_.continuing(statement.span), Opcode::return_values, first, count);
  code_.free_from(base);
}

// The list that a statement would join, if it does nothing but jump forward.
JumpList* FunctionCompiler::plain_jump(const ast::Statement& statement) {
  if (const auto* exit = statement.try_as<ast::Break>()) {
    if (!exit->needs_close || loops_.back().closes_at_exit) return &loops_.back().exits;
  } else if (const auto* jump = statement.try_as<ast::Goto>()) {
    if (!jump->needs_close && !jump->backward) return &labels_[jump->target->ordinal].jumps;
  }
  return nullptr;
}

void FunctionCompiler::break_statement(const ast::Break& statement) {
  if (plain_jump(statement) == nullptr) code_.emit(statement.span, Opcode::close, statement.level);
  code_.emit_jump(loops_.back().exits, statement.span);
}

void FunctionCompiler::goto_statement(const ast::Goto& statement) {
  LabelState& label = labels_[statement.target->ordinal];
  if (statement.needs_close) code_.emit(statement.span, Opcode::close, statement.target->level);
  if (statement.backward) {
    code_.emit(statement.span, Opcode::loop, 0, 0, label.offset);
  } else {
    code_.emit_jump(label.jumps, statement.span);
  }
}

}  // namespace ember

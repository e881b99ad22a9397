// The grammar of blocks and statements.
#include <algorithm>

#include "support/format.h"
#include "syntax/grammar.h"

namespace ember {

using namespace ast;

// block ::= {statement} [return_statement]
Block* Parser::block(bool in_loop) {
  const TracedRule rule(trace_, "block");
  auto* node = begin<Block>({previous_.end, 0, 0});
  node->open_line = previous_.line;
  const std::size_t mark = lists_.mark();
  statements(in_loop);
  node->statements = lists_.finish<Statement>(mark);
  node->span.end = std::max(token_.span.begin, node->span.begin);
  node->span.line = previous_.line;
  node->end_line = token_.span.line;
  return node;
}

void Parser::statements(bool in_loop) {
  const Span outer_statement = statement_start_;
  if (panicking_) skip_to_statement(in_loop);
  while (!at_block_end()) {
    const bool returns = at(TokenKind::return_);
    statement_start_ = token_.span;
    enter_level();
    if (Statement* node = statement()) lists_.add(finish(node));
    --level_;
    if (panicking_) {
      skip_to_statement(false);
      skip_intended_block(outer_statement);
    } else if (returns) {
      break;
    }
  }
  statement_start_ = outer_statement;
}

// Gives null for a lone `;`.
Statement* Parser::statement() {
  switch (token_.kind) {
    case TokenKind::semicolon: advance(); return nullptr;
    case TokenKind::if_: return if_statement();
    case TokenKind::while_: return while_statement();
    case TokenKind::do_: return do_statement();
    case TokenKind::repeat: return repeat_statement();
    case TokenKind::for_: return for_statement();
    case TokenKind::function: return function_statement();
    case TokenKind::local: return local_statement();
    case TokenKind::double_colon: return label_statement();
    case TokenKind::goto_: return goto_statement();
    case TokenKind::return_: return return_statement();
    case TokenKind::break_: return begin<Break>(open().span);
    default: return expression_statement();
  }
}

// if_statement ::= if expression then block {elseif expression then block} [else block] end
Statement* Parser::if_statement() {
  const TracedRule rule(trace_, "if_statement");
  const Opener opener{token_.kind, token_.span};
  auto* node = begin<If>();
  const std::size_t mark = lists_.mark();
  do {
    auto* clause = begin<Clause>(open().span);
    clause->condition = expression();
    expect(TokenKind::then);
    clause->body = block();
    lists_.add(finish(clause));
  } while (at(TokenKind::elseif));
  node->clauses = lists_.finish<Clause>(mark);
  if (accept(TokenKind::else_)) node->otherwise = block();
  expect_closing(TokenKind::end, opener);
  return node;
}

// while_statement ::= while expression loop_body
Statement* Parser::while_statement() {
  const TracedRule rule(trace_, "while_statement");
  auto* node = begin<While>();
  const Opener opener = open();
  node->condition = expression();
  node->body = loop_body(opener);
  return node;
}

// do_statement ::= do block end
Statement* Parser::do_statement() {
  const TracedRule rule(trace_, "do_statement");
  auto* node = begin<Do>();
  const Opener opener = open();
  node->body = block();
  expect_closing(TokenKind::end, opener);
  return node;
}

// repeat_statement ::= repeat block until expression
Statement* Parser::repeat_statement() {
  const TracedRule rule(trace_, "repeat_statement");
  auto* node = begin<Repeat>();
  const Opener opener = open();
  node->body = block();
  expect_closing(TokenKind::until, opener);
  node->condition = expression();
  return node;
}

// for_statement ::= for Name '=' expression ',' expression [',' expression] loop_body
//                 | for Name {',' Name} in expression_list loop_body
Statement* Parser::for_statement() {
  const TracedRule rule(trace_, "for_statement");
  const Opener opener = open();
  Variable* first = variable();
  if (accept(TokenKind::assign)) {
    auto* node = begin<NumericFor>(opener.span);
    node->variable = first;
    node->start = expression();
    expect(TokenKind::comma);
    node->limit = expression();
    if (accept(TokenKind::comma)) node->step = expression();
    node->body = loop_body(opener);
    return node;
  }

  if (!at(TokenKind::comma) && !at(TokenKind::in)) fail("'=' or 'in' expected");
  auto* node = begin<GenericFor>(opener.span);
  const std::size_t mark = lists_.mark();
  lists_.add(first);
  while (accept(TokenKind::comma)) lists_.add(variable());
  node->variables = lists_.finish<Variable>(mark);
  expect(TokenKind::in);
  node->values = expression_list();
  node->body = loop_body(opener);
  return node;
}

// loop_body ::= do block end
Block* Parser::loop_body(Opener opener) {
  const TracedRule rule(trace_, "loop_body");
  const bool has_do = at(TokenKind::do_);
  expect(TokenKind::do_);
  Block* body = block(!has_do);
  expect_closing(TokenKind::end, opener);
  return body;
}

// function_statement ::= function Name {'.' Name} [':' Name] function_body
Statement* Parser::function_statement() {
  const TracedRule rule(trace_, "function_statement");
  auto* node = begin<FunctionStatement>();
  const Opener opener = open();
  node->target = name();
  if (at(TokenKind::dot) || at(TokenKind::colon)) {
    auto* path = begin<Suffixed>(node->target->span);
    path->first = node->target;
    const std::size_t mark = lists_.mark();
    while (at(TokenKind::dot)) lists_.add(field(path->span));
    node->is_method = at(TokenKind::colon);
    if (node->is_method) lists_.add(field(path->span));
    path->suffixes = lists_.finish<Suffix>(mark);
    node->target = finish(path);
  }
  node->function = function_body(opener, node->is_method);
  return node;
}

// local_statement ::= local function Name function_body
//                   | local Name attribute {',' Name attribute} ['=' expression_list]
Statement* Parser::local_statement() {
  const TracedRule rule(trace_, "local_statement");
  const Span start = open().span;
  if (at(TokenKind::function)) {
    auto* node = begin<LocalFunction>(start);
    Opener opener = open();
    node->variable = variable();
    opener.span.line = token_.span.line;
    node->function = function_body(opener, false);
    return node;
  }

  auto* node = begin<Local>(start);
  const std::size_t mark = lists_.mark();
  do {
    Variable* declared = variable();
    declared->attribute = attribute();
    lists_.add(declared);
  } while (accept(TokenKind::comma));
  node->variables = lists_.finish<Variable>(mark);
  if (accept(TokenKind::assign)) node->values = expression_list();
  return node;
}

// attribute ::= ['<' Name '>']
Attribute Parser::attribute() {
  if (!accept(TokenKind::less)) return Attribute::none;
  const Span span = token_.span;
  const std::string_view word = expect_name();
  expect(TokenKind::greater);
  if (word == "const") return Attribute::constant;
  if (word == "close") return Attribute::close;
  panic({.kind = DiagnosticKind::syntax,
         .message = formatted("unknown attribute '{}'", word),
         .location = {chunk_.source, span},
         .help = "the attributes are <const> and <close>",
         .lookahead = Lookahead{previous_.end}});
  return Attribute::none;
}

// label_statement ::= '::' Name '::'
Statement* Parser::label_statement() {
  const TracedRule rule(trace_, "label_statement");
  auto* node = begin<Label>(open().span);
  node->name = expect_name();
  expect(TokenKind::double_colon);
  return node;
}

// goto_statement ::= goto Name
Statement* Parser::goto_statement() {
  const TracedRule rule(trace_, "goto_statement");
  auto* node = begin<Goto>(open().span);
  node->name = expect_name();
  return node;
}

// return_statement ::= return [expression_list] [';']
Statement* Parser::return_statement() {
  const TracedRule rule(trace_, "return_statement");
  auto* node = begin<Return>(open().span);
  if (!at_block_end() && !at(TokenKind::semicolon)) node->values = expression_list();
  accept(TokenKind::semicolon);
  return node;
}

// expression_statement ::= call
//                        | suffixed_expression {',' suffixed_expression} '=' expression_list
Statement* Parser::expression_statement() {
  const TracedRule rule(trace_, "expression_statement");
  const Span start = token_.span;
  Expression* target = suffixed_expression();
  if (!at(TokenKind::assign) && !at(TokenKind::comma)) {
    if (!is_call(*target)) {
      fail("syntax error", {.statement = true});
      return nullptr;
    }
    auto* node = begin<CallStatement>(start);
    node->call = &target->as<Suffixed>();
    return node;
  }

  auto* node = begin<Assign>(start);
  const std::size_t mark = lists_.mark();
  const int outer_level = level_;
  for (;;) {
    if (is_assignable(*target)) {
      lists_.add(target);
    } else {
      fail("syntax error");
    }
    if (!accept(TokenKind::comma)) break;
    target = suffixed_expression();
    enter_level();  // Lua counts each further target as a level.
  }
  node->targets = lists_.finish<Expression>(mark);
  expect(TokenKind::assign);
  node->values = expression_list();
  node->span.line = previous_.line;
  level_ = outer_level;
  return node->targets.empty() ? nullptr : node;
}

Variable* Parser::variable() {
  auto* node = begin<Variable>();
  node->name = expect_name();
  return finish(node);
}

}  // namespace ember

// The grammar of expressions. Operators are parsed by precedence climbing: `expression(limit)`
// takes the operators that bind tighter than `limit`.
#include <array>
#include <type_traits>

#include "syntax/grammar.h"
#include "syntax/packer.h"
#include "syntax/priorities.h"

namespace ember {

using namespace ast;

namespace {

struct Infix {
  std::uint8_t left = 0;  // How tightly it binds on each side; 0 for a token that is no operator.
  std::uint8_t right = 0;
  Kind chain = Kind::binary;
  BinaryOperator op = BinaryOperator::add;
};

constexpr auto infixes = [] {
  std::array<Infix, token_spellings.size()> table{};
  const auto set = [&](TokenKind token, Infix infix) {
    table[static_cast<std::size_t>(token)] = infix;
  };
  const auto binary = [&](TokenKind token, BinaryOperator op) {
    set(token, {static_cast<std::uint8_t>(priority_of(op)),
                static_cast<std::uint8_t>(right_priority_of(op)), Kind::binary, op});
  };
  set(TokenKind::or_, {or_priority, or_priority, Kind::or_});
  set(TokenKind::and_, {and_priority, and_priority, Kind::and_});
#define X(name, symbol) binary(TokenKind::name, BinaryOperator::name);
  EMBER_COMPARISONS(X)
#undef X
  binary(TokenKind::bar, BinaryOperator::bit_or);
  binary(TokenKind::tilde, BinaryOperator::bit_xor);
  binary(TokenKind::ampersand, BinaryOperator::bit_and);
  binary(TokenKind::shift_left, BinaryOperator::shift_left);
  binary(TokenKind::shift_right, BinaryOperator::shift_right);
  set(TokenKind::concat, {concat_priority, concat_priority, Kind::concat});
  binary(TokenKind::plus, BinaryOperator::add);
  binary(TokenKind::minus, BinaryOperator::subtract);
  binary(TokenKind::star, BinaryOperator::multiply);
  binary(TokenKind::slash, BinaryOperator::divide);
  binary(TokenKind::double_slash, BinaryOperator::floor_divide);
  binary(TokenKind::percent, BinaryOperator::modulo);
  binary(TokenKind::caret, BinaryOperator::power);
  return table;
}();

const Infix& infix(const Token& token) { return infixes[static_cast<std::size_t>(token.kind)]; }

// Lua makes the last read of a left operand only once it has seen the operator, and on its line.
void read_on_line(Expression& operand, std::uint32_t line) {
  if (operand.is<Name>()) {
    operand.span.line = line;
  } else if (is_assignable(operand)) {
    operand.as<Suffixed>().suffixes.back().span.line = line;
  }
}

}  // namespace

// expression_list ::= expression {',' expression}
List<Expression> Parser::expression_list() {
  const TracedRule rule(trace_, "expression_list");
  const std::size_t mark = lists_.mark();
  do {
    lists_.add(expression());
  } while (accept(TokenKind::comma));
  return lists_.finish<Expression>(mark);
}

// expression ::= simple_expression {binary_operator expression}
Expression* Parser::expression(int limit) {
  const TracedRule rule(trace_, "expression", limit);
  enter_level();
  const Span start = token_.span;
  Expression* value = simple_expression();
  while (infix(token_).left > limit) {
    read_on_line(*value, token_.span.line);
    switch (infix(token_).chain) {
      case Kind::or_: value = operand_chain<Or>(start, value); break;
      case Kind::and_: value = operand_chain<And>(start, value); break;
      case Kind::concat: value = operand_chain<Concat>(start, value); break;
      default: value = binary_chain(start, value, limit);
    }
  }
  --level_;
  return value;
}

// Operators that apply to the value so far, whatever their priorities, make one flat chain.
Expression* Parser::binary_chain(Span start, Expression* first, int limit) {
  auto* chain = begin<Binary>(start);
  chain->first = first;
  const std::size_t mark = lists_.mark();
  while (infix(token_).left > limit && infix(token_).chain == Kind::binary) {
    const Infix& step = infix(token_);
    auto* operation = begin<Operation>({start.begin, 0, open().span.line});
    operation->op = step.op;
    operation->operand = expression(step.right);
    lists_.add(finish(operation));
  }
  chain->operations = lists_.finish<Operation>(mark);
  return finish(chain);
}

// A run of one of `and`, `or` and `..`.
template <typename Chain>
Expression* Parser::operand_chain(Span start, Expression* first) {
  auto* chain = begin<Chain>(start);
  const TokenKind separator = token_.kind;
  const int priority = infix(token_).right;
  const int outer_level = level_;
  const std::size_t mark = lists_.mark();
  lists_.add(first);
  while (accept(separator)) {
    if constexpr (std::is_same_v<Chain, Concat>) chain->span.line = previous_.line;
    Expression* operand = expression(priority);
    if (at(separator)) read_on_line(*operand, token_.span.line);
    lists_.add(operand);
    // `..` joins from the right, so Lua counts each operand as a level.
    if constexpr (std::is_same_v<Chain, Concat>) ++level_;
  }
  level_ = outer_level;
  chain->operands = lists_.finish<Expression>(mark);
  return finish(chain);
}

// simple_expression ::= nil | true | false | Numeral | String | '...' | table
//                     | function function_body | unary_operator expression | suffixed_expression
Expression* Parser::simple_expression() {
  const TracedRule rule(trace_, "simple_expression");
  switch (token_.kind) {
    case TokenKind::nil: return begin<Nil>(open().span);
    case TokenKind::true_: return begin<True>(open().span);
    case TokenKind::false_: return begin<False>(open().span);
    case TokenKind::ellipsis: return begin<Varargs>(open().span);
    case TokenKind::integer: {
      auto* node = begin<IntegerLiteral>();
      node->value = token_.integer;
      advance();
      return node;
    }
    case TokenKind::floating: {
      auto* node = begin<FloatLiteral>();
      node->value = token_.floating;
      advance();
      return node;
    }
    case TokenKind::string: {
      auto* node = begin<String>();
      node->value = chunk_.arena.copy(token_.text);
      advance();
      return node;
    }
    case TokenKind::open_brace: return table();
    case TokenKind::function: {
      Opener opener = open();
      opener.span.line = token_.span.line;
      return function_body(opener, false);
    }
    case TokenKind::minus: return unary_expression(UnaryOperator::negate);
    case TokenKind::tilde: return unary_expression(UnaryOperator::bit_not);
    case TokenKind::not_: return unary_expression(UnaryOperator::logical_not);
    case TokenKind::hash: return unary_expression(UnaryOperator::length);
    default: return suffixed_expression();
  }
}

Expression* Parser::unary_expression(UnaryOperator op) {
  auto* node = begin<Unary>(open().span);
  node->op = op;
  node->operand = expression(unary_priority);
  return finish(node);
}

// primary_expression ::= Name | '(' expression ')'
Expression* Parser::primary_expression() {
  const TracedRule rule(trace_, "primary_expression");
  if (at(TokenKind::name)) return name();
  if (!at(TokenKind::open_paren)) {
    fail("unexpected symbol", {.expression = true});
    return finish(begin<Nil>());
  }
  auto* node = begin<Paren>();
  const Opener opener = open();
  node->inner = expression();
  expect_closing(TokenKind::close_paren, opener);
  return finish(node);
}

// suffixed_expression ::= primary_expression {suffix}
Expression* Parser::suffixed_expression() {
  const TracedRule rule(trace_, "suffixed_expression");
  Expression* first = primary_expression();
  const std::size_t mark = lists_.mark();
  while (Suffix* next = suffix(first->span)) lists_.add(next);
  if (lists_.count_since(mark) == 0) return first;
  auto* chain = begin<Suffixed>(first->span);
  chain->first = first;
  chain->suffixes = lists_.finish<Suffix>(mark);
  return finish(chain);
}

// suffix ::= '.' Name | '[' expression ']' | ':' Name arguments | arguments
Suffix* Parser::suffix(Span start) {
  switch (token_.kind) {
    case TokenKind::dot: return field(start);
    case TokenKind::open_bracket: {
      auto* node = begin<Index>(start);
      advance();
      node->key = expression();
      expect(TokenKind::close_bracket);
      node->span.line = previous_.line;
      return finish(node);
    }
    case TokenKind::colon: {
      auto* node = begin<MethodCall>(start);
      advance();
      node->name_span = token_.span;
      node->name = expect_name();
      node->span.line = token_.span.line;
      node->arguments = arguments();
      return finish(node);
    }
    case TokenKind::open_paren:
    case TokenKind::open_brace:
    case TokenKind::string: {
      auto* node = begin<Call>({start.begin, 0, token_.span.line});
      node->arguments = arguments();
      return finish(node);
    }
    default: return nullptr;
  }
}

// The current token is the `.` or `:` before the name.
Field* Parser::field(Span start) {
  auto* node = begin<Field>(start);
  advance();
  node->name = expect_name();
  node->span.line = previous_.line;
  return finish(node);
}

// arguments ::= '(' [expression_list] ')' | table | String
List<Expression> Parser::arguments() {
  const TracedRule rule(trace_, "arguments");
  if (at(TokenKind::open_brace) || at(TokenKind::string)) {
    const std::size_t mark = lists_.mark();
    lists_.add(simple_expression());
    return lists_.finish<Expression>(mark);
  }
  if (!at(TokenKind::open_paren)) {
    fail("function arguments expected", {.token = TokenKind::open_paren, .arguments = true});
    return {};
  }
  const Opener opener = open();
  const List<Expression> list = at(TokenKind::close_paren) ? List<Expression>() : expression_list();
  expect_closing(TokenKind::close_paren, opener);
  return list;
}

// table ::= '{' [item {separator item} [separator]] '}'
// separator ::= ',' | ';'
Expression* Parser::table() {
  const TracedRule rule(trace_, "table");
  auto* node = begin<Table>();
  const Opener opener = open();
  Packer::Items items(chunk_.packer, chunk_.arena, lists_);
  while (!at(TokenKind::close_brace)) {
    items.add(item());
    if (accept(TokenKind::comma) || accept(TokenKind::semicolon) || at(TokenKind::close_brace)) {
      continue;
    }
    fail_unclosed(TokenKind::close_brace, opener);
    if (!skip_to_next_item()) break;
  }
  accept(TokenKind::close_brace);
  node->items = items.finish();
  return finish(node);
}

// item ::= '[' expression ']' '=' expression | Name '=' expression | expression
Item* Parser::item() {
  const TracedRule rule(trace_, "item");
  auto* node = begin<Item>();
  if (accept(TokenKind::open_bracket)) {
    node->key = expression();
    expect(TokenKind::close_bracket);
    expect(TokenKind::assign);
  }
  node->value = expression();
  // Only the `=` shows that a name was a key.
  if (node->key == nullptr && node->value->is<Name>() && accept(TokenKind::assign)) {
    auto* key = begin<String>(node->value->span);
    key->value = node->value->as<Name>().name;
    node->key = key;
    node->value = expression();
  }
  return finish(node);
}

// function_body ::= '(' [Name {',' Name} [',' '...'] | '...'] ')' block end
Function* Parser::function_body(Opener opener, bool is_method) {
  const TracedRule rule(trace_, "function_body");
  auto* node = begin<Function>(opener.span);
  const std::size_t earlier_panics = panic_count_;
  const std::size_t mark = lists_.mark();
  if (is_method) {
    auto* self = begin<Variable>({previous_.end, previous_.end, previous_.line});
    self->name = "self";
    lists_.add(self);
  }
  expect(TokenKind::open_paren);
  if (!at(TokenKind::close_paren)) {
    do {
      if (at(TokenKind::name)) {
        lists_.add(variable());
      } else if (accept(TokenKind::ellipsis)) {
        node->has_varargs = true;
      } else {
        fail("<name> or '...' expected", {.token = TokenKind::name});
      }
    } while (!node->has_varargs && accept(TokenKind::comma));
  }
  node->parameters = lists_.finish<Variable>(mark);
  expect(TokenKind::close_paren);
  const Arena::Mark before_body = chunk_.arena.mark();
  node->body = block();
  expect_closing(TokenKind::end, opener);
  node->has_syntax_error = panic_count_ != earlier_panics;
  if (chunk_.packer != nullptr && panic_count_ == 0)
    node->body = chunk_.packer->finish_body(chunk_.arena, before_body, node->body);
  return finish(node);
}

Name* Parser::name() {
  auto* node = begin<Name>();
  node->name = expect_name();
  return finish(node);
}

}  // namespace ember

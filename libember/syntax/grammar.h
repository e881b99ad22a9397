// The recursive-descent parser behind parser.h. Each function shows the rule that it parses.
//
// An error does not throw. It puts the parser in a panic, in which the current token looks like the
// end of the input, so that every rule finishes quietly and leaves a whole tree. With recovery on,
// blocks and tables then skip to a place that makes sense and go on.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"
#include "syntax/ast.h"
#include "syntax/hints.h"
#include "syntax/list_builder.h"
#include "syntax/parser_trace.h"
#include "syntax/token.h"

namespace ember {

class Parser {
public:
  // Recovery needs the source's text.
  Parser(TokenSource& tokens, ast::Chunk& chunk, bool recovering, ParserTrace* trace = nullptr);

  // Returns the syntax errors: at most one, without recovery.
  std::vector<Diagnostic> parse_chunk();

private:
  // A token that a later one has to close.
  struct Opener {
    TokenKind kind;
    Span span;
  };

  // In parse_statements.cpp.
  ast::Block* block(bool in_loop = false);
  void statements(bool in_loop);
  ast::Statement* statement();
  ast::Statement* if_statement();
  ast::Statement* while_statement();
  ast::Statement* do_statement();
  ast::Statement* repeat_statement();
  ast::Statement* for_statement();
  ast::Block* loop_body(Opener opener);
  ast::Statement* function_statement();
  ast::Statement* local_statement();
  ast::Attribute attribute();
  ast::Statement* label_statement();
  ast::Statement* goto_statement();
  ast::Statement* return_statement();
  ast::Statement* expression_statement();
  ast::Variable* variable();

  // In parse_expressions.cpp.
  ast::List<ast::Expression> expression_list();
  ast::Expression* expression(int limit = 0);
  ast::Expression* binary_chain(Span start, ast::Expression* first, int limit);
  template <typename Chain>
  ast::Expression* operand_chain(Span start, ast::Expression* first);
  ast::Expression* unary_expression(ast::UnaryOperator op);
  ast::Expression* simple_expression();
  ast::Expression* primary_expression();
  ast::Expression* suffixed_expression();
  ast::Suffix* suffix(Span start);
  ast::Field* field(Span start);
  ast::List<ast::Expression> arguments();
  ast::Expression* table();
  ast::Item* item();
  ast::Function* function_body(Opener opener, bool is_method);
  ast::Name* name();

  // In parser.cpp.
  void advance();
  bool accept(TokenKind kind) { return at(kind) && (advance(), true); }
  bool at(TokenKind kind) const { return token_.kind == kind; }
  bool at_block_end() const;
  Opener open();
  void expect(TokenKind kind);
  void expect_closing(TokenKind kind, Opener opener);
  std::string_view expect_name();
  void enter_level();

  // In parse_errors.cpp.
  void fail(std::string_view message, Expectation expectation = {});
  void fail_expecting(TokenKind kind);
  void fail_unclosed(TokenKind kind, Opener opener);
  void fail_too_deep();
  Diagnostic error_near_token(std::string_view message, Expectation expectation) const;
  void panic(Diagnostic diagnostic);

  // In parse_recovery.cpp.
  bool calm_down();
  std::size_t indentation_at(Span span) const;
  void skip_token();
  bool at_likely_statement() const;
  void skip_to_statement(bool in_loop_header);
  void skip_intended_block(Span outer);
  void skip_rest_of_block(Opener opener);
  bool skip_to_next_item();

  // A node that begins at the current token.
  template <typename T>
  T* begin() {
    return begin<T>(token_.span);
  }
  template <typename T>
  T* begin(Span start) {
    T* node = chunk_.arena.make<T>();
    node->span = start;
    return node;
  }
  // The node ends with the token just taken.
  template <typename T>
  T* finish(T* node) const {
    node->span.end = previous_.end < node->span.begin ? node->span.begin : previous_.end;
    return node;
  }

  TokenSource& tokens_;
  ast::Chunk& chunk_;
  ParserTrace* trace_;
  ListBuilder lists_;
  Token token_;
  Span previous_{0, 0, 1};
  TokenKind previous_kind_ = TokenKind::end_of_input;
  Span statement_start_;
  int level_ = 0;

  bool recovering_;
  bool panicking_ = false;
  TokenKind hidden_kind_ = TokenKind::end_of_input;  // The current token's, during a panic.
  std::size_t panic_count_ = 0;
  std::vector<Diagnostic> errors_;
  // Blocks of several lines with their `end`s, whose indentation hints at which one lacks its own.
  std::vector<ClosedBlock> closed_blocks_;
};

}  // namespace ember

// How the parser finds its feet after an error. Lua's grammar has few landmarks, so it leans on
// indentation, which shows what the writer meant.
#include <utility>

#include "syntax/grammar.h"

namespace ember {

// Ends the panic, if there is to be a recovery.
bool Parser::calm_down() {
  if (!recovering_) return false;
  if (panicking_) token_.kind = hidden_kind_;
  panicking_ = false;
  return true;
}

std::size_t Parser::indentation_at(Span span) const {
  return indentation(*chunk_.source->text, span.begin);
}

// A function is parsed even so, or its `end` would close something else.
void Parser::skip_token() {
  if (at(TokenKind::function)) {
    enter_level();
    function_body(open(), false);
    --level_;
  } else {
    advance();
  }
  calm_down();
}

// A name or `function` may be the middle of the broken statement. It is taken for a new statement
// when it starts a line that is indented no deeper.
bool Parser::at_likely_statement() const {
  using enum TokenKind;
  if (at(name) || at(function)) {
    return token_.span.line > previous_.line && token_.span.begin > statement_start_.begin &&
           indentation_at(token_.span) <= indentation_at(statement_start_);
  }
  if (at(end_of_input)) return true;
  // A keyword that was meant as a name, as in `t.end`, begins nothing.
  const bool misused = previous_kind_ == dot || previous_kind_ == colon || previous_kind_ == local;
  if (misused && token_.span.line == previous_.line) return false;
  return at_block_end() || at(if_) || at(while_) || at(for_) || at(do_) || at(repeat) ||
         at(local) || at(return_) || at(break_) || at(goto_);
}

void Parser::skip_to_statement(bool in_loop_header) {
  if (!calm_down()) return;
  // What follows `//` or `#` is a comment, whatever words it has.
  if (token_.span == statement_start_ && (at(TokenKind::double_slash) || at(TokenKind::hash))) {
    while (token_.span.line == statement_start_.line && !at(TokenKind::end_of_input)) {
      advance();
      calm_down();
    }
  }
  while (!at_likely_statement() && !accept(TokenKind::then)) skip_token();
  if (in_loop_header) accept(TokenKind::do_);
  // That may have brought up a bad token.
  calm_down();
}

// A broken statement with indented lines under it, such as `def f()`, was meant to open a block.
// `outer` is where the statement around it starts.
void Parser::skip_intended_block(Span outer) {
  if (panicking_ || level_ >= ast::max_syntax_levels / 2) return;
  const std::size_t own = indentation_at(statement_start_);
  if (level_ > 0 && own <= indentation_at(outer)) return;
  if (!at_block_end() && indentation_at(token_.span) > own) {
    ++level_;
    const std::size_t mark = lists_.mark();
    statements(false);
    // Its names may be parameters that were never declared, so they are left out of the tree.
    lists_.finish<ast::Statement>(mark);
    --level_;
  }
  if (indentation_at(token_.span) == own && indentation_at(previous_) > own) {
    accept(TokenKind::end);
  }
}

// Something stands where a block should close: a statement after its `return`, or a misplaced
// `else`. Unless the indentation says that the block is over, it is parsed on to its end.
void Parser::skip_rest_of_block(Opener opener) {
  using enum TokenKind;
  if (!calm_down()) return;
  const bool continues_if = at(name) && (token_.text == "elif" || token_.text == "elsif");
  if (token_.span.line > opener.span.line && !at_block_end() && !continues_if &&
      indentation_at(token_.span) <= indentation_at(opener.span)) {
    return;
  }
  const std::size_t mark = lists_.mark();
  while (!at(end) && !at(until) && !at(end_of_input)) {
    if (!accept(else_) && accept(elseif)) skip_to_statement(false);
    statements(false);
  }
  lists_.finish<ast::Statement>(mark);
  if (!at(end_of_input)) advance();
}

// Skips to the table's next line of items, or to its `}`. If a statement comes first, the table
// was never closed, and the panic goes on.
bool Parser::skip_to_next_item() {
  using enum TokenKind;
  if (!calm_down()) return false;
  for (int depth = 0; !at_likely_statement();) {
    if (at(open_brace) || at(open_paren)) ++depth;
    if (at(close_paren) && depth > 0) --depth;
    if (at(close_brace) && depth-- == 0) return true;
    skip_token();
    if (depth == 0 && token_.span.line > previous_.line && previous_kind_ == comma) return true;
  }
  if (!panicking_) hidden_kind_ = std::exchange(token_.kind, end_of_input);
  panicking_ = true;
  return false;
}

}  // namespace ember

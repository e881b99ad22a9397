// How the parser words its errors, and how it finds its feet after one.
#include <utility>

#include "support/format.h"
#include "support/numeral.h"
#include "syntax/grammar.h"

namespace ember {
namespace {

// Beyond this, more errors say nothing new, and a file that is not Lua at all is refused quickly.
constexpr std::size_t max_panics = 1000;

std::string expected(TokenKind kind) {
  const bool quoted = kind != TokenKind::name && kind != TokenKind::end_of_input;
  return formatted("{0}{1}{0} expected", quoted ? "'" : "", spelling(kind));
}

// Empty where the source is absent or does not reach that far.
std::string_view spelled(const Source& source, Span span) {
  if (!source.text || span.begin > span.end || span.end > source.text->size()) return {};
  return std::string_view(*source.text).substr(span.begin, span.end - span.begin);
}

// As the source spells it, unless the token came from a stream that was edited.
std::string numeral_text(const Token& token, std::string_view spelling) {
  const bool is_integer = token.kind == TokenKind::integer;
  const Number value = is_integer ? Number(token.integer) : Number(token.floating);
  if (parse_number(spelling) == value) return std::string(spelling);
  NumeralBuffer buffer;
  return std::string(is_integer ? format_integer(token.integer, buffer)
                                : format_float(token.floating, buffer));
}

// Lua shows a string's value between its own delimiters.
std::string string_text(const Token& token, std::string_view spelling) {
  std::string_view opening = spelling.starts_with('\'') ? "'" : "\"";
  std::string_view closing = opening;
  if (spelling.starts_with('[')) {
    opening = spelling.substr(0, spelling.find('[', 1) + 1);
    closing = spelling.substr(spelling.size() - opening.size());
  }
  const std::string text = formatted("{}{}{}", opening, token.text, closing);
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::string Parser::token_as_lua_shows_it() const {
  const std::string_view written = spelled(*chunk_.source, token_.span);
  switch (token_.kind) {
    case TokenKind::end_of_input: return "<eof>";
    case TokenKind::name: return formatted("'{}'", token_.text);
    case TokenKind::string: return formatted("'{}'", string_text(token_, written));
    case TokenKind::integer:
    case TokenKind::floating: return formatted("'{}'", numeral_text(token_, written));
    case TokenKind::stray: {
      const char first = token_.text.empty() ? '\0' : token_.text.front();
      return first >= ' ' && first <= '~'
                 ? formatted("'{}'", first)
                 : formatted("'<\\{}>'", static_cast<unsigned char>(first));
    }
    default: return formatted("'{}'", spelling(token_.kind));
  }
}

Diagnostic Parser::error_near_token(std::string_view message, Expectation expectation) const {
  Diagnostic diagnostic{.kind = DiagnosticKind::syntax,
                        .message = formatted("{} near {}", message, token_as_lua_shows_it()),
                        .location = {chunk_.source, token_.span},
                        .input_ran_out = at(TokenKind::end_of_input)};
  add_hints(diagnostic, {token_, previous_kind_, previous_, statement_start_, expectation});
  return diagnostic;
}

void Parser::fail(std::string_view message, Expectation expectation) {
  if (!panicking_) panic(error_near_token(message, expectation));
}

void Parser::fail_expecting(TokenKind kind) {
  if (!panicking_) fail(expected(kind), {.token = kind});
}

void Parser::fail_unclosed(TokenKind kind, Opener opener) {
  if (panicking_) return;
  std::string message = expected(kind);
  if (opener.span.line != token_.span.line) {
    append_formatted(message, " (to close '{}' at line {})", spelling(opener.kind),
                     opener.span.line);
  }
  Diagnostic diagnostic = error_near_token(message, {.token = kind});
  if (!diagnostic.fix) {
    diagnostic.notes.push_back({formatted("this `{}` is not closed", spelling(opener.kind)),
                                {chunk_.source, opener.span}});
    if (kind == TokenKind::end) point_at_missing_end(diagnostic, opener.span, closed_blocks_);
  }
  panic(std::move(diagnostic));

  // The block goes on after a statement that follows its `return`, or after a misplaced `else`.
  const bool closes_block = kind == TokenKind::end || kind == TokenKind::until;
  if (!closes_block || hidden_kind_ == TokenKind::end_of_input || !calm_down()) return;
  const std::size_t mark = lists_.mark();
  while (!at(TokenKind::end) && !at(TokenKind::until) && !at(TokenKind::end_of_input)) {
    if (at_block_end()) {
      fail_expecting(kind);
      if (calm_down()) advance();
      if (previous_kind_ == TokenKind::elseif) fail_expecting(kind);
    }
    statements(false);
  }
  lists_.finish<ast::Statement>(mark);
  if (!accept(kind)) fail_expecting(kind);
  if (hidden_kind_ != TokenKind::end_of_input && panicking_ && calm_down()) {
    advance();
    fail_expecting(kind);
  }
}

void Parser::fail_too_deep() {
  recovering_ = false;
  panic({.kind = DiagnosticKind::syntax,
         .message = "C stack overflow",
         .location = {chunk_.source, token_.span},
         .help = formatted("the code is nested too deeply: the limit is {} levels",
                           ast::max_syntax_levels)});
}

void Parser::panic(Diagnostic diagnostic) {
  if (panicking_) return;
  // A second error on a line is nearly always an echo of the first.
  if (errors_.empty() || errors_.back().location.span.line != diagnostic.location.span.line) {
    errors_.push_back(std::move(diagnostic));
  }
  if (++panic_count_ == max_panics) recovering_ = false;
  panicking_ = true;
  hidden_kind_ = std::exchange(token_.kind, TokenKind::end_of_input);
}

// Ends the panic, if there is to be a recovery.
bool Parser::calm_down() {
  if (!recovering_) return false;
  if (panicking_) token_.kind = hidden_kind_;
  panicking_ = false;
  return true;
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
    const std::string_view text = *chunk_.source->text;
    return token_.span.line > previous_.line && token_.span.begin > statement_start_.begin &&
           indentation(text, token_.span.begin) <= indentation(text, statement_start_.begin);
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
  while (!at_likely_statement()) {
    if (accept(TokenKind::then)) break;
    skip_token();
  }
  if (in_loop_header) accept(TokenKind::do_);
  if (panicking_) skip_to_statement(false);
}

// Skips past the table's next separator, or to its `}`. If a statement comes first, the table was
// never closed, and the panic goes on.
bool Parser::skip_to_next_item() {
  if (!calm_down()) return false;
  for (int depth = 0; !at_likely_statement();) {
    if (at(TokenKind::open_brace) || at(TokenKind::open_paren)) ++depth;
    if (at(TokenKind::close_paren) && depth > 0) --depth;
    if (at(TokenKind::close_brace) && depth-- == 0) return true;
    skip_token();
    if (depth == 0 && token_.span.line > previous_.line && previous_kind_ == TokenKind::comma) {
      return true;
    }
  }
  if (!panicking_) hidden_kind_ = std::exchange(token_.kind, TokenKind::end_of_input);
  panicking_ = true;
  return false;
}

}  // namespace ember

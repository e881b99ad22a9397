// How the parser words its errors.
#include <utility>

#include "support/format.h"
#include "support/numeral.h"
#include "syntax/grammar.h"
#include "syntax/parser.h"

namespace ember {
namespace {

constexpr const char* too_deep_message = "C stack overflow";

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

std::string as_lua_shows_it(const Token& token, const Source& source) {
  const std::string_view written = spelled(source, token.span);
  switch (token.kind) {
    case TokenKind::end_of_input: return "<eof>";
    case TokenKind::name: return formatted("'{}'", token.text);
    case TokenKind::string: return formatted("'{}'", string_text(token, written));
    case TokenKind::integer:
    case TokenKind::floating: return formatted("'{}'", numeral_text(token, written));
    case TokenKind::stray: {
      const char first = token.text.empty() ? '\0' : token.text.front();
      return first >= ' ' && first <= '~'
                 ? formatted("'{}'", first)
                 : formatted("'<\\{}>'", static_cast<unsigned char>(first));
    }
    default: return formatted("'{}'", spelling(token.kind));
  }
}

// How a message ends. Lua takes a NUL byte for no token at all.
std::string near(const Token& token, const Source& source) {
  if (token.kind == TokenKind::stray && token.text.starts_with('\0')) return "";
  return " near " + as_lua_shows_it(token, source);
}

}  // namespace

void reword_for_load(Diagnostic& diagnostic, SourceForm form) {
  if (diagnostic.message == too_deep_message) diagnostic.location = {};  // Lua gives it no place.
  if (!diagnostic.lookahead) return;
  auto& [source, span] = diagnostic.location;
  Lexer lexer(source, form);
  Token token;
  do {
    lexer.next(token);
  } while (token.span.begin < diagnostic.lookahead->offset &&
           token.kind != TokenKind::end_of_input);
  for (int count = 0; count < diagnostic.lookahead->tokens_later; ++count) lexer.next(token);
  span = token.span;
  if (diagnostic.lookahead->is_quoted) diagnostic.message += near(token, *source);
}

Diagnostic Parser::error_near_token(std::string_view message, Expectation expectation) const {
  Diagnostic diagnostic{.kind = DiagnosticKind::syntax,
                        .message = std::string(message) + near(token_, *chunk_.source),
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
  if (kind == TokenKind::end || kind == TokenKind::until) skip_rest_of_block(opener);
}

void Parser::fail_too_deep() {
  recovering_ = false;
  panic({.kind = DiagnosticKind::syntax,
         .message = too_deep_message,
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

}  // namespace ember

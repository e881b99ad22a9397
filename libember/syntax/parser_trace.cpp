// Each line has the source line, and is indented by how many rules are open.
#include "syntax/parser_trace.h"

#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

std::string text_of(const Token& token) {
  switch (token.kind) {
    case TokenKind::string: return quoted_string(token.text);
    case TokenKind::name:
    case TokenKind::stray: {
      const std::string quoted = quoted_string(token.text);
      return formatted("`{}`", quoted.substr(1, quoted.size() - 2));
    }
    case TokenKind::integer: return formatted("`{}`", exact_numeral(token.integer));
    case TokenKind::floating: return formatted("`{}`", exact_numeral(token.floating));
    default: return formatted("`{}`", spelling(token.kind));
  }
}

}  // namespace

void ParserTrace::next(Token& token) {
  if (!waiting_.empty()) write(waiting_);
  tokens_.next(token);
  waiting_ = text_of(token);
  line_ = token.span.line;
}

void ParserTrace::enter(std::string_view rule, int limit) {
  write(limit == 0 ? std::string(rule) : formatted("{}, above priority {}", rule, limit));
  ++depth_;
}

void ParserTrace::write(std::string_view text) const {
  write_(formatted("parse: {:>3}  {}{}\n", line_, std::string(2 * depth_, ' '), text));
}

}  // namespace ember

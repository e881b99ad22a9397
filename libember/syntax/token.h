// The tokens of Lua, described once. The lexer, the parser's messages, the stream formats and the
// reference table all derive from these lists.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/arithmetic.h"
#include "support/source.h"

namespace ember {

// X(name, spelling)
// clang-format off
#define EMBER_VALUE_TOKENS(X) \
  X(end_of_input, "<eof>") X(name, "<name>") X(string, "<string>") X(integer, "<integer>") \
  X(floating, "<number>") X(stray, "<stray>")
#define EMBER_KEYWORD_TOKENS(X) \
  X(and_, "and") X(break_, "break") X(do_, "do") X(else_, "else") X(elseif, "elseif") \
  X(end, "end") X(false_, "false") X(for_, "for") X(function, "function") X(goto_, "goto") \
  X(if_, "if") X(in, "in") X(local, "local") X(nil, "nil") X(not_, "not") X(or_, "or") \
  X(repeat, "repeat") X(return_, "return") X(then, "then") X(true_, "true") X(until, "until") \
  X(while_, "while")
#define EMBER_SYMBOL_TOKENS(X) \
  X(plus, "+") X(minus, "-") X(star, "*") X(slash, "/") X(double_slash, "//") X(percent, "%") \
  X(caret, "^") X(hash, "#") X(ampersand, "&") X(tilde, "~") X(bar, "|") X(shift_left, "<<") \
  X(shift_right, ">>") X(equal, "==") X(not_equal, "~=") X(less, "<") X(less_equal, "<=") \
  X(greater, ">") X(greater_equal, ">=") X(assign, "=") X(open_paren, "(") X(close_paren, ")") \
  X(open_brace, "{") X(close_brace, "}") X(open_bracket, "[") X(close_bracket, "]") \
  X(double_colon, "::") X(semicolon, ";") X(colon, ":") X(comma, ",") X(dot, ".") \
  X(concat, "..") X(ellipsis, "...")
// clang-format on
#define EMBER_TOKENS(X) EMBER_VALUE_TOKENS(X) EMBER_KEYWORD_TOKENS(X) EMBER_SYMBOL_TOKENS(X)

// Binary streams hold these numbers, so a new kind goes last.
enum class TokenKind : std::uint8_t {
#define X(name, spelling) name,
  EMBER_TOKENS(X)
#undef X
};

inline constexpr std::array token_spellings = {
#define X(name, spelling) std::string_view(spelling),
    EMBER_TOKENS(X)
#undef X
};

constexpr std::string_view spelling(TokenKind kind) {
  return token_spellings[static_cast<std::size_t>(kind)];
}
constexpr bool is_keyword(TokenKind kind) {
  return kind >= TokenKind::and_ && kind <= TokenKind::while_;
}

struct Token {
  TokenKind kind = TokenKind::end_of_input;
  Span span;  // As in Lua's messages, the line is the one on which the token ends.
  // A name, the value of a string, or the bytes of a stray character.
  std::string_view text;
  Integer integer = 0;
  double floating = 0;
};

// Where the parser gets its tokens: a lexer, or a reader of one of the token formats.
class TokenSource {
public:
  virtual ~TokenSource() = default;

  // Gives `end_of_input` for ever once the tokens run out. The token's text is valid until the next
  // call. Throws DiagnosticError.
  virtual void next(Token& token) = 0;
  virtual SourcePointer source() const = 0;
};

}  // namespace ember

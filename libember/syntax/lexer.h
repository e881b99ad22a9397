// The lexer cuts source text into tokens, one at a time, and drops white space and comments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/diagnostic.h"
#include "syntax/token.h"

namespace ember {

// Where source text came from. A file may begin with a byte order mark and a `#` line; a string
// given to `load` may not.
enum class SourceForm : std::uint8_t { string, file };

class Lexer final : public TokenSource {
public:
  // The source must have its text.
  Lexer(SourcePointer source, SourceForm form);

  // A character that begins no token becomes a `stray` token, because Lua's message for it depends
  // on what the parser expects. After an error, the lexer stands past the bad token.
  void next(Token& token) override;
  SourcePointer source() const override { return source_; }

private:
  TokenKind scan(Token& token);
  TokenKind scan_word(Token& token);
  TokenKind scan_numeral(Token& token);
  TokenKind scan_stray(Token& token);
  TokenKind either(char second, TokenKind pair, TokenKind single);
  void skip_comment();
  void skip_line();
  void skip_newline();

  // In lexer_strings.cpp.
  std::string_view scan_quoted_string();
  bool scan_escape();
  void scan_decimal_escape(const char* escape);
  void scan_unicode_escape(const char* escape);
  int scan_hexadecimal_digit(const char* escape);
  [[noreturn]] void fail_in_escape(const char* escape, std::string_view message);
  [[noreturn]] void fail_unfinished_string(bool could_go_on);
  bool at_long_bracket() const;
  std::string_view scan_long_bracket(std::string_view what);

  Span span_from(const char* begin) const;
  Diagnostic error(Span span, std::string_view message, std::string_view near) const;

  SourcePointer source_;
  const char* text_;
  const char* end_;  // Points at a NUL, which stops every scan without a test of its own.
  const char* cursor_;
  const char* token_start_;
  std::uint32_t line_ = 1;
  std::string decoded_;  // The value of a string that differs from its spelling.
};

// The keyword or symbol with this spelling, or else `name`.
TokenKind fixed_token(std::string_view text);

// Whether Lua source could use the text as a name.
bool is_name(std::string_view text);

}  // namespace ember

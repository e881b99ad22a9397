// The lexer's strings: quoted ones with their escapes, and long brackets. A string whose value is
// its spelling is not copied.
#include <algorithm>
#include <utility>

#include "support/characters.h"
#include "support/format.h"
#include "support/utf8.h"
#include "syntax/lexer.h"

namespace ember {

using namespace characters;

// The cursor is past the opening quote.
std::string_view Lexer::scan_quoted_string() {
  const char quote = *token_start_;
  decoded_.clear();
  bool breaks_line = false;
  for (bool escaped = false;; escaped = true) {
    const char* run = cursor_;
    cursor_ = std::find_if(cursor_, end_,
                           [quote](char c) { return c == quote || c == '\\' || is_newline(c); });
    if (*cursor_ == quote && !escaped) return {run, cursor_++};
    decoded_.append(run, cursor_);
    if (*cursor_ == quote) break;
    if (*cursor_ != '\\') fail_unfinished_string(breaks_line && run == end_);
    breaks_line = scan_escape();
  }
  ++cursor_;
  return decoded_;
}

void Lexer::fail_unfinished_string(bool could_go_on) {
  const std::string near = cursor_ == end_ ? "" : *token_start_ + decoded_;
  Diagnostic diagnostic = error(span_from(token_start_), "unfinished string", near);
  diagnostic.help =
      formatted("close it with {} on the same line; [[ ... ]] can span lines", *token_start_);
  diagnostic.input_ran_out = could_go_on;
  throw DiagnosticError(std::move(diagnostic));
}

// Returns whether the escape is one that lets the string go on in the next line.
bool Lexer::scan_escape() {
  const char* escape = cursor_++;
  if (cursor_ == end_) return true;

  if (const std::optional<char> meaning = simple_escape(*cursor_)) {
    decoded_ += *meaning;
    ++cursor_;
  } else if (is_newline(*cursor_)) {
    skip_newline();
    decoded_ += '\n';
  } else if (is_digit(*cursor_)) {
    scan_decimal_escape(escape);
  } else if (*cursor_ == 'x') {
    ++cursor_;
    const int high = scan_hexadecimal_digit(escape);
    decoded_ += static_cast<char>(high * 16 + scan_hexadecimal_digit(escape));
  } else if (*cursor_ == 'u') {
    scan_unicode_escape(escape);
  } else if (*cursor_ == 'z') {
    for (++cursor_; is_space(*cursor_);) {
      if (is_newline(*cursor_)) {
        skip_newline();
      } else {
        ++cursor_;
      }
    }
  } else {
    fail_in_escape(escape, "invalid escape sequence");
  }
  return is_newline(escape[1]) || escape[1] == 'z';
}

void Lexer::scan_decimal_escape(const char* escape) {
  int value = 0;
  while (cursor_ - escape <= 3 && is_digit(*cursor_)) value = value * 10 + (*cursor_++ - '0');
  if (value > 255) fail_in_escape(escape, "decimal escape too large");
  decoded_ += static_cast<char>(value);
}

void Lexer::scan_unicode_escape(const char* escape) {
  if (*++cursor_ != '{') fail_in_escape(escape, "missing '{'");
  ++cursor_;
  std::uint32_t code = scan_hexadecimal_digit(escape);
  while (hexadecimal_value(*cursor_) >= 0) {
    if (code > 0x7FFFFFFU) fail_in_escape(escape, "UTF-8 value too large");
    code = code * 16 + scan_hexadecimal_digit(escape);
  }
  if (*cursor_ != '}') fail_in_escape(escape, "missing '}'");
  ++cursor_;
  append_utf8(decoded_, code);
}

int Lexer::scan_hexadecimal_digit(const char* escape) {
  const int value = hexadecimal_value(*cursor_);
  if (value < 0) fail_in_escape(escape, "hexadecimal digit expected");
  ++cursor_;
  return value;
}

// The cursor is on the character that spoils the escape, which Lua's message includes.
void Lexer::fail_in_escape(const char* escape, std::string_view message) {
  const char quote = *token_start_;
  const char* near_end = std::min(cursor_ + 1, end_);
  Span span = span_from(escape);
  if (cursor_ != end_ && *cursor_ != quote && !is_newline(*cursor_)) ++span.end;
  Diagnostic diagnostic = error(span, message, quote + decoded_ + std::string(escape, near_end));
  diagnostic.help = "write `\\\\` for a backslash; patterns escape with `%`";

  while (cursor_ != end_ && !is_newline(*cursor_)) {
    const char c = *cursor_++;
    if (c == quote) break;
    if (c == '\\' && (*cursor_ == quote || *cursor_ == '\\')) ++cursor_;
  }
  throw DiagnosticError(std::move(diagnostic));
}

// The cursor is past a `[`.
bool Lexer::at_long_bracket() const {
  const char* after = cursor_;
  while (*after == '=') ++after;
  return *after == '[';
}

// The cursor is past the first `[`. Every kind of line break in the value becomes "\n".
std::string_view Lexer::scan_long_bracket(std::string_view what) {
  const auto skip_equals = [this] {
    const char* first = cursor_;
    while (*cursor_ == '=') ++cursor_;
    return static_cast<std::size_t>(cursor_ - first);
  };
  const std::size_t level = skip_equals();
  ++cursor_;
  const Span opener = span_from(token_start_);
  if (is_newline(*cursor_)) skip_newline();

  decoded_.clear();
  const char* run = cursor_;
  while (cursor_ != end_) {
    const char* here = cursor_;
    if (is_newline(*cursor_)) {
      skip_newline();
      if (*here == '\n' && cursor_ == here + 1) continue;
      decoded_.append(run, here) += '\n';
      run = cursor_;
    } else if (++cursor_; *here == ']' && skip_equals() == level && *cursor_ == ']') {
      ++cursor_;
      return decoded_.empty() ? std::string_view(run, here) : decoded_.append(run, here);
    }
  }

  Diagnostic diagnostic =
      error(span_from(end_),
            formatted("unfinished long {} (starting at line {})", what, opener.line), "");
  diagnostic.notes.push_back({formatted("the {} starts here", what), {source_, opener}});
  diagnostic.help = formatted("close it with `]{}]`", std::string(level, '='));
  diagnostic.input_ran_out = true;
  throw DiagnosticError(std::move(diagnostic));
}

}  // namespace ember

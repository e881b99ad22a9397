// The lexer's main loop, names, numerals and comments. Strings are in lexer_strings.cpp.
#include "syntax/lexer.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/characters.h"
#include "support/format.h"
#include "support/numeral.h"
#include "support/text.h"

namespace ember {

using namespace characters;

namespace {

constexpr std::size_t spelling_hash(std::string_view text) {
  const auto byte = [](char c) { return std::size_t{static_cast<unsigned char>(c)}; };
  return (byte(text.front()) * 3 + byte(text.back()) * 26 + text.size()) % 256;
}

// A perfect hash: it does not compile if two spellings collide.
constexpr auto fixed_tokens = [] {
  std::array<TokenKind, 256> table{};
  for (auto kind = static_cast<std::size_t>(TokenKind::and_); kind < token_spellings.size();
       ++kind) {
    TokenKind& entry = table[spelling_hash(token_spellings[kind])];
    if (entry != TokenKind::end_of_input) throw std::exception();
    entry = static_cast<TokenKind>(kind);
  }
  return table;
}();

}  // namespace

TokenKind fixed_token(std::string_view text) {
  if (text.empty()) return TokenKind::name;
  const TokenKind kind = fixed_tokens[spelling_hash(text)];
  return kind != TokenKind::end_of_input && spelling(kind) == text ? kind : TokenKind::name;
}

bool is_name(std::string_view text) {
  return !text.empty() && starts_name(text.front()) &&
         std::all_of(text.begin(), text.end(), continues_name) &&
         fixed_token(text) == TokenKind::name;
}

Lexer::Lexer(SourcePointer source, SourceForm form)
    : source_(std::move(source)),
      text_(source_->text.value().c_str()),
      end_(text_ + source_->text->size()),
      cursor_(text_),
      token_start_(text_) {
  if (source_->text->size() > std::numeric_limits<std::int32_t>::max()) {
    throw DiagnosticError({.kind = DiagnosticKind::syntax,
                           .message = "chunk is too large (limit is 2 GiB)",
                           .location = {source_, {}}});
  }
  if (form == SourceForm::file) {
    cursor_ = without_byte_order_mark(*source_->text).data();
    if (*cursor_ == '#') skip_line();
  }
}

void Lexer::next(Token& token) {
  token.kind = scan(token);
  token.span = span_from(token_start_);
}

TokenKind Lexer::scan(Token& token) {
  using enum TokenKind;
  for (;;) {
    while (*cursor_ == ' ') ++cursor_;
    token_start_ = cursor_;
    if (starts_name(*cursor_)) return scan_word(token);
    switch (*cursor_++) {
      case '\t':
      case '\v':
      case '\f': continue;
      case '\n':
      case '\r':
        --cursor_;
        skip_newline();
        continue;
      case '-':
        if (*cursor_ != '-') return minus;
        skip_comment();
        continue;
      case '+': return plus;
      case '*': return star;
      case '%': return percent;
      case '^': return caret;
      case '#': return hash;
      case '&': return ampersand;
      case '|': return bar;
      case '(': return open_paren;
      case ')': return close_paren;
      case '{': return open_brace;
      case '}': return close_brace;
      case ']': return close_bracket;
      case ';': return semicolon;
      case ',': return comma;
      case '/': return either('/', double_slash, slash);
      case '~': return either('=', not_equal, tilde);
      case '=': return either('=', equal, assign);
      case ':': return either(':', double_colon, colon);
      case '<': return *cursor_ == '<' ? (++cursor_, shift_left) : either('=', less_equal, less);
      case '>':
        return *cursor_ == '>' ? (++cursor_, shift_right) : either('=', greater_equal, greater);
      case '.':
        if (is_digit(*cursor_)) return scan_numeral(token);
        if (*cursor_ != '.') return dot;
        ++cursor_;
        return either('.', ellipsis, concat);
      case '"':
      case '\'': token.text = scan_quoted_string(); return string;
      case '[':
        if (at_long_bracket()) {
          token.text = scan_long_bracket("string");
          return string;
        }
        if (*cursor_ != '=') return open_bracket;
        while (*cursor_ == '=') ++cursor_;
        throw DiagnosticError(error(span_from(token_start_), "invalid long string delimiter",
                                    {token_start_, cursor_}));
      default:
        if (is_digit(*token_start_)) return scan_numeral(token);
        if (token_start_ != end_) return scan_stray(token);
        cursor_ = end_;
        return end_of_input;
    }
  }
}

TokenKind Lexer::either(char second, TokenKind pair, TokenKind single) {
  if (*cursor_ != second) return single;
  ++cursor_;
  return pair;
}

TokenKind Lexer::scan_word(Token& token) {
  const char* end = cursor_ + 1;
  while (continues_name(*end)) ++end;
  token.text = {cursor_, end};
  cursor_ = end;
  return fixed_token(token.text);
}

// Like Lua, takes whatever might belong to a numeral and lets the conversion judge it.
TokenKind Lexer::scan_numeral(Token& token) {
  char exponent = 'e';
  if (*token_start_ == '0' && (*cursor_ | 0x20) == 'x') {
    exponent = 'p';
    ++cursor_;
  }
  for (;; ++cursor_) {
    if ((*cursor_ | 0x20) == exponent) {
      if (cursor_[1] == '+' || cursor_[1] == '-') ++cursor_;
    } else if (hexadecimal_value(*cursor_) < 0 && *cursor_ != '.') {
      break;
    }
  }
  if (starts_name(*cursor_)) ++cursor_;

  const std::string_view numeral(token_start_, cursor_);
  const std::optional<Number> number = parse_number(numeral);
  if (!number) {
    Diagnostic diagnostic = error(span_from(token_start_), "malformed number", numeral);
    if (numeral.find("..") != std::string_view::npos) {
      diagnostic.help = "put a space between a number and `..`";
    } else if (numeral.back() == '_') {
      diagnostic.help = "numbers have no digit separators";
    } else if (starts_name(numeral.back())) {
      diagnostic.help = "a name cannot begin with a digit";
    }
    throw DiagnosticError(std::move(diagnostic));
  }
  if (const auto* integer = std::get_if<Integer>(&*number)) {
    token.integer = *integer;
    return TokenKind::integer;
  }
  token.floating = std::get<double>(*number);
  return TokenKind::floating;
}

// Takes a whole UTF-8 sequence, so that the diagnostic can name the character.
TokenKind Lexer::scan_stray(Token& token) {
  if (static_cast<unsigned char>(*token_start_) >= 0xC0) {
    while (is_continuation(*cursor_) && cursor_ - token_start_ < 4) ++cursor_;
  }
  token.text = {token_start_, cursor_};
  return TokenKind::stray;
}

// The cursor is on the second dash.
void Lexer::skip_comment() {
  if (*++cursor_ == '[') {
    ++cursor_;
    if (at_long_bracket()) {
      scan_long_bracket("comment");
      return;
    }
  }
  skip_line();
}

void Lexer::skip_line() {
  cursor_ = std::find_if(cursor_, end_, [](char c) { return is_newline(c); });
}

// "\n", "\r", "\r\n" and "\n\r" each end one line.
void Lexer::skip_newline() {
  const char first = *cursor_++;
  if (is_newline(*cursor_) && *cursor_ != first) ++cursor_;
  ++line_;
}

Span Lexer::span_from(const char* begin) const {
  return {static_cast<std::uint32_t>(begin - text_), static_cast<std::uint32_t>(cursor_ - text_),
          line_};
}

// With nothing to be near, the error is at the end of the input.
Diagnostic Lexer::error(Span span, std::string_view message, std::string_view near) const {
  return {.kind = DiagnosticKind::syntax,
          .message = near.empty()
                         ? formatted("{} near <eof>", message)
                         : formatted("{} near '{}'", message, near.substr(0, near.find('\0'))),
          .location = {source_, span}};
}

}  // namespace ember

// Lines, words, strings and numbers of a text stream.
#include "support/stream_scanner.h"

#include <algorithm>
#include <charconv>

#include "support/characters.h"
#include "support/format.h"
#include "support/stream.h"
#include "support/text.h"

namespace ember {
namespace {

bool is_separator(char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == ','; }

}  // namespace

StreamScanner::StreamScanner(SourcePointer dump, std::size_t end)
    : dump_(std::move(dump)),
      text_(std::string_view(*dump_->text).substr(0, end)),
      next_(text_.size() - without_byte_order_mark(text_).size()) {}

Span StreamScanner::span(std::size_t begin, std::size_t end) const {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), line_};
}

void StreamScanner::consume(std::size_t size) {
  last_ = span(next_, next_ + size);
  for (next_ += size; is_separator(peek());) ++next_;
}

void StreamScanner::skip_line() { next_ = std::min(text_.find('\n', next_), text_.size()); }

bool StreamScanner::next_line() {
  if (line_ != 0 && !at_line_end()) fail_expected("the end of the line");
  do {
    if (line_ != 0) {
      skip_line();
      if (next_ == text_.size()) return false;
      ++next_;
    }
    ++line_;
    for (indentation_ = 0; is_separator(peek()); ++next_) ++indentation_;
  } while (at_line_end());
  last_ = span(next_, next_ + 1);
  return true;
}

bool StreamScanner::at_trailer() const {
  return peek() == '.' &&
         (peek_word() == framing::source_directive || peek_word() == framing::end_directive);
}

std::string_view StreamScanner::peek_word() const {
  std::size_t end = next_;
  while (end < text_.size() && !is_separator(text_[end]) && text_[end] != '\n' &&
         text_[end] != ';') {
    ++end;
  }
  return text_.substr(next_, end - next_);
}

bool StreamScanner::accept(std::string_view word) {
  if (peek_word() != word) return false;
  consume(word.size());
  return true;
}

void StreamScanner::expect(std::string_view word) {
  if (!accept(word)) fail_expected(formatted("`{}`", word));
}

bool StreamScanner::accept_prefix(char prefix) {
  if (next_ == text_.size() || peek() != prefix) return false;
  consume(1);
  return true;
}

std::string_view StreamScanner::word(std::string_view what) {
  const std::string_view word = peek_word();
  if (word.empty()) fail_expected(what);
  consume(word.size());
  return word;
}

std::string StreamScanner::quoted() {
  const char quote = peek();
  if (quote != '"' && quote != '\'') fail_expected("a quoted string");
  std::string bytes;
  std::size_t at = next_ + 1;
  while (at < text_.size() && text_[at] != quote && text_[at] != '\n') {
    bytes += text_[at] == '\\' ? escape(at) : text_[at++];
  }
  if (at == text_.size() || text_[at] != quote) fail_at(span(next_, at), "unfinished string");
  consume(at + 1 - next_);
  return bytes;
}

// Reads the escape sequence whose backslash is at `at`, and moves `at` past it.
char StreamScanner::escape(std::size_t& at) const {
  const std::string_view rest = text_.substr(at + 1, 3);
  if (const auto meaning = rest.empty() ? std::nullopt : characters::simple_escape(rest[0])) {
    at += 2;
    return *meaning;
  }
  const bool hexadecimal = rest.starts_with('x');
  std::uint8_t value = 0;
  const auto [end, error] = std::from_chars(
      rest.data() + (hexadecimal ? 1 : 0), rest.data() + rest.size(), value, hexadecimal ? 16 : 10);
  if (error != std::errc{}) fail_at(span(at, at + 2), "invalid escape sequence");
  at = static_cast<std::size_t>(end - text_.data());
  return static_cast<char>(value);
}

Number StreamScanner::number() {
  const std::string_view word = peek_word();
  const auto number = parse_exact_numeral(word);
  if (!number) fail_expected("a number");
  consume(word.size());
  return *number;
}

std::uint32_t StreamScanner::bounded(std::uint32_t maximum) {
  std::uint32_t value = 0;
  const char* begin = text_.data() + next_;
  const auto [end, error] = std::from_chars(begin, text_.data() + text_.size(), value);
  if (end == begin) fail_expected("a whole number");
  consume(static_cast<std::size_t>(end - begin));
  if (error != std::errc{} || value > maximum) {
    fail(formatted("this number must be at most {}", maximum));
  }
  return value;
}

void StreamScanner::fail(std::string message, std::string help) const {
  fail_at(last_, std::move(message), std::move(help));
}

void StreamScanner::fail_at(Span span, std::string message, std::string help) const {
  throw DiagnosticError({.kind = DiagnosticKind::damaged_stream,
                         .message = std::move(message),
                         .location = {dump_, span},
                         .help = std::move(help)});
}

void StreamScanner::fail_expected(std::string_view what) const {
  constexpr std::size_t longest_quote = 40;
  const std::string_view word = peek_word().substr(0, longest_quote);
  const std::string found = word.empty() ? "the end of the line" : formatted("`{}`", word);
  fail_at(span(next_, next_ + word.size()), formatted("expected {}, found {}", what, found));
}

}  // namespace ember

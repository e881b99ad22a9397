// Takes the text form of a stream apart into lines and words. Its errors point into that text,
// which a person may have written.
//
// Words are separated by blanks or commas. A `;` outside quotes starts a comment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "support/arithmetic.h"
#include "support/diagnostic.h"
#include "support/source.h"

namespace ember {

class StreamScanner {
public:
  // Scans the dump's text up to offset `end`.
  explicit StreamScanner(SourcePointer dump, std::size_t end = std::string_view::npos);

  // Moves to the next line that holds a word, or returns false at the end of the body. Words left
  // unread on the current line are an error.
  bool next_line();
  void skip_line();
  bool at_line_end() const { return peek() == '\n' || peek() == ';'; }
  bool at_trailer() const;
  // How many blanks begin the current line.
  std::size_t indentation() const { return indentation_; }

  // The first byte of the next word; a newline when there is none.
  char peek() const { return next_ < text_.size() ? text_[next_] : '\n'; }
  // Empty at the end of the line.
  std::string_view peek_word() const;
  bool accept(std::string_view word);
  void expect(std::string_view word);
  // Takes one byte off the front of the next word, as the `r` of `r12`.
  bool accept_prefix(char prefix);

  // `what` completes "expected ..." when the line has ended.
  std::string_view word(std::string_view what = "a word");
  // Undoes append_quoted. Single quotes and Lua's other one-line escapes, but for \u and \z, work.
  std::string quoted();
  // Undoes exact_numeral.
  Number number();
  // Decimal digits. They may be followed at once by more of the word, as in `3:7`.
  std::uint32_t bounded(std::uint32_t maximum = std::numeric_limits<std::uint32_t>::max());

  std::size_t offset() const { return next_; }
  // Where the thing last read stands in the dump.
  Location location() const { return {dump_, last_}; }

  // These throw a diagnostic of kind `damaged_stream`: about the thing last read, about an earlier
  // place, and about the next word ("expected WHAT, found ...").
  [[noreturn]] void fail(std::string message, std::string help = {}) const;
  [[noreturn]] void fail_at(Span span, std::string message, std::string help = {}) const;
  [[noreturn]] void fail_expected(std::string_view what) const;

private:
  Span span(std::size_t begin, std::size_t end) const;
  void consume(std::size_t size);
  char escape(std::size_t& at) const;

  SourcePointer dump_;
  std::string_view text_;
  std::size_t next_ = 0;
  std::size_t indentation_ = 0;
  std::uint32_t line_ = 0;
  Span last_;
};

}  // namespace ember

// Positions in text streams.
#include "syntax/formats/positions.h"

#include <utility>

#include "support/numeral.h"

namespace ember {
namespace {

bool has_positions(StreamScanner scanner) {
  for (scanner.skip_line(); scanner.next_line();) {
    while (!scanner.at_line_end()) {
      if (scanner.peek() == '@') return true;
      if (scanner.peek() == '"' || scanner.peek() == '\'') {
        scanner.quoted();
      } else {
        scanner.word();
      }
    }
  }
  return false;
}

}  // namespace

void append_position(std::string& line, Span span) {
  NumeralBuffer buffer;
  (line += " @") += format_integer(span.line, buffer);
  if (span.end == 0) return;
  (line += ':') += format_integer(span.begin, buffer);
  (line += '-') += format_integer(span.end, buffer);
}

TextPositions::TextPositions(StreamReader& reader, SourcePointer source)
    : scanner_(reader.scanner()),
      source_(std::move(source)),
      is_own_source_(!source_->text && !has_positions(scanner_)) {
  if (is_own_source_) source_ = reader.dump();
}

Span TextPositions::read(Span written, Span inherited) {
  if (!scanner_.accept_prefix('@')) return is_own_source_ ? written : inherited;
  Span span;
  span.line = scanner_.bounded(max_position);
  if (scanner_.accept_prefix(':')) {
    span.begin = scanner_.bounded(max_position);
    if (!scanner_.accept_prefix('-')) scanner_.fail_expected("`-`, as in `@3:10-15`");
    span.end = scanner_.bounded(max_position);
    if (span.end < span.begin) scanner_.fail("a position cannot end before it begins");
  }
  return fitted(span, extent_of(*source_));
}

}  // namespace ember

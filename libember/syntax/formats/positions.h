// How token and AST streams hold spans. In text, `@3:10-15` is bytes 10 up to 15 of the source, on
// line 3, and `@3` gives the line alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/source.h"
#include "support/span_bounds.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember {

// In binary, each span is written as its difference from the one before, which is mostly small.
class BinaryPositions {
public:
  explicit BinaryPositions(Span previous = {}) : previous_(previous) {}
  Span previous() const { return previous_; }

  void write(StreamWriter& writer, Span span) {
    writer.signed_varint(std::int64_t{span.begin} - previous_.begin);
    writer.varint(span.end - span.begin);
    writer.signed_varint(std::int64_t{span.line} - previous_.line);
    previous_ = span;
  }

  Span read(StreamReader& reader, std::uint32_t extent) {
    const Unsigned begin = previous_.begin + static_cast<Unsigned>(reader.signed_varint());
    const Unsigned end = begin + reader.bounded();
    const Unsigned line = previous_.line + static_cast<Unsigned>(reader.signed_varint());
    if ((begin | end | line) > max_position) reader.fail("a position is out of range");
    previous_ = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end),
                 static_cast<std::uint32_t>(line)};
    return fitted(previous_, extent);
  }

private:
  Span previous_;
};

void append_position(std::string& line, Span span);

// Reads the positions of a text stream. One that has neither positions nor source is taken as its
// own source, so that later errors point at the line that a person wrote.
class TextPositions {
public:
  TextPositions(StreamReader& reader, SourcePointer source);

  const SourcePointer& source() const { return source_; }
  // Reads a position if one comes next. If none does, the result is `written`, which is a span of
  // the stream itself, or else `inherited`.
  Span read(Span written, Span inherited);

private:
  StreamScanner& scanner_;
  SourcePointer source_;
  bool is_own_source_;
};

}  // namespace ember

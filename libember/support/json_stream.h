// What the JSON forms of tokens, trees and bytecode share: the outer object, and values that JSON
// cannot hold as they are. Bytes that are not UTF-8 become {"hex": "..."}; infinities, NaN and
// integers that a double would round become strings.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/diagnostic.h"
#include "support/json_tree.h"
#include "support/source.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember {

// Opens the outer object, up to the value of its last member.
void begin_json(StreamWriter& writer, StreamKind kind, const Source& source,
                std::string_view last_member, int version = stream_version);
void append_json(std::string& text, std::string_view bytes);
void append_json(std::string& text, Integer value);
void append_json(std::string& text, double value);
void append_json(std::string& text, Span span);

// Reads members of objects. Its errors point at the object, in the stream's own text.
class JsonReader {
public:
  // `last_member` is the one that holds the body.
  JsonReader(StreamReader& reader, StreamKind kind, std::string_view last_member);

  const SourcePointer& source() const { return source_; }
  const JsonValue& root() const { return tree_.root(); }
  // Takes a stream with neither spans nor source as its own source, so that later errors point at
  // what a person wrote. Call it before reading any span.
  void point_into_stream_if_bare();

  // Fails if the object repeats a member, or has one that is not named here and does not begin with
  // `_`. A misspelt member that is optional would otherwise be taken for an absent one.
  void check_members(const JsonValue& object, std::span<const std::string_view> names) const;

  const JsonValue& member(const JsonValue& object, std::string_view name) const;
  // An array of objects, by index; an absent array is empty.
  std::size_t count(const JsonValue& object, std::string_view name) const;
  const JsonValue& element(const JsonValue& object, std::string_view name, std::size_t index) const;
  const JsonValue* child(const JsonValue& object, std::string_view name) const;

  // The result is valid until the next call.
  std::string_view bytes(const JsonValue& object, std::string_view name);
  std::string_view name(const JsonValue& object, std::string_view name);
  Integer integer(const JsonValue& object, std::string_view name) const;
  double floating(const JsonValue& object, std::string_view name) const;
  bool flag(const JsonValue& object, std::string_view name) const;
  std::uint32_t position(const JsonValue& object, std::string_view name,
                         std::uint32_t absent) const;
  Span span(const JsonValue& object, std::string_view name, Span absent) const;
  // The member "span". In a stream that is its own source, where the object's first member stands.
  Span own_span(const JsonValue& object, Span absent) const;

  [[noreturn]] void fail(const JsonValue& object, std::string message) const;

private:
  Diagnostic diagnostic_at(std::pair<std::size_t, std::size_t> extent, std::string message) const;
  [[noreturn]] void fail_unknown(const JsonValue& member,
                                 std::span<const std::string_view> names) const;
  [[noreturn]] void fail_type(const JsonValue& object, std::string_view name,
                              std::string_view type) const;

  SourcePointer dump_;
  JsonTree tree_;
  SourcePointer source_;
  std::string decoded_;
  std::vector<std::size_t> line_ends_;  // Of a stream that is its own source.
};

}  // namespace ember

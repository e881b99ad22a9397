// What the JSON forms of tokens and trees share: the outer object, and values that JSON cannot
// hold as they are. Bytes that are not UTF-8 become {"hex": "..."}; infinities, NaN and integers
// that a double would round become strings.
#pragma once

#include <rapidjson/fwd.h>

#include <memory>
#include <string>
#include <string_view>

#include "support/source.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember {

// Opens the outer object, up to the value of its last member.
void begin_json(StreamWriter& writer, StreamKind kind, const Source& source,
                std::string_view last_member);
void append_json(std::string& text, std::string_view bytes);
void append_json(std::string& text, Integer value);
void append_json(std::string& text, double value);
void append_json(std::string& text, Span span);

// Reads members of objects. Its errors point at the object, in the stream's own text.
class JsonReader {
public:
  using Value = rapidjson::Value;

  explicit JsonReader(StreamReader& reader);
  ~JsonReader();

  const SourcePointer& source() const { return source_; }
  const Value& root() const;

  // Null when the member is absent or null.
  const Value* find(const Value& object, std::string_view name) const;
  const Value& member(const Value& object, std::string_view name) const;
  // An array of objects, by index; an absent array is empty.
  std::size_t count(const Value& object, std::string_view name) const;
  const Value& element(const Value& object, std::string_view name, std::size_t index) const;
  const Value* child(const Value& object, std::string_view name) const;

  // The result is valid until the next call.
  std::string_view bytes(const Value& object, std::string_view name);
  std::string_view name(const Value& object, std::string_view name);
  Integer integer(const Value& object, std::string_view name) const;
  double floating(const Value& object, std::string_view name) const;
  bool flag(const Value& object, std::string_view name) const;
  std::uint32_t position(const Value& object, std::string_view name, std::uint32_t absent) const;
  Span span(const Value& object, std::string_view name, Span absent) const;

  [[noreturn]] void fail(const Value& object, std::string message) const;

private:
  struct Parsed;

  [[noreturn]] void fail_at(std::size_t begin, std::size_t end, std::string message) const;
  [[noreturn]] void fail_type(const Value& object, std::string_view name,
                              std::string_view type) const;

  SourcePointer dump_;
  std::unique_ptr<Parsed> parsed_;
  SourcePointer source_;
  std::string decoded_;
};

}  // namespace ember

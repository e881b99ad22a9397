// A chunk's text, and places in it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ember {

// Bytes [begin, end) of a source, and the line that Lua's messages give for them. The line is kept
// beside the offsets because a stream may leave the text out. Line 0 means "unknown".
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t line = 0;

  friend bool operator==(const Span&, const Span&) = default;
};

constexpr Span on_line(Span span, std::uint32_t line) { return {span.begin, span.end, line}; }

struct Source {
  // Lua's chunk name: "@path" for a file, "=label" for a literal label, else the chunk's text.
  std::string name;
  // Absent when stripped, left out of a hand-written stream, or evicted by the REPL.
  std::optional<std::string> text;
};

using SourcePointer = std::shared_ptr<const Source>;

// The chunk name as Lua's messages show it (`short_src`): at most 59 bytes.
std::string short_source_name(std::string_view chunk_name);

}  // namespace ember

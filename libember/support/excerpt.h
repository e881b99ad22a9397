// Turns byte offsets into what a person sees: lines, columns, and a quoted line with carets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

namespace ember {

// Both count from 1; the column counts characters. Zero means unknown.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

// Without the source text, only the span's own line is known.
Position start_position(const Location& location);
Position end_position(const Location& location);

struct Excerpt {
  std::string text;  // Safe to print: tabs expanded, control bytes escaped, long lines windowed.
  std::size_t caret_indent = 0;  // In terminal cells.
  std::size_t caret_count = 1;
};

// The line on which the span begins.
std::optional<Excerpt> excerpt(const Location& location);

// All that a report shows of a location. It does not need the source any more.
struct Place {
  std::string file{};
  Position start{};
  Position end{};
  std::optional<Excerpt> excerpt{};
};

// Unlike Lua's messages, this gives a file's whole path, so that an editor can open it.
std::string file_name_of(const Source& source);
// Nothing if the location has no source.
std::optional<Place> find_place(const Location& location);

// For many places in one large text. It reads the text once, where `find_place` starts anew each
// time.
class PlaceFinder {
public:
  struct Cursor {
    std::size_t offset = 0;
    Position position{1, 1};
  };

  // The source must have its text.
  explicit PlaceFinder(SourcePointer source) : source_(std::move(source)) {}

  Place find(std::uint32_t begin, std::uint32_t end);

private:
  Position position_at(std::size_t offset);

  SourcePointer source_;
  std::vector<Cursor> checkpoints_;  // Evenly spaced, as far as anything has been looked for.
};

// Whether a `[` after the text would begin a command to a CI runner, as in `##[error]` and
// `##vso[task.complete]`. Runners obey those anywhere in a line.
bool ends_with_command_prefix(std::string_view text);

// Escapes what could steer a terminal or a CI runner. Newlines and tabs stay.
std::string printable(std::string_view text);

}  // namespace ember

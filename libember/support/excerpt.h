// Turns byte offsets into what a person sees: lines, columns, and a quoted line with carets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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

// Whether a `[` after the text would begin a command to a CI runner, as in `##[error]` and
// `##vso[task.complete]`. Runners obey those anywhere in a line.
bool ends_with_command_prefix(std::string_view text);

// Escapes what could steer a terminal or a CI runner. Newlines and tabs stay.
std::string printable(std::string_view text);

}  // namespace ember

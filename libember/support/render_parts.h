// The parts of the renderer that serve other reports too. None lets the text that it is given forge
// a line of the report, or a command to a CI runner.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/excerpt.h"

namespace ember {

enum class Color : std::uint8_t { bold, red, yellow, blue, cyan };

// The text must be safe to print already.
std::string styled(std::string_view text, Color color, bool uses_color);

// "file:1:2: label: message", and then the excerpt with its carets.
struct Paragraph {
  std::string_view label;
  Color color;
  std::string_view message;
  std::optional<Place> place{};
};

// Whole lines, with the excerpts lined up.
std::string render_paragraphs(std::span<const Paragraph> paragraphs, bool uses_color);

// One line, which GitHub Actions shows at the place.
std::string render_annotation(bool is_warning, const std::optional<Place>& place,
                              std::string_view title, std::string_view message);

// With a comma in front.
void append_json_member(std::string& text, std::string_view name, std::string_view value);
// The same JSON, with an escape wherever a runner would see a command in a string.
std::string inert_json(std::string_view json);

}  // namespace ember

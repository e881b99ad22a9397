// Names that scripts choose, made fit for a line of a report.
#pragma once

#include "support/text.h"

namespace ember {

// Each unprintable character, and each of the format's own `separators`, becomes `?`.
inline std::string plain_label(std::string_view text, std::string_view separators = "") {
  std::string label;
  while (!text.empty()) {
    const Character character = first_character(text);
    const bool is_plain = is_printable(character) && text[0] != '\t' &&
                          separators.find(text[0]) == std::string_view::npos;
    label += is_plain ? text.substr(0, character.size) : "?";
    text.remove_prefix(character.size);
  }
  return label;
}

}  // namespace ember

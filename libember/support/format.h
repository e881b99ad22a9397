// Text formatting through fmt. Callers see only fmt's small core header; the engine behind it is
// compiled once, in format.cpp, which keeps builds quick and the stages free of shared libraries.
#pragma once

#include <fmt/core.h>

#include <string>

namespace ember {

void append_format_arguments(std::string& text, fmt::string_view pattern,
                             fmt::format_args arguments);

template <typename... Arguments>
void append_formatted(std::string& text, fmt::format_string<Arguments...> pattern,
                      Arguments&&... arguments) {
  append_format_arguments(text, pattern, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
  std::string text;
  append_format_arguments(text, pattern, fmt::make_format_args(arguments...));
  return text;
}

}  // namespace ember

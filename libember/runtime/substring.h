// Positions in a string, as the library reads them, and the strings that they cut out.
#pragma once

#include <algorithm>

#include "runtime/state.h"

namespace ember {

// From 1 up; it may be past the end.
inline std::size_t start_position(Integer position, std::size_t length) {
  if (position < 0) position += static_cast<Integer>(length) + 1;
  return static_cast<std::size_t>(std::max<Integer>(position, 1));
}

// From 0 to `length`.
inline std::size_t end_position(Integer position, std::size_t length) {
  if (position < 0) position += static_cast<Integer>(length) + 1;
  return static_cast<std::size_t>(std::clamp<Integer>(position, 0, static_cast<Integer>(length)));
}

// Copies bytes that something keeps alive into a new string, and charges for them.
inline String* new_substring(State& state, std::string_view text) {
  state.charge_bytes(text.size());
  return new_string(state, text);
}

inline String* substring(State& state, const String* text, Integer start, Integer end) {
  const std::size_t first = start_position(start, text->length);
  const std::size_t last = end_position(end, text->length);
  return first > last ? new_string(state, "")
                      : new_substring(state, {text->bytes + first - 1, last - first + 1});
}

}  // namespace ember

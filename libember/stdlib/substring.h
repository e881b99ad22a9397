// Positions in strings, and pieces of them, as the string and utf8 libraries count them: from 1, or
// from the end when negative.
#pragma once

#include <algorithm>

#include "runtime/native.h"
#include "stdlib/string_builder.h"

namespace ember {

// At least 1; it may lie past the end.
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

// Makes room for `count` results, each taken from a byte of a string, and charges for them.
inline void reserve_slice(const NativeCall& call, std::size_t count) {
  if (count > Thread::max_values) call.fail("stack overflow (string slice too long)");
  call.state().charge_values(count);
  call.thread().reserve(count);
}

}  // namespace ember

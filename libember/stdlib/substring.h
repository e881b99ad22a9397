// Positions in strings, and pieces of them, as the string and utf8 libraries count them: from 1, or
// from the end when negative.
#pragma once

#include <algorithm>

#include "runtime/native.h"
#include "runtime/substring.h"
#include "stdlib/string_builder.h"

namespace ember {

// Makes room for `count` results, each taken from a byte of a string, and charges for them.
inline void reserve_slice(const NativeCall& call, std::size_t count) {
  if (count > Thread::max_values) call.fail("stack overflow (string slice too long)");
  call.state().charge_values(count);
  call.thread().reserve(count);
}

}  // namespace ember

// Library functions that the VM and the JIT know by name, and may carry out themselves in the
// common cases. The library must charge nothing in those cases, or counts would differ.
#pragma once

#include <cstdint>

namespace ember {

enum class Intrinsic : std::uint8_t {
  none,
  math_random,  // Its value 0 is the RandomGenerator.
  pcall,
  raw_set,
  set_metatable,
  table_insert,
  table_remove,
  xpcall,
  // This and all below change nothing that a script can see, until nothing more can fail. So
  // compiled code can call them in place, and have the interpreter start again if that goes wrong.
  repeatable,
  assert_true,
  get_metatable,
  ipairs,       // Its value 0 is the iterator that it returns.
  ipairs_step,  // That iterator.
  next,
  pairs,  // Its value 0 is `next`.
  raw_equal,
  raw_get,
  raw_length,
  select,
  type,
  math_abs,
  math_ceil,
  math_cos,
  math_exp,
  math_floor,
  math_log,
  math_max,
  math_min,
  math_sin,
  math_sqrt,
  math_type,
  string_byte,
  string_char,
  string_length,
  string_sub,
};

}  // namespace ember

// How a function's closures take hold of its variables.
//
// A variable that nothing assigns to once it is captured need not be shared. Each closure gets a
// closed upvalue with a copy, so there is no open list to search and nothing to close.
#pragma once

#include "bytecode/flow.h"

namespace ember {

struct Captures {
  RegisterSet all;
  RegisterSet assigned;  // While a closure has it captured.
  RegisterSet shared;    // The rest are copied.
};

enum class Sharing : std::uint8_t {
  if_assigned,
  // For a main chunk. The JIT can take its outermost variables for constants if they are shared.
  if_outermost,
  always,
};

Captures analyse_captures(const Prototype& prototype, Sharing sharing);
// The upvalues that a function, or any function inside it, assigns to.
RegisterSet assigned_upvalues(const Prototype& prototype);

}  // namespace ember

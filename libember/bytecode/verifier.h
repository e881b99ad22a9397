// The verifier. The VM trusts whatever it accepts, and checks only the types of values as it runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bytecode/prototype.h"

namespace ember {

// How deep functions may nest, counting the main one. Code that walks prototypes recurses.
inline constexpr int max_function_depth = 250;

// Throws a DiagnosticError of kind `damaged_stream`.
void verify(const Program& program);

struct BytecodeFault {
  const Prototype* prototype = nullptr;
  std::optional<std::uint32_t> offset;  // Absent when no one instruction is to blame.
  std::string message;
};

// The same checks, for a reader that can point at the place in its own input.
std::optional<BytecodeFault> find_fault(const Program& program);

// How many registers a function needs for this instruction alone.
std::int64_t registers_needed(const Instruction& instruction);

}  // namespace ember

// A compiled function as plain data: what the compiler makes, the streams carry and the VM links.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "bytecode/opcode.h"
#include "support/arithmetic.h"
#include "support/origin.h"
#include "support/source.h"

namespace ember {

// An index into Program::strings.
enum class StringIndex : std::uint32_t {};

using Constant = std::variant<std::monostate, bool, Integer, double, StringIndex>;

// Where a closure finds one of its upvalues when it is made.
struct Capture {
  bool from_register = false;  // Otherwise from an upvalue of the enclosing function.
  std::uint8_t index = 0;
  std::string name;  // Empty when stripped.
};

// In order of declaration. The n-th variable that is active at an offset lives in register n.
struct LocalVariable {
  std::string name;
  std::uint32_t first_offset = 0;
  std::uint32_t end_offset = 0;
};

// The origin of one operand of an instruction that can fail. Operands are numbered as in the
// source: the table or callee is 0; left and right are 0 and 1; a concatenation counts from the
// left; a `for` has start, limit and step; a to-be-closed variable is 0.
struct OperandOrigin {
  std::uint32_t offset = 0;
  std::uint8_t operand = 0;
  OriginKind kind = OriginKind::none;
  StringIndex name{};  // Meaningless when the kind is `none`.
  Span span;
};

struct Prototype {
  std::string name;  // For listings: "main", "Stack:push".
  std::uint8_t parameter_count = 0;
  std::uint8_t register_count = 0;
  bool has_varargs = false;
  std::uint32_t first_line = 0;  // 0 for a main chunk.
  std::uint32_t last_line = 0;
  // The function's place among all those of its chunk, in source order; the main chunk is 0.
  std::uint32_t ordinal = 0;

  std::vector<Instruction> code;
  std::vector<Constant> constants;
  std::vector<Capture> captures;
  std::vector<Prototype> children;

  std::vector<Span> spans;  // One for each instruction, or none.
  std::vector<LocalVariable> locals;
  std::vector<OperandOrigin> origins;  // Sorted by offset.

  std::vector<char> packed;  // Empty, or in place of all the rest; see PrototypePacker.
};

struct Program {
  SourcePointer source;
  // Each distinct string stands once, so equal literals in a chunk become one object.
  std::vector<std::string> strings;
  Prototype main;
};

}  // namespace ember

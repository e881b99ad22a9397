// The portable instruction set, described once. Names, both stream formats, the verifier's operand
// checks and the reference table all derive from this table.
//
// In the summaries R[x] is a register, U[x] an upvalue, and V[x] a register or a constant. A count
// of `all` runs up to the last value that the instruction just before produced.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ember {

enum class OperandKind : std::uint8_t {
  unused,
  output,    // A register that is written.
  input,     // A register that is read.
  window,    // The first of a run of registers; the opcode says how many.
  value,     // A register or a constant.
  constant,  // Encoded like the constant form of `value`.
  upvalue,
  function,  // An index into the prototype's children.
  number,    // Zero or more.
  count,     // Zero or more, or `all_values`.
  forward,   // The offset of a later instruction.
  backward,  // The offset of this or an earlier instruction: a back edge, where fuel is checked.
};

// X(name, operand A, operand B, operand C, summary)
// clang-format off
#define EMBER_OPCODES(X) \
  X(move,           output,   value,    unused,   "R[A] = V[B]") \
  X(clear,          window,   number,   unused,   "set B registers from R[A] to nil") \
  X(get_upvalue,    output,   upvalue,  unused,   "R[A] = U[B]") \
  X(set_upvalue,    upvalue,  input,    unused,   "U[A] = R[B]") \
  X(get_global,     output,   upvalue,  constant, "R[A] = U[B][C]") \
  X(set_global,     upvalue,  constant, value,    "U[A][B] = V[C]") \
  X(get,            output,   input,    value,    "R[A] = R[B][V[C]]") \
  X(set,            input,    value,    value,    "R[A][V[B]] = V[C]") \
  X(method,         window,   input,    constant, "R[A+1] = R[B]; R[A] = R[B][C]") \
  X(new_table,      output,   number,   number,   "R[A] = a table with room for B items and C fields; discards the registers above") \
  X(init_field,     input,    constant, value,    "a constructor's `B = V[C]` in table R[A]; the field takes its place even if nil") \
  X(init_items,     window,   count,    number,   "R[A][C+i] = R[A+i] for i from 1 to B") \
  X(add,            output,   value,    value,    "R[A] = V[B] + V[C]") \
  X(subtract,       output,   value,    value,    "R[A] = V[B] - V[C]") \
  X(multiply,       output,   value,    value,    "R[A] = V[B] * V[C]") \
  X(modulo,         output,   value,    value,    "R[A] = V[B] % V[C]") \
  X(power,          output,   value,    value,    "R[A] = V[B] ^ V[C]") \
  X(divide,         output,   value,    value,    "R[A] = V[B] / V[C]") \
  X(floor_divide,   output,   value,    value,    "R[A] = V[B] // V[C]") \
  X(bit_and,        output,   value,    value,    "R[A] = V[B] & V[C]") \
  X(bit_or,         output,   value,    value,    "R[A] = V[B] | V[C]") \
  X(bit_xor,        output,   value,    value,    "R[A] = V[B] ~ V[C]") \
  X(shift_left,     output,   value,    value,    "R[A] = V[B] << V[C]") \
  X(shift_right,    output,   value,    value,    "R[A] = V[B] >> V[C]") \
  X(negate,         output,   input,    unused,   "R[A] = -R[B]") \
  X(bit_not,        output,   input,    unused,   "R[A] = ~R[B]") \
  X(logical_not,    output,   input,    unused,   "R[A] = not R[B]") \
  X(length,         output,   input,    unused,   "R[A] = #R[B]") \
  X(concatenate,    window,   number,   unused,   "R[A] = R[A] .. ... .. R[A+B-1]; discards the registers above R[A]") \
  X(jump,           unused,   unused,   forward,  "go to C") \
  X(loop,           unused,   unused,   backward, "go back to C") \
  X(if_true,        input,    unused,   forward,  "go to C if R[A] is neither nil nor false") \
  X(if_false,       input,    unused,   forward,  "go to C if R[A] is nil or false") \
  X(if_equal,       value,    value,    forward,  "go to C if V[A] == V[B]") \
  X(if_not_equal,   value,    value,    forward,  "go to C unless V[A] == V[B]") \
  X(if_less,        value,    value,    forward,  "go to C if V[A] < V[B]") \
  X(if_not_less,    value,    value,    forward,  "go to C unless V[A] < V[B]") \
  X(if_at_most,     value,    value,    forward,  "go to C if V[A] <= V[B]") \
  X(if_not_at_most, value,    value,    forward,  "go to C unless V[A] <= V[B]") \
  X(for_prepare,    window,   unused,   forward,  "check start R[A], limit R[A+1] and step R[A+2]; go to C if there is no pass, else R[A+3] = R[A]") \
  X(for_loop,       window,   unused,   backward, "if there is another pass: R[A] += R[A+2]; R[A+3] = R[A]; go back to C") \
  X(each_prepare,   window,   unused,   forward,  "mark R[A+3] to be closed; go to C, the loop's each_call") \
  X(each_call,      window,   number,   unused,   "B registers from R[A+4] = R[A](R[A+1], R[A+2]); discards the registers above") \
  X(each_loop,      window,   unused,   backward, "if R[A+4] is not nil: R[A+2] = R[A+4]; go back to C") \
  X(closure,        output,   function, unused,   "R[A] = a closure of function B; discards the registers above") \
  X(varargs,        window,   count,    unused,   "B registers from R[A] = ...") \
  X(call,           window,   count,    count,    "C registers from R[A] = R[A](B arguments from R[A+1]); discards the registers above") \
  X(tail_call,      window,   count,    unused,   "close the frame's upvalues; return R[A](B arguments from R[A+1])") \
  X(return_values,  window,   count,    unused,   "close the frame's upvalues and variables; return B values from R[A]") \
  X(mark_close,     input,    unused,   unused,   "mark R[A] as a to-be-closed variable") \
  X(close,          window,   unused,   unused,   "close the upvalues and to-be-closed variables from R[A] up") \
  X(init_data,      input,    constant, unused,   "add to table R[A] the constant items that string B encodes")
// clang-format on

enum class Opcode : std::uint8_t {
#define X(name, a, b, c, summary) name,
  EMBER_OPCODES(X)
#undef X
};

struct OpcodeDescription {
  std::string_view name;
  std::array<OperandKind, 3> operands;
  std::string_view summary;
};

inline constexpr std::array opcode_descriptions = {
#define X(name, a, b, c, summary) \
  OpcodeDescription{#name, {OperandKind::a, OperandKind::b, OperandKind::c}, summary},
    EMBER_OPCODES(X)
#undef X
};

constexpr const OpcodeDescription& describe(Opcode opcode) {
  return opcode_descriptions[static_cast<std::size_t>(opcode)];
}

inline constexpr int max_registers = 255;
inline constexpr int max_upvalues = 255;
inline constexpr std::int32_t all_values = -1;

// A `value` operand below zero names a constant.
constexpr bool is_constant(std::int32_t operand) { return operand < 0; }
constexpr std::int32_t constant_operand(std::size_t index) {
  return -1 - static_cast<std::int32_t>(index);
}
constexpr std::size_t constant_index(std::int32_t operand) {
  return static_cast<std::size_t>(-1 - operand);
}

struct Instruction {
  Opcode opcode = Opcode::move;
  std::int32_t a = 0;
  std::int32_t b = 0;
  std::int32_t c = 0;

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

}  // namespace ember

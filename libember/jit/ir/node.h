// The JIT's intermediate representation: static single assignment (SSA) over machine words and
// doubles. Start here to read the JIT; share/doc/jit-internals.md is the guided tour.
//
// A Lua value is two nodes, a tag and a payload, and knowing a value's type just means that its tag
// is a constant. What the code assumes is checked by guards, and a guard that fails leaves for the
// interpreter through an exit.
#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <string_view>

#include "jit/ir/budget.h"

namespace ember::jit {

using Ref = std::uint32_t;  // Names a node of a graph.
using BlockIndex = std::uint32_t;

// An input that a node does not have.
inline constexpr Ref no_input = 0;
// The root of the dominator tree, above every entry. Constants belong to it.
inline constexpr BlockIndex root_block = 0;

// Every graph has these constants, and in the same places.
inline constexpr int small_constant_count = 16;
constexpr Ref small_constant(int value) {
  assert(value >= 0 && value < small_constant_count);
  return static_cast<Ref>(value) + 1;
}
inline constexpr Ref zero = small_constant(0);
inline constexpr Ref frame_base = small_constant_count + 1;
inline constexpr Ref current_thread = frame_base + 1;

// A node, or the absence of knowledge. It is std::optional<Ref> in half the space, and cannot be
// used as a node by mistake.
class OptionalRef {
public:
  OptionalRef() = default;
  OptionalRef(Ref ref) : ref_(ref) { assert(ref != no_input); }
  friend bool operator==(OptionalRef, OptionalRef) = default;

  explicit operator bool() const { return ref_ != no_input; }
  Ref operator*() const {
    assert(ref_ != no_input);
    return ref_;
  }

private:
  Ref ref_ = no_input;
};

enum class Type : std::uint8_t { none, word, floating };

enum class Effect : std::uint8_t {
  pure,        // Equal nodes give equal values, and an unused one can go.
  removable,   // An unused one can go.
  observable,  // It stays, in its order.
  ends_block,
};

// X(name, effect, signature, meaning). The inputs are A to E, and N is the immediate.
//
// A signature has a letter for the result, a colon, and a letter for each input: `w` is a word, `f`
// a double, `t` either but the same throughout, `a` either, and `-` nothing. A capital letter may
// also be absent. The last four operations are replaced by plain ones before the backend runs.
// clang-format off
#define EMBER_IR_OPERATIONS(X) \
  X(removed,           removable,  "-:",      "nothing") \
  X(constant,          pure,       "t:",      "the bits N") \
  X(base,              pure,       "w:",      "the base of the root frame") \
  X(thread,            pure,       "w:",      "the running thread") \
  X(phi,               removable,  "t:",      "what the jump to this block passed") \
  X(add,               pure,       "t:tt",    "A + B") \
  X(subtract,          pure,       "t:tt",    "A - B") \
  X(multiply,          pure,       "t:tt",    "A * B") \
  X(divide,            pure,       "t:tt",    "A / B, unsigned for words") \
  X(multiply_high,     pure,       "w:ww",    "the upper half of the unsigned A * B") \
  X(bit_and,           pure,       "t:tt",    "A & B") \
  X(bit_or,            pure,       "w:ww",    "A | B") \
  X(bit_xor,           pure,       "t:tt",    "A ^ B") \
  X(shift_left,        pure,       "w:ww",    "A << B, for B below 64") \
  X(shift_right,       pure,       "w:ww",    "A >> B, unsigned") \
  X(shift_signed,      pure,       "w:ww",    "A >> B, signed") \
  X(minimum,           pure,       "f:ff",    "A if A < B, else B") \
  X(maximum,           pure,       "f:ff",    "A if A > B, else B") \
  X(multiply_subtract, pure,       "f:fff",   "C - A * B, rounded only once") \
  X(square_root,       pure,       "f:f",     "the square root of A") \
  X(floor,             pure,       "f:f",     "A rounded down") \
  X(ceiling,           pure,       "f:f",     "A rounded up") \
  X(to_float,          pure,       "f:w",     "the integer A as a double") \
  X(truncate,          pure,       "w:f",     "A as an integer; the smallest one if it does not fit") \
  X(convert_if,        pure,       "f:ww",    "B as a double: converted from an integer if A is N, else the same bits") \
  X(reinterpret,       pure,       "a:a",     "the bits of A, as the other type") \
  X(select,            pure,       "w:ttww",  "C if the condition holds of A and B, else D") \
  X(broadcast,         pure,       "t:t",     "a vector with A in every lane") \
  X(call_pure,         pure,       "f:fF",    "the C++ function N of A and B") \
  X(load,              removable,  "a:wW",    "memory at A + B * scale + N") \
  X(allocate,          removable,  "w:",      "a fresh cell of N bytes; exits if the heap should be collected") \
  X(sunk,              removable,  "w:",      "sunk object N, which only an exit makes") \
  X(store,             observable, "-:wWa",   "memory at A + B * scale + N = C") \
  X(call,              observable, "W:WWWWW", "the helper N of A to E") \
  X(guard,             observable, "-:tt",    "exit unless the condition holds of A and B") \
  X(reserved_guard,    removable,  "-:",      "may yet become a guard on the tag that was just loaded") \
  X(charge_fuel,       observable, "-:W",     "take N + A from the fuel; with an exit, refuel or leave if it ran out") \
  X(end_vectors,       observable, "-:",      "no vector is needed any more") \
  X(move_base,         observable, "-:w",     "move the base A by N bytes") \
  X(jump,              ends_block, "-:",      "go to the block, passing its phis their values") \
  X(branch,            ends_block, "-:tt",    "go to the first block if the condition holds, else the second") \
  X(exit,              ends_block, "-:",      "exit") \
  X(leave,             ends_block, "-:www",   "run instruction A with base B on thread C, through handler N or else its own") \
  X(find_entry,        removable,  "w:www",   "where dictionary A keeps the value for short string B with hash C, or a nil") \
  X(find_name,         removable,  "w:www",   "the same for table A") \
  X(find_key,          removable,  "w:www",   "the same for a field with tag B and payload C; N if it is an object") \
  X(barrier,           observable, "-:wwaWW", "the write barrier for storing tag B and payload C in A, as item D or at address E")
// clang-format on

enum class Operation : std::uint8_t {
#define X(name, effect, signature, meaning) name,
  EMBER_IR_OPERATIONS(X)
#undef X
};

struct OperationDescription {
  std::string_view name;
  Effect effect;
  std::string_view signature;
};

inline constexpr std::array operation_descriptions = {
#define X(name, effect, signature, meaning) OperationDescription{#name, Effect::effect, signature},
    EMBER_IR_OPERATIONS(X)
#undef X
};

constexpr const OperationDescription& describe(Operation operation) {
  return operation_descriptions[static_cast<std::size_t>(operation)];
}
constexpr Effect effect_of(Operation operation) { return describe(operation).effect; }
constexpr bool has_condition(Operation operation) {
  return operation == Operation::guard || operation == Operation::branch ||
         operation == Operation::select;
}

// Each is followed by its opposite. On doubles the opposites hold for NaN. `below` and `above` are
// unsigned; they and the tests of bits are only for words.
// clang-format off
#define EMBER_IR_CONDITIONS(X)  \
  X(equal) X(not_equal)         \
  X(less) X(not_less)           \
  X(at_most) X(not_at_most)     \
  X(below) X(not_below)         \
  X(above) X(not_above)         \
  X(shares_bits) X(shares_no_bits)
// clang-format on

enum class Condition : std::uint8_t {
#define X(name) name,
  EMBER_IR_CONDITIONS(X)
#undef X
};

constexpr bool is_negation(Condition condition) { return (static_cast<int>(condition) & 1) != 0; }
constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}
constexpr bool tests_bits(Condition condition) {
  return condition == Condition::shares_bits || condition == Condition::shares_no_bits;
}

struct Test {
  constexpr Test operator!() const { return {opposite(condition), left, right}; }

  Condition condition;
  Ref left;
  Ref right;
};

constexpr Test is_zero(Ref word) { return {Condition::equal, word, zero}; }

struct Node {
  static constexpr std::uint32_t no_exit = 0;
  static constexpr std::uint8_t no_alias_class = 255;
  static constexpr int lanes = 4;
  static constexpr std::uint8_t vector_width = 8 * lanes;

  // It does its operation on each lane. A vector is used only in the block that makes it.
  bool is_vector() const { return width == vector_width; }

  Operation operation = Operation::removed;
  Type type = Type::none;
  Condition condition = Condition::equal;
  // Bytes loaded or stored. A load of two bytes extends their sign, and the others fill with zeros.
  std::uint8_t width = 8;
  std::uint8_t scale = 1;
  bool fused = false;  // It is in no block's list: its users compute it, as part of themselves.
  // For a load: only a write to this class of memory changes what it gives. See LoopEntry.
  std::uint8_t alias_class = no_alias_class;
  // For a phi: it is a tag or a length, so a test of it may be what makes a later load safe.
  bool is_evidence = false;
  std::array<Ref, 5> inputs{};
  BlockIndex block = root_block;
  // In Graph::exits. A branch never takes its own, but offers it to what either way begins with.
  std::uint32_t exit = no_exit;
  std::uint32_t origin = 0;  // In Graph::origins.
  std::int64_t immediate = 0;
};

}  // namespace ember::jit

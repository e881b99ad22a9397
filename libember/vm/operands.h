// Reading the two numeric operands of an arithmetic instruction or a comparison.
#pragma once

#include "vm/dispatch.h"

namespace ember {

// Which of an instruction's two operands is a constant, held in `payload`.
enum class Form : std::uint8_t { registers, constant_right, constant_left };
// What a handler expects its operands to be. A constant is stored in the type that suits.
enum class Numbers : std::uint8_t { integers, floats, mixed };

// A register comes as a reference, so that its payload is loaded only once the type is known, and
// straight into the right kind of machine register. A constant has its tag in `field`.
template <bool IsConstant, Numbers Types>
[[gnu::always_inline]] inline decltype(auto) numeric_operand(const VmInstruction* pc, Value* base,
                                                             int field) {
  if constexpr (IsConstant) {
    constexpr Tag assumed = Types == Numbers::integers ? Tag::integer : Tag::floating;
    return Value(Types == Numbers::mixed ? static_cast<Tag>(field) : assumed, pc->payload);
  } else {
    return at(base, field);
  }
}

template <Numbers Types>
[[gnu::always_inline]] inline bool are_expected(const Value& left, const Value& right) {
  if (Types == Numbers::integers) return left.is_integer() && right.is_integer();
  if (Types == Numbers::floats) return left.is_float() && right.is_float();
  return left.is_number() && right.is_number();
}

}  // namespace ember

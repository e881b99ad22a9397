// Reading the two numeric operands of an arithmetic instruction or a comparison.
#pragma once

#include <optional>

#include "vm/specialize.h"

namespace ember {

// What a handler expects its operands to be. A constant is stored in the type that suits.
enum class Numbers : std::uint8_t { integers, floats, mixed };

template <Form Operands, Numbers Types>
struct NumericOperands {
  [[gnu::always_inline]] NumericOperands(const Linked* pc, Value* base, int left_offset,
                                         int right_offset) {
    constexpr Tag assumed = Types == Numbers::integers ? Tag::integer : Tag::floating;
    const auto constant = [&] {
      return Types == Numbers::mixed
                 ? Value(static_cast<Tag>(Operands == Form::constant_left ? left_offset
                                                                          : right_offset),
                         pc->payload)
                 : Value(assumed, pc->payload);
    };
    left = Operands == Form::constant_left ? constant() : at(base, left_offset);
    right = Operands == Form::constant_right ? constant() : at(base, right_offset);
  }

  bool are_integers() const {
    return Types != Numbers::floats && left.is_integer() && right.is_integer();
  }
  bool are_floats() const {
    return Types != Numbers::integers && left.is_float() && right.is_float();
  }
  bool are_numbers() const {
    return Types == Numbers::mixed && left.is_number() && right.is_number();
  }

  Value left;
  Value right;
};

struct NumericChoice {
  Form form;
  Numbers types;
};

// Notes the operands' kinds, and prepares the constant if there is one: its payload, and its tag in
// the place of the register. Nothing if no numeric handler fits.
std::optional<NumericChoice> choose_numeric(const Site& site, std::int32_t left, std::int32_t right,
                                            std::int16_t& left_field, std::int16_t& right_field);

// Turns a choice into template arguments: `Family::handler<Form, Numbers>`.
template <typename Family, Form Operands>
const Variants& numeric_variants(Numbers types) {
  if (types == Numbers::integers) return Family::template handler<Operands, Numbers::integers>;
  if (types == Numbers::floats) return Family::template handler<Operands, Numbers::floats>;
  return Family::template handler<Operands, Numbers::mixed>;
}
template <typename Family>
const Variants& numeric_variants(NumericChoice choice) {
  switch (choice.form) {
    case Form::constant_left: return numeric_variants<Family, Form::constant_left>(choice.types);
    case Form::constant_right: return numeric_variants<Family, Form::constant_right>(choice.types);
    default: return numeric_variants<Family, Form::registers>(choice.types);
  }
}

// Only the common cases are worth the code that fusing takes.
template <Handler Plain, bool Common>
constexpr Variants fusible_if() {
  if constexpr (Common)
    return fusible<Plain>;
  else
    return {Plain, {}};
}

}  // namespace ember

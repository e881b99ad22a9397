// Choosing among the numeric handlers of an arithmetic instruction or a comparison.
#pragma once

#include <optional>

#include "vm/specialize.h"

namespace ember {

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
    case Form::registers: break;
  }
  return numeric_variants<Family, Form::registers>(choice.types);
}

}  // namespace ember

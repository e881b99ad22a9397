// Fusion. Jumping to the next handler costs as much as the work of a simple instruction, so a
// common handler has variants that first run the instruction before it, if that is one of these
// prefixes. Every instruction still has a handler of its own, so a jump may land between the two.
#pragma once

#include <array>

#include "vm/prefixes.h"

namespace ember {

template <Handler Then>
inline constexpr std::array prefixes = std::to_array<Handler>({
    copy_register<Then>,
    copy_constant<Then>,
    copy_upvalue<Then>,
    get_own<Access::field, Then>,
    get_inherited<Access::method, Then>,
    get_from_dictionary<Access::global, Then>,
    set_own<Store::field, false, Then>,
    set_new<Store::constructor, false, Then>,
    get_item<false, Then>,
    get_item<true, Then>,
    set_item<false, false, Then>,
    table_length<Then>,
    binary<Arithmetic::add, Form::registers, Numbers::integers, Then>,
    binary<Arithmetic::add, Form::constant_right, Numbers::integers, Then>,
    binary<Arithmetic::subtract, Form::constant_right, Numbers::integers, Then>,
    binary<Arithmetic::add, Form::registers, Numbers::floats, Then>,
    binary<Arithmetic::subtract, Form::registers, Numbers::floats, Then>,
    binary<Arithmetic::multiply, Form::registers, Numbers::floats, Then>,
});

struct Variants {
  Handler plain;
  std::span<const Handler> prefixed;  // In the order of `prefixes`; there may be fewer.
};

template <Handler Plain>
inline constexpr Variants fusible = {Plain, prefixes<Plain>};

// A rarer handler is worth only the code that the three copies take.
template <Handler Then>
inline constexpr std::array<Handler, 3> copies = {copy_register<Then>, copy_constant<Then>,
                                                  copy_upvalue<Then>};
template <Handler Plain>
inline constexpr Variants fusible_with_copies = {Plain, copies<Plain>};

template <Handler Plain, bool Common>
constexpr Variants fusible_if() {
  if constexpr (Common) {
    return fusible<Plain>;
  } else {
    return {Plain, {}};
  }
}

}  // namespace ember

// The names that a metatable gives meaning to.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/arithmetic.h"

namespace ember {

// X(name, metamethod without its underscores, unused). Arithmetic comes first, in its own order.
#define EMBER_METAMETHODS(X) \
  EMBER_BINARY_ARITHMETIC(X) \
  EMBER_UNARY_ARITHMETIC(X)  \
  X(index, index, )          \
  X(new_index, newindex, )   \
  X(length, len, )           \
  X(equal, eq, )             \
  X(less, lt, )              \
  X(less_equal, le, )        \
  X(concatenate, concat, )   \
  X(call, call, )            \
  X(close, close, )          \
  X(gc, gc, )                \
  X(mode, mode, )            \
  X(name, name, )            \
  X(to_string, tostring, )   \
  X(pairs, pairs, )          \
  X(metatable, metatable, )

enum class Metamethod : std::uint8_t {
#define X(name, word, unused) name,
  EMBER_METAMETHODS(X)
#undef X
};

inline constexpr std::array metamethod_names = {
#define X(name, word, unused) std::string_view("__" #word),
    EMBER_METAMETHODS(X)
#undef X
};

constexpr Metamethod metamethod_for(Arithmetic operation) {
  return static_cast<Metamethod>(operation);
}
constexpr std::uint32_t metamethod_bit(Metamethod event) {
  return 1U << static_cast<unsigned>(event);
}
// "add", "index": the name that messages and `debug.getinfo` use.
constexpr std::string_view event_name(Metamethod event) {
  return metamethod_names[static_cast<std::size_t>(event)].substr(2);
}

}  // namespace ember

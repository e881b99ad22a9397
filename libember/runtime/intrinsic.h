// What a library function reads and writes, and the functions that the VM and the JIT know by name.
//
// An engine may carry out a named function itself, in the common cases. The library must charge
// nothing in those cases, or just what its row says, or instruction counts would differ.
#pragma once

#include <array>
#include <cstdint>

namespace ember {

// Sets of the things that a function may touch, besides its arguments and its results.
namespace touches {

using Set = std::uint8_t;
inline constexpr Set nothing = 0;
inline constexpr Set items = 1;       // The array part of a table.
inline constexpr Set fields = 2;      // The rest of a table, a metatable's too.
inline constexpr Set metatables = 4;  // Which metatable a value has.
inline constexpr Set generator = 8;   // The state of `math.random`.
inline constexpr Set tables = items | fields | metatables;
inline constexpr Set anything = 0xff;  // Which includes calling, yielding, input and output.

}  // namespace touches

// X(name, reads, writes)
//
// A function writes nothing if a script could not tell that it had been called, but for its results
// and its errors: making new objects is fine. It may reach for a callback or a metamethod, since
// that is stopped in time (see Retry). An iterator may advance itself once nothing more can fail.
// clang-format off
#define EMBER_INTRINSICS(X) \
  X(none,          anything,            anything)   /* Any function that is not declared. */ \
  X(read_only,     anything,            nothing)    /* Any other function that writes nothing. */ \
  X(assert_true,   nothing,             nothing)    \
  X(coroutine_resume, anything,         anything)   \
  X(coroutine_wrapper, anything,        anything)   /* Its value 0 is the coroutine. */ \
  X(coroutine_yield, anything,          anything)   \
  X(get_metatable, metatables | fields, nothing)    \
  X(ipairs,        nothing,             nothing)    /* Its value 0 is the iterator. */ \
  X(ipairs_step,   tables,              nothing)    /* That iterator. */ \
  X(next,          items | fields,      nothing)    \
  X(pairs,         metatables | fields, nothing)    /* Its value 0 is `next`. */ \
  X(pcall,         anything,            anything)   \
  X(raw_equal,     nothing,             nothing)    \
  X(raw_get,       items | fields,      nothing)    \
  X(raw_length,    items,               nothing)    \
  X(raw_set,       items | fields,      items | fields) \
  X(select,        nothing,             nothing)    \
  X(set_metatable, metatables | fields, metatables) \
  X(type,          nothing,             nothing)    \
  X(xpcall,        anything,            anything)   \
  X(math_abs,      nothing,             nothing)    \
  X(math_acos,     nothing,             nothing)    \
  X(math_asin,     nothing,             nothing)    \
  X(math_atan,     nothing,             nothing)    \
  X(math_ceil,     nothing,             nothing)    \
  X(math_cos,      nothing,             nothing)    \
  X(math_exp,      nothing,             nothing)    \
  X(math_floor,    nothing,             nothing)    \
  X(math_fmod,     nothing,             nothing)    \
  X(math_log,      nothing,             nothing)    \
  X(math_max,      nothing,             nothing)    \
  X(math_min,      nothing,             nothing)    \
  X(math_pow,      nothing,             nothing)    \
  X(math_random,   generator,           generator)  /* Its value 0 is the RandomGenerator. */ \
  X(math_sin,      nothing,             nothing)    \
  X(math_sqrt,     nothing,             nothing)    \
  X(math_tan,      nothing,             nothing)    \
  X(math_type,     nothing,             nothing)    /* Its values are the two names. */ \
  X(string_byte,   nothing,             nothing)    \
  X(string_char,   nothing,             nothing)    \
  X(string_length, nothing,             nothing)    \
  X(string_sub,    nothing,             nothing)    \
  X(string_unpack, nothing,             nothing)    /* It charges for each byte of the format. */ \
  X(table_insert,  tables,              items | fields) \
  X(table_remove,  tables,              items | fields) \
  X(table_unpack,  tables,              nothing)
// clang-format on

enum class Intrinsic : std::uint8_t {
#define X(name, reads, writes) name,
  EMBER_INTRINSICS(X)
#undef X
};

struct LibraryEffects {
  touches::Set reads;
  touches::Set writes;
};

inline constexpr std::array library_effects = [] {
  using namespace touches;
  return std::array{
#define X(name, reads, writes) LibraryEffects{reads, writes},
      EMBER_INTRINSICS(X)
#undef X
  };
}();

constexpr LibraryEffects effects_of(Intrinsic intrinsic) {
  return library_effects[static_cast<std::size_t>(intrinsic)];
}

// Compiled code calls such a function in place, and forgets nothing that it knows of memory. If the
// call cannot be finished there, the interpreter makes it again from the start.
constexpr bool is_read_only(Intrinsic intrinsic) {
  return effects_of(intrinsic).writes == touches::nothing;
}

}  // namespace ember

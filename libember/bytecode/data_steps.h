// The operand of `init_data`, which does the work of thousands of instructions in a tenth of their
// memory. It holds a count of strings, each string's length and bytes, and then steps for a stack
// that starts with the instruction's table on it. Numbers are varints, as in the binary form.
#pragma once

#include <cstdint>

namespace ember {

// Stored files hold these numbers. The comments give what follows each step.
enum class DataStep : std::uint8_t {
  push_nil,
  push_false,
  push_true,
  push_integer,  // It, signed.
  push_float,    // Its eight bytes.
  push_string,   // Its number, from 0.
  push_table,    // How many items and how many fields to make room for.
  // How many values lie between a table and the key and value on top, which it pops and stores.
  store_keyed,
  // How many values to pop and store in the table below them, and how many items come before them.
  store_items,
};

}  // namespace ember

// Integer keys, and the array part.
#pragma once

#include "jit/frontend/tables.h"

namespace ember::jit {

Test in_array(Walk& walk, Ref table, Ref index);
Address item_address(Walk& walk, Ref table, Ref index);
// The index must be in the array part.
Tagged read_item(Walk& walk, Ref table, Ref index);
void write_item(Walk& walk, Ref table, Ref index, Tagged value);
void set_length(Walk& walk, Ref table, Ref length);

// Both are raw. Appending nil does nothing, and a table to remove from must have an item.
void append_item(Walk& walk, Ref table, Tagged value, Speculation speculation);
void remove_last_item(Walk& walk, Ref table);

// The current instruction's `table[index]`.
void lower_get_item(Walk& walk, Ref table, Ref index);
void lower_set_item(Walk& walk, Ref table, Ref index, Tagged value);

}  // namespace ember::jit

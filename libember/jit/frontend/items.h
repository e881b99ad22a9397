// Indexing a table with an integer.
#pragma once

#include "jit/frontend/array_part.h"

namespace ember::jit {

// The current instruction's `table[index]`.
void lower_get_item(Walk& walk, Ref table, Ref index);
void lower_set_item(Walk& walk, Ref table, Ref index, Tagged value);
// The table's own value for any index, found without a branch or a guard.
Tagged raw_item(Walk& walk, Ref table, Ref index);

}  // namespace ember::jit

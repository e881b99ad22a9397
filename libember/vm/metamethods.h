// Handlers that others fall back on when an operand is not the plain thing they expected. Each
// calls a metamethod without leaving the handlers, or passes the instruction on again.
#pragma once

#include "vm/dispatch.h"

namespace ember {

// For `get` and `method`, on anything but a table that has the key.
EMBER_HANDLER(get_by_metamethod);
// For `set`.
EMBER_HANDLER(set_by_metamethod);
// For two operands, one of them a table.
EMBER_HANDLER(concatenate_by_metamethod);
// For the newest to-be-closed variable, once upvalues are closed.
EMBER_HANDLER(close_by_metamethod);
// These send operands of a new kind to the generic handler.
EMBER_HANDLER(binary_by_metamethod);
EMBER_HANDLER(unary_by_metamethod);
EMBER_HANDLER(compare_by_metamethod);

// For compiled code, which leaves userdata to `begin_operation`. If the running frame's instruction
// only has to call a metamethod of its first operand, a userdata, this pushes that call's frame and
// gives its base. Otherwise it gives null.
Value* push_userdata_operation(Thread& thread, const VmInstruction* after);

}  // namespace ember

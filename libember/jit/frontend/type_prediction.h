// Predicting a value's type from the instruction that will use it.
//
// The interpreter notes the types of operands, not of results. But a value whose type is checked as
// soon as it is loaded needs one register, no barrier, and no second check after paths have met.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

// The kinds that the first use of a register after the instruction at `offset` has met. All kinds
// if there is no such use nearby, or if a test may come first.
Kinds kinds_at_next_use(const Walk& walk, int offset, int register_index);

// At the start of an instruction: guards the type of what the one before it loaded.
void expect_predicted_type(Walk& walk);

}  // namespace ember::jit

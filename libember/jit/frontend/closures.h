// Upvalues: reading them and closing them.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

// Of the current function.
Tagged read_upvalue(Walk& walk, int index);
// False if a variable from this register up may have a `__close`, which the interpreter must call.
// It may add a guard.
bool expect_nothing_to_close(Walk& walk, int first_register);
void close_upvalues(Walk& walk, int first_register);
// Null unless the value is a closure that this code has just made.
Code* code_of_new_closure(Walk& walk, Tagged value);

}  // namespace ember::jit

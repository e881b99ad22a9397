// Metamethods. One is called as an ordinary function, and so may be inlined, where an instruction
// has met only one metatable. The rest is left to the runtime.
#pragma once

#include "jit/frontend/calls.h"

namespace ember::jit {

// Each of these does the whole of the current instruction.

// As the interpreter would, whatever the operands are.
void operate_generically(Walk& walk);
// False, having done nothing, if the metamethod is not known.
bool call_known_metamethod(Walk& walk, Metamethod event, std::initializer_list<Tagged> arguments);
// The same for `__call`.
bool call_table(Walk& walk, const Call& call);
// Indexing that is expected to need `__index` or `__newindex`, unless the table has the key.
void get_by_metamethod(Walk& walk, Tagged object, Tagged key);
void set_by_metamethod(Walk& walk, Tagged object, Tagged key, Tagged value);

}  // namespace ember::jit

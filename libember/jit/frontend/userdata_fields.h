// Fields with constant names of a userdata, such as an object of a host's class. Where an
// instruction has met one metatable, a method is a constant, and a property is a call of its
// accessor with no lookup.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

// Each does the whole of the current instruction, or gives false having done nothing.
bool get_userdata_field(Walk& walk, Tagged object, String* name);
bool set_userdata_field(Walk& walk, Tagged object, String* name, Tagged value);

}  // namespace ember::jit

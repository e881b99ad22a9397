// The userdata of the C API: a block of bytes that means nothing to Ember, and some user values.
#pragma once

#include "runtime/resource.h"

namespace ember {

class State;

// The block is uninitialised, and aligned for any type. The user values start out nil.
Userdata* new_raw_userdata(State& state, std::size_t size, int user_value_count);

}  // namespace ember

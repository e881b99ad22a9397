// The basic functions that other files need to name.
#pragma once

#include "runtime/native.h"

namespace ember {

Outcome get_metatable(NativeCall call);
Outcome collect_garbage(NativeCall call);

// Null for nil.
Table* check_metatable(const NativeCall& call, int number);

}  // namespace ember

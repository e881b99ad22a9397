// What nearly every file from the runtime upward includes, for meson to compile once for each
// large layer. No file includes this one, and each must compile without it.

#include <map>
#include <unordered_set>

#include "runtime/native.h"
#include "runtime/state.h"
#include "support/format.h"

// Joins paths that have come to the same point of the script.
#pragma once

#include "jit/frontend/state/control_flow.h"

namespace ember::jit {

// Ends each path with a jump to a new block, and gives what holds there whichever way control came.
// Slots that differ get phis. The paths are used up.
Path merge_paths(Builder& ir, Paths& paths);

}  // namespace ember::jit

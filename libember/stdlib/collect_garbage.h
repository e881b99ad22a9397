// What `collectgarbage` does, for the C API to share.
#pragma once

#include "runtime/state.h"

namespace ember {

// Both are charged by how much they may look through, and run finalizers.
void collect_everything(State& state);
// True if it finished a cycle.
bool step_collector(State& state, Integer kilobytes);

// Each gives the old setting.
Integer set_collector_pause(State& state, Integer percent);
Integer set_step_multiplier(State& state, Integer percent);

// Each gives whether the collector was generational. A zero leaves that setting as it is.
bool use_incremental_collector(State& state, Integer pause, Integer step_multiplier,
                               Integer step_size);
bool use_generational_collector(State& state);

}  // namespace ember

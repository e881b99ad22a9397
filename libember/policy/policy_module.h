// The module `ember.policy`, which reads nested paths that may be absent.
#pragma once

#include <string_view>

#include "runtime/state.h"

namespace ember::policy {

// Lets `require` find it. `file` becomes its field of that name, unless it is empty.
void preload_policy_module(Thread& thread, std::string_view file);

}  // namespace ember::policy

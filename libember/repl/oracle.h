// `.interp`: runs an entry on the VM and on the tree walker, and compares all that they did.
#pragma once

#include <string>

#include "repl/evaluator.h"

namespace ember {

// Each backend runs in a forked process, so both start from the same state and neither changes it.
// The result is whole lines.
std::string compare_backends(ReplEvaluator& evaluator, const CompiledEntry& compiled);

}  // namespace ember

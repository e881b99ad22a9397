// The frames of a failed run, as a diagnostic holds them.
#pragma once

#include <vector>

#include "runtime/thread.h"
#include "support/diagnostic.h"

namespace ember {

// The frames above `depth` in `outermost`, after those of the coroutines that it is waiting for.
// The middle of a very deep stack is left out.
std::vector<TracebackEntry> traceback_of(const Thread& outermost, std::size_t depth);

}  // namespace ember

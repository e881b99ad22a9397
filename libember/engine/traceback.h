// The frames of a failed run, as a diagnostic holds them.
#pragma once

#include <vector>

#include "runtime/native.h"
#include "support/diagnostic.h"

namespace ember {

// The frames above `depth` in `outermost`, after those of the coroutines that it is waiting for.
// The middle of a very deep stack is left out.
std::vector<TracebackEntry> traceback_of(const Thread& outermost, std::size_t depth);

// The function of the frame under a main chunk, which tracebacks leave out. It does nothing.
Outcome main_chunk_caller(NativeCall call);

// For a Halt of that kind.
std::string halt_message(DiagnosticKind kind);

}  // namespace ember

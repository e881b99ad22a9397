// A loop's header: where its variables are kept, and what it assumes that the body leaves alone.
#pragma once

#include "jit/frontend/state/walk.h"

namespace ember::jit {

// Goes on in a new header for the instructions from `header_offset` to `last`. It forgets the
// `changing` classes of memory, and carries facts only if a peeled pass has just left them.
LoopHeader open_loop(Walk& walk, int header_offset, int last, const LoopFindings& findings,
                     MemorySet changing, bool carries_facts);
// A back edge. If it does not match the header, the findings are corrected.
void close_loop(Walk& walk, const OpenLoop& loop);

}  // namespace ember::jit

// The instruction trace as JSON. Each line is one step: the instruction that is about to run, and
// how the stacks and the heap differ from the step before. Applying the changes in order rebuilds
// the state at any step. share/doc/explore.md describes the format.
//
// Comparing the whole heap at each step would be too slow. So the recorder notes which objects an
// instruction can change, and looks at just those afterwards.
#pragma once

#include <functional>
#include <string_view>

namespace ember {

class Session;

// Takes a step, without a newline. If it gives false, the run goes on unrecorded.
using StepSink = std::function<bool(std::string_view step)>;

// Call it before the session loads anything.
void start_recording(Session& session, StepSink sink);

}  // namespace ember

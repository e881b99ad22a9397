// Profiles and coverage of the standalone interpreter.
#pragma once

#include "lua/options.h"

namespace ember::standalone {

// Sets up the session's options, and has the results written when the process exits. False if it
// has reported an error.
bool start_measuring(const Options& options, const char* program, SessionOptions& session_options);

}  // namespace ember::standalone

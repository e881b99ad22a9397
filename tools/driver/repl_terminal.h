// `ember repl`: the library's REPL, joined to the user's terminal or pipe.
#pragma once

#include "common/command_line.h"

namespace ember::tools {

// Returns the exit status.
int run_repl(const CommandLine& line);

}  // namespace ember::tools

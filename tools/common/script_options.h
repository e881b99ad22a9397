// From the flags that concern a running script to the engine's options.
#pragma once

#include "common/command_line.h"
#include "engine/options.h"

namespace ember::tools {

// Changes only what the line mentions, so the caller chooses the defaults.
void read_script_flags(const CommandLine& line, SessionOptions& options);

std::optional<Integer> read_integer(const CommandLine& line, Flag flag);

}  // namespace ember::tools

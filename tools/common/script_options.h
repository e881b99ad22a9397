// From the flags that concern a running script to the engine's options.
#pragma once

#include "common/command_line.h"
#include "engine/options.h"
#include "support/source.h"

namespace ember::tools {

// Changes only what the line mentions, so the caller chooses the defaults.
void read_script_flags(const CommandLine& line, SessionOptions& options);

// Reads the file that --input names, which must have been given. More than `most_bytes` is the
// memory budget's error.
SourcePointer read_input_flag(const CommandLine& line, std::optional<std::uint64_t> most_bytes);

std::optional<Integer> read_integer(const CommandLine& line, Flag flag);

}  // namespace ember::tools

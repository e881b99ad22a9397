// What every executable does alike: --help and --version, reporting errors, and exit codes.
#pragma once

#include <functional>
#include <string_view>

#include "common/command_line.h"
#include "support/render.h"

namespace ember::tools {

// From --error-format, --no-color, NO_COLOR, and whether `descriptor` is a terminal.
RenderOptions render_options(const CommandLine& line, int descriptor);

// Prints the diagnostic on stderr, and returns the exit status that goes with it.
int report(const CommandLine& line, const Diagnostic& diagnostic);

// Answers --help or --version, if either was given. `usage` comes before the list of flags.
bool answer_help(const CommandLine& line, std::string_view usage, FlagGroups groups);

// The whole of a `main`. Whatever goes wrong in `work`, even a fault, becomes one report and an
// exit status.
int run_tool(const CommandLine& line, const std::function<int()>& work);

}  // namespace ember::tools

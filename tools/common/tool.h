// What every executable does alike: --help and --version, reporting errors, and exit codes.
#pragma once

#include <array>
#include <csignal>
#include <functional>
#include <string_view>

#include "common/command_line.h"
#include "support/render.h"

namespace ember::tools {

// The signals that mean that Ember itself is wrong.
inline constexpr std::array fault_signals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

// From --error-format, --no-color, NO_COLOR, and whether `descriptor` is a terminal.
RenderOptions render_options(const CommandLine& line, int descriptor);

// Prints the diagnostic on stderr, and returns the exit status that goes with it.
int report(const CommandLine& line, const Diagnostic& diagnostic);

// Call it before `report` if the last line written to `descriptor` may lack its newline. Programs
// find a diagnostic only at the start of a line.
void end_open_line(const CommandLine& line, int descriptor);

// As a shell's background job inherits SIGINT.
bool is_ignored(int signal_number);
// Ends as if the signal had no handler, so that the parent learns of it. Safe in a handler.
[[noreturn]] void end_by_signal(int signal_number);

// Answers --help or --version, if either was given. `usage` comes before the list of flags.
bool answer_help(const CommandLine& line, std::string_view usage, FlagGroups groups);

// The whole of a `main`. Whatever goes wrong in `work`, even a fault, becomes one report and an
// exit status.
int run_tool(const CommandLine& line, const std::function<int()>& work);

}  // namespace ember::tools

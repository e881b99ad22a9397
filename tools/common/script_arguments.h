// The rules for the words that follow a script: which are the script's, and which are mistakes.
#pragma once

#include "common/command_line.h"

namespace ember::tools {

// Takes the words that `take_flags` left. The line's operands become the script's path, unless -e
// gave the script, and then its arguments.
void take_script_arguments(CommandLine& line, Words words, FlagGroups groups);

}  // namespace ember::tools

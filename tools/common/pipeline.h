// Stages as processes joined by pipes.
#pragma once

#include <string>
#include <vector>

#include "common/command_line.h"

namespace ember::tools {

struct Command {
  Words words;  // The executable's path comes first.
  // Where its input arrives. Any other descriptor leaves it the user's stdin.
  int input_descriptor = 0;
  bool runs_script = false;  // Then it decides what Ctrl-C does.
};

using Pipeline = std::vector<Command>;

std::string own_executable();
// The path of one of Ember's executables: they all stand in one folder.
std::string sibling_executable(std::string_view name);

// A descriptor other than `taken` that this process did not inherit, and so is not the user's. It
// has one digit if it can, since a POSIX shell knows no others.
int spare_descriptor(int taken = -1);

// Runs the stages and returns the exit status of the whole. The first reads `input`, if that is
// not -1.
int run_pipeline(const CommandLine& line, const Pipeline& pipeline, int input);

// Runs a command such as $EDITOR, which is shell text, with more arguments. Returns its status.
int run_users_program(const std::string& command, const Words& arguments, int input);

// Becomes that program.
[[noreturn]] void replace_process(const Words& words);

// What a POSIX shell would need to do the same.
std::string shell_text(const Pipeline& pipeline);

}  // namespace ember::tools

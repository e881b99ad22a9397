// Stages as processes joined by pipes.
#pragma once

#include <string>
#include <vector>

#include "common/command_line.h"

namespace ember::tools {

struct Command {
  Words words;  // The executable's path comes first.
  // Its input arrives on `program_descriptor`, which leaves it the user's stdin.
  bool keeps_stdin = false;
};

using Pipeline = std::vector<Command>;

std::string own_executable();
// The path of one of Ember's executables: they all stand in one folder.
std::string sibling_executable(std::string_view name);

// Runs the stages and returns the exit status of the whole. The first reads `input`, if that is
// not -1.
int run_pipeline(const Pipeline& pipeline, int input);

// Runs a command such as $EDITOR, which is shell text, with more arguments. Returns its status.
int run_users_program(const std::string& command, const Words& arguments, int input);

// Becomes that program.
[[noreturn]] void replace_process(const Words& words);

// What a POSIX shell would need to do the same.
std::string shell_text(const Pipeline& pipeline);

}  // namespace ember::tools

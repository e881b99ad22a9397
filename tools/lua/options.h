// The command line of the standalone interpreter, as section 7 of the Lua manual gives it. Its
// options act in order and its errors are Lua's, so it shares nothing with common/flags.h.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/measurements.h"

namespace ember::standalone {

// An option that acts where it stands.
struct Action {
  enum Kind : char { execute = 'e', require = 'l', warnings = 'W' } kind;
  const char* text = nullptr;  // Null for `warnings`.
};

struct Options {
  std::span<char*> words;  // The whole command, from the interpreter's name on.
  std::string error;       // If it is not empty, the rest means nothing.
  std::vector<Action> actions;
  int script = 0;  // An index into `words`, or 0 for no script.
  bool script_is_stdin = false;
  bool is_interactive = false;
  bool shows_version = false;
  bool shows_help = false;
  bool ignores_environment = false;
  tools::Measurements::Request measurements;
};

Options read_options(std::span<char*> words);

// What follows an error in the options.
std::string usage(const char* program);
// For --help, in the form from which man pages and completions are made.
std::string help();

}  // namespace ember::standalone

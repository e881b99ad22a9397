// Reads the options, and describes them.
#include "lua/options.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "support/format.h"

namespace ember::standalone {
namespace {

struct Description {
  std::string_view option;
  std::string_view meaning;
};

constexpr auto descriptions = std::to_array<Description>({
    {"-e stat", "execute string 'stat'"},
    {"-i", "enter interactive mode after executing 'script'"},
    {"-l mod", "require library 'mod' into global 'mod'"},
    {"-l g=mod", "require library 'mod' into global 'g'"},
    {"-v", "show version information"},
    {"-E", "ignore environment variables"},
    {"-W", "turn warnings on"},
    {"--", "stop handling options"},
    {"-", "stop handling options and execute stdin"},
});

std::string list_of_options() {
  std::string text;
  for (const auto& [option, meaning] : descriptions) {
    append_formatted(text, "  {:<10}{}\n", option, meaning);
  }
  return text;
}

// False if the word asks for none.
bool take_measurement(tools::Measurements::Request& request, std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  const std::string_view path = word.substr(std::min(word.size(), name.size() + 1));
  if (name == "--profile") {
    request.profile = path;
  } else if (name == "--profile-heap") {
    request.allocations = path;
  } else if (name == "--coverage") {
    request.coverage = path;
  } else if (word == "--perf-map") {
    request.perf_map = true;
  } else {
    return false;
  }
  return true;
}

// For an interpreter that a test runner or a `#!` line starts. Options come before these.
void take_measurement_variables(tools::Measurements::Request& request) {
  for (const auto& [name, path] : {std::pair("EMBER_PROFILE", &request.profile),
                                   std::pair("EMBER_COVERAGE", &request.coverage)}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0' && !*path) *path = value;
  }
}

// False if there is no such option.
bool take_switch(Options& options, std::string_view word) {
  if (word == "-i") {
    options.is_interactive = options.shows_version = true;
  } else if (word == "-v" || word == "--version") {
    options.shows_version = true;
  } else if (word == "-E") {
    options.ignores_environment = true;
  } else if (word == "-W") {
    options.actions.push_back({Action::warnings});
  } else if (word == "--help" || word == "--help-all") {
    options.shows_help = true;
  } else {
    return take_measurement(options.measurements, word);
  }
  return true;
}

}  // namespace

Options read_options(std::span<char*> words) {
  Options options;
  options.words = words;
  const auto count = static_cast<int>(words.size());
  for (int index = 1; index < count && options.script == 0 && options.error.empty(); ++index) {
    const std::string_view word = words[index];
    const char* next = index + 1 < count ? words[index + 1] : nullptr;
    if (word == "-" || !word.starts_with('-')) {
      options.script = index;
      options.script_is_stdin = word == "-";
    } else if (word == "--") {
      if (next != nullptr) options.script = index + 1;
    } else if (word[1] == Action::execute || word[1] == Action::require) {
      const auto kind = static_cast<Action::Kind>(word[1]);
      if (word.size() > 2) {
        options.actions.push_back({kind, words[index] + 2});
      } else if (next != nullptr && *next != '-') {
        options.actions.push_back({kind, words[++index]});
      } else {
        options.error = formatted("'{}' needs argument", word);
      }
    } else if (!take_switch(options, word)) {
      options.error = formatted("unrecognized option '{}'", word);
    }
  }
  if (options.measurements.coverage == "") options.error = "'--coverage' needs '=FILE'";
  if (!options.ignores_environment) take_measurement_variables(options.measurements);
  return options;
}

std::string usage(const char* program) {
  return formatted("usage: {} [options] [script [args]]\nAvailable options are:\n{}", program,
                   list_of_options());
}

std::string help() {
  return formatted(R"(usage: ember-lua [options] [script [args]]
Stands in for `lua`: it runs trusted code, with every permission and no budget.
With no script, it is interactive on a terminal, and otherwise runs stdin.

  ember-lua -l lfs -e 'print(lfs.currentdir())'
  make LUA=ember-lua

{}  --profile[=FILE]         report where time went; FILE gets folded stacks
  --profile-heap[=FILE]    the same for the bytes that were allocated
  --perf-map               name compiled code for `perf`
  --coverage=FILE          add counts of what ran to FILE, in lcov's format
  --help    show this help
)",
                   list_of_options());
}

}  // namespace ember::standalone

// Runs one script from start to finish: all that ember-vm and ember-interp do once they have read
// their input.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "document/tree.h"
#include "engine/options.h"
#include "engine/statistics.h"
#include "support/diagnostic.h"

namespace ember {

struct Program;
class Session;
namespace ast {
struct Chunk;
}

struct RunOptions : SessionOptions {
  std::string script_name;  // `arg[0]`. If it is empty, the script's path or its chunk's name.
  std::vector<std::string> arguments;
  std::vector<std::string> leading_words;  // For the negative indices of `arg`; the last is at -1.
  SuppliedModules modules;                 // What `require` finds without a search.
  // If set, gives the global `input`. It must refuse more bytes than there is room for.
  std::function<document::Input(std::uint64_t room)> read_input;
  bool output_json = false;  // Print the returned value as JSON.
  // Given the session before anything is loaded.
  std::function<void(Session&)> on_created = [](Session&) {};
  // Called once the deadline has been set, before the input is read.
  std::function<void()> on_budgets_started = [] {};
  // Given the session when the script starts, and again if it ends without an error, before the
  // finalizers run. Given null before the session is destroyed.
  std::function<void(Session*)> on_interruptible = [](Session*) {};
};

struct RunResult {
  int status = 0;  // What the process should exit with.
  std::optional<Diagnostic> diagnostic;
  RunStatistics statistics;
  // Whether the last line on stdout, and that on stderr, may lack its newline.
  bool output_line_is_open = false;
  bool error_line_is_open = false;
};

// What a run gives when its time is up, less the place.
Diagnostic timeout_error();

// Both print the values that the chunk returns, run the finalizers, and flush and check stdout.
// The program must have been verified, and the tree resolved.
RunResult run(Program program, const RunOptions& options);
RunResult run(ast::Chunk chunk, const RunOptions& options);

}  // namespace ember

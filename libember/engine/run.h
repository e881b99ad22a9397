// Runs one script from start to finish: all that ember-vm and ember-interp do once they have read
// their input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/options.h"
#include "engine/statistics.h"
#include "support/diagnostic.h"

namespace ember {

struct Program;
namespace ast {
struct Chunk;
}

struct RunOptions : SessionOptions {
  std::string script_name;  // `arg[0]`. If it is empty, the script's path or its chunk's name.
  std::vector<std::string> arguments;
  SuppliedModules modules;   // What `require` finds without a search.
  SourcePointer input;       // JSON for the global `input`, or null.
  bool output_json = false;  // Print the returned value as JSON.
};

struct RunResult {
  int status = 0;  // What the process should exit with.
  std::optional<Diagnostic> diagnostic;
  RunStatistics statistics;
};

// Both print the values that the chunk returns, run the finalizers, and flush and check stdout.
// The program must have been verified, and the tree resolved.
RunResult run(Program program, const RunOptions& options);
RunResult run(ast::Chunk chunk, const RunOptions& options);

}  // namespace ember

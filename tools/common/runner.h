// What the executables that run a script share: their options, and the report at the end of a run.
#pragma once

#include "common/memory_budget.h"
#include "common/stage.h"
#include "engine/run.h"

namespace ember::tools {

// Opens no file. The options refer to the line.
RunOptions read_run_flags(const CommandLine& line);

// The script's file, beside which `require` looks. Empty if there is none.
std::string script_path(const Stage& stage, const Source& source);

// Reads the stage's input with `read_bytecode` or `read_ast`, within --max-memory.
auto read_program(Stage& stage, auto read) {
  return within_memory_budget(stage.line(), [&] { return read(stage.reader()); });
}

// Call it once the whole program has been read from the stage's input, which it closes.
RunOptions prepare_run(Stage& stage, const Source& source);

// Where --trace goes, or -1 if it was not given.
int trace_descriptor(const CommandLine& line);

// Prints the diagnostic and statistics, and returns the exit status. After Ctrl-C it does not
// return.
int conclude_run(const CommandLine& line, const RunResult& result);

}  // namespace ember::tools

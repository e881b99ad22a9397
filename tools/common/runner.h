// What the executables that run a script share: their options, and the report at the end of a run.
#pragma once

#include "common/stage.h"
#include "engine/run.h"

namespace ember::tools {

// Opens no file, so it leaves `input` out.
RunOptions read_run_flags(const CommandLine& line);
// Tunes malloc for running scripts.
void keep_freed_pages();

// The script's file, beside which `require` looks. Empty if there is none.
std::string script_path(const Stage& stage, const Source& source);

// Call it once the whole program has been read from the stage's input, which it closes.
RunOptions prepare_run(Stage& stage, const Source& source);

// Prints the diagnostic and statistics, and returns the exit status.
int conclude_run(const CommandLine& line, const RunResult& result);

}  // namespace ember::tools

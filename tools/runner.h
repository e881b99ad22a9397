// What ember-vm and ember-interp share: their options, and the report at the end of a run.
#pragma once

#include "engine/run.h"
#include "stage.h"

namespace ember::tools {

// Call it once the whole program has been read from the stage's input, which it closes.
RunOptions prepare_run(Stage& stage, const Source& source);

// Prints the diagnostic and statistics, and returns the exit status.
int conclude_run(const Stage& stage, const RunResult& result);

}  // namespace ember::tools

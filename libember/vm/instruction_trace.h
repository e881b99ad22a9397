// The text of the instruction trace: a line for each instruction, with what it did.
#pragma once

#include "vm/function.h"

namespace ember {

// Runs the instruction as `run_generically` does, and then writes its line, even if it fails.
VmInstruction* run_traced(Thread& thread, const Function& function, VmInstruction* pc);

}  // namespace ember

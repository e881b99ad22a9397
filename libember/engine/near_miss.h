// "did you mean `config`?" for an operand that turned out to be nil.
#pragma once

#include "runtime/thread.h"
#include "support/diagnostic.h"

namespace ember {

// The thread's top frame is the one that failed, and the diagnostic points at the operand. This
// runs no script code.
void suggest_near_miss(Thread& thread, OriginKind origin, Diagnostic& diagnostic);

}  // namespace ember

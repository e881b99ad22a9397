// The bookkeeping of coroutines, shared by both backends: statuses, and the values that cross.
#pragma once

#include "runtime/native.h"

namespace ember {

Thread* new_coroutine(Thread& creator, Value body);

// A native function returns these two. Both hand over the top `count` values, and make every check.
// `resume_coroutine` comes to give what `coroutine.resume` does, or with `wrapped` what the
// function from `coroutine.wrap` does.
Outcome resume_coroutine(Thread& resumer, Thread& coroutine, int count, bool wrapped);
Outcome yield_coroutine(Thread& thread, int count);

// For backends: makes the resumer current again, and gives the outcome of its native function.
Outcome finish_resume(Thread& coroutine, Transfer transfer);

// Closes a suspended or dead coroutine. False, with State::error set, if it had failed or fails
// now.
bool close_coroutine(Thread& closer, Thread& coroutine);

}  // namespace ember

// `math.random` and `math.randomseed`.
#pragma once

#include "runtime/native.h"
#include "stdlib/options.h"

namespace ember {

// The two share a new generator. It starts from `options.seed`, or else unpredictably.
void add_random_functions(Thread& thread, Table* library, const LibraryOptions& options);

}  // namespace ember

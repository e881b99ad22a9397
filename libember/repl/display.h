// How the REPL shows values.
#pragma once

#include <cstddef>
#include <string>

#include "runtime/thread.h"

namespace ember {

// The values from `first_slot` to the top, as one line or several, without the last newline. Tables
// show their contents, up to a limit. It calls `__tostring`, and no other script code.
std::string display_values(Thread& thread, std::size_t first_slot);

}  // namespace ember

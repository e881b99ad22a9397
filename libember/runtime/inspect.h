// Names and places of running functions, for messages, tracebacks and the debug library.
#pragma once

#include <string>

#include "runtime/thread.h"
#include "support/diagnostic.h"

namespace ember {

// No source for a native function.
Location frame_location(const Frame& frame);
// "chunk:line: ", "?:-1: " for stripped code, or nothing for a native function.
std::string position_prefix(const Location& location);

// How the frame's caller named its function: `name` and `namewhat` of `debug.getinfo`.
Origin function_origin(const Thread& thread, const Frame& frame);
// "string.rep" or "print", if a loaded module holds the function; otherwise empty. It is charged.
std::string library_function_name(State& state, const Value& function);

}  // namespace ember

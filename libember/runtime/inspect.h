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

// What the debug library and the C API's debug interface share. A null code is a native function's.
std::string_view source_name(const Code* code);
// -1 for no frame, a native function or stripped code.
Integer current_line(const Frame* frame);
// Whether a running hook was called for this frame, so that Hook's transferred values are its own.
bool is_transferring(const Thread& thread, const Frame* frame);

struct Variable {
  std::string_view name;
  Value* place = nullptr;  // Null if there is no such variable.
};
// Locals and temporaries count from 1, and varargs from -1. It is charged.
Variable find_variable(const Thread& thread, const Frame& frame, Integer number);
void set_variable(Thread& thread, const Variable& variable, const Value& value);

// A library function shows the values that it keeps only up to the first that a script could
// change.
int visible_upvalue_count(const Value& function);
std::string_view upvalue_name(const Closure& closure, int index);

}  // namespace ember

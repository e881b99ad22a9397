// Calling a user's code, and reporting what goes wrong in it.
//
// An error leaves a C function by longjmp. So no function in this folder owns anything with a
// destructor while it calls a part of the API that can raise one.
#pragma once

#include "capi/lua_headers.h"

namespace ember::standalone {

// As `lua_pcall`, but an error gains a traceback, and Ctrl-C raises one. Returns whether the call
// succeeded.
bool call_with_traceback(lua_State* lua, int argument_count, int result_count);

// Pops the message and writes it on stderr, after the program's name unless that is null.
void report_error(lua_State* lua, const char* program);

}  // namespace ember::standalone

// Making a lua_State with options that the C API has no way to give.
#pragma once

#include "capi/lua_headers.h"
#include "engine/session.h"

namespace ember {

// Whether an error leaves a C function as a C++ exception, as it does in liblua5.4-c++, and not by
// a jump. Each library links one of the two definitions.
extern const bool errors_are_exceptions;

// Every permission, no budget, and no library open.
SessionOptions trusted_options();
// As `luaL_newstate`. Null if there is no memory for it.
lua_State* new_lua_state(const SessionOptions& options, BackendKind backend);
// The same, with the changes that EMBER_LUA_MODE asks for.
lua_State* new_state_in_chosen_mode(SessionOptions options = trusted_options());

}  // namespace ember

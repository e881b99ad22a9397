// The interactive mode of the standalone interpreter. It is Lua's plain one; see repl/ for Ember's.
#pragma once

#include "capi/lua_headers.h"
#include "lua/line_reader.h"

namespace ember::standalone {

// Returns at the end of the input.
void converse(lua_State* lua, LineReader& reader);

}  // namespace ember::standalone

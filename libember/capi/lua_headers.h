// The distribution's headers for Lua 5.4. What they declare is all that this folder exports.
#pragma once

#pragma GCC visibility push(default)
#include <lua.hpp>

// Lua 5.4.6 added this name. A module that was built against its headers may ask for it.
// NOLINTNEXTLINE(readability-identifier-naming, readability-redundant-declaration)
extern "C" int lua_closethread(lua_State* handle, lua_State* from);
#pragma GCC visibility pop

static_assert(LUA_VERSION_NUM == 504);

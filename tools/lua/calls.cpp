// Protected calls, and their message handler.
#include "lua/calls.h"

#include <csignal>
#include <cstdio>

#include "capi/stack.h"
#include "common/interrupt_route.h"
#include "support/descriptor.h"

namespace ember::standalone {
namespace {

// An object that can describe itself gets no traceback.
int describe_error(lua_State* lua) {
  if (lua_isstring(lua, 1) == 0) {
    if (luaL_callmeta(lua, 1, "__tostring") != 0 && lua_type(lua, -1) == LUA_TSTRING) return 1;
    lua_pushfstring(lua, "(error object is a %s value)", luaL_typename(lua, 1));
  }
  luaL_traceback(lua, lua, lua_tostring(lua, -1), 1);
  return 1;
}

}  // namespace

bool call_with_traceback(lua_State* lua, int argument_count, int result_count) {
  lua_pushcfunction(lua, describe_error);
  const int handler = lua_absindex(lua, -argument_count - 2);
  lua_insert(lua, handler);
  // The second Ctrl-C ends the process. A hook, which is all that the public API offers, would not
  // reach a running coroutine.
  const tools::InterruptRoute<Meter, &Meter::request_interrupt_error> route(
      thread_of(lua).state.meter, SA_RESETHAND);
  const int status = lua_pcall(lua, argument_count, result_count, handler);
  lua_remove(lua, handler);
  return status == LUA_OK;
}

void report_error(lua_State* lua, const char* program) {
  const char* message = lua_tostring(lua, -1);
  flush_stream(stdout);
  if (program != nullptr) std::fprintf(stderr, "%s: ", program);
  std::fprintf(stderr, "%s\n", message != nullptr ? message : "(error message not a string)");
  std::fflush(stderr);
  lua_pop(lua, 1);
}

}  // namespace ember::standalone

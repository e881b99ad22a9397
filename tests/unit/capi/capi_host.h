// A lua_State for one test of the C API, which is all that those tests use.
#pragma once

#include <boost/test/unit_test.hpp>
#include <lua.hpp>
#include <string>

struct CApiHost {
  CApiHost() { luaL_openlibs(lua); }
  CApiHost(const CApiHost&) = delete;
  CApiHost& operator=(const CApiHost&) = delete;
  ~CApiHost() { lua_close(lua); }

  // The values on a stack, as `print` would show them but with spaces between. They are popped.
  static std::string take_values(lua_State* thread) {
    std::string text;
    for (int index = 1; index <= lua_gettop(thread); ++index) {
      text.append(index > 1 ? " " : "").append(luaL_tolstring(thread, index, nullptr));
      lua_pop(thread, 1);
    }
    lua_settop(thread, 0);
    return text;
  }
  static void load(lua_State* thread, const std::string& source) {
    BOOST_REQUIRE(luaL_loadbuffer(thread, source.data(), source.size(), "=test") == LUA_OK);
  }
  // Gives the results, or "error: " and the message.
  std::string run(const std::string& source) const {
    load(lua, source);
    const int status = lua_pcall(lua, 0, LUA_MULTRET, 0);
    return (status == LUA_OK ? "" : "error: ") + take_values(lua);
  }
  void define(const char* name, lua_CFunction function) const { lua_register(lua, name, function); }

  lua_State* lua = luaL_newstate();
};

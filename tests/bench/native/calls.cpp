// A C module that does next to nothing, for timing calls in each direction.
#include <lua.hpp>

namespace {

constexpr const char* counter_type = "calls.counter";

int add(lua_State* lua) {
  lua_pushinteger(lua, luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
  return 1;
}

int length(lua_State* lua) {
  size_t bytes = 0;
  luaL_checklstring(lua, 1, &bytes);
  lua_pushinteger(lua, static_cast<lua_Integer>(bytes));
  return 1;
}

int increase(lua_State* lua) {
  auto* count = static_cast<lua_Integer*>(luaL_checkudata(lua, 1, counter_type));
  lua_pushinteger(lua, *count += luaL_checkinteger(lua, 2));
  return 1;
}

int new_counter(lua_State* lua) {
  *static_cast<lua_Integer*>(lua_newuserdatauv(lua, sizeof(lua_Integer), 0)) = 0;
  luaL_setmetatable(lua, counter_type);
  return 1;
}

template <bool Protected>
int fold(lua_State* lua) {
  const lua_Integer count = luaL_checkinteger(lua, 2);
  lua_Integer sum = 0;
  for (lua_Integer index = 1; index <= count; ++index) {
    lua_pushvalue(lua, 1);
    lua_pushinteger(lua, sum);
    lua_pushinteger(lua, index);
    if (!Protected) {
      lua_call(lua, 2, 1);
    } else if (lua_pcall(lua, 2, 1, 0) != LUA_OK) {
      return lua_error(lua);
    }
    sum = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
  }
  lua_pushinteger(lua, sum);
  return 1;
}

constexpr luaL_Reg functions[] = {{"add", add},
                                  {"length", length},
                                  {"fold", fold<false>},
                                  {"fold_protected", fold<true>},
                                  {"new_counter", new_counter},
                                  {nullptr, nullptr}};

}  // namespace

extern "C" int luaopen_calls(lua_State* lua) {
  luaL_newmetatable(lua, counter_type);
  lua_pushcfunction(lua, increase);
  lua_setfield(lua, -2, "increase");
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -2, "__index");
  luaL_newlib(lua, functions);
  return 1;
}

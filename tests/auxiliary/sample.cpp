// A C module that hands each function of the auxiliary library to a script. It is loaded by lua5.4
// and by Ember alike. Errors leave by longjmp, so nothing here has a destructor.
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <lua.hpp>

namespace {

int small_integer(lua_State* state, int index) {
  return static_cast<int>(lua_tointeger(state, index));
}

// Pops the argument that says which other argument to look at.
int take_index(lua_State* state) {
  const int index = small_integer(state, -1);
  lua_pop(state, 1);
  return index;
}

int check(lua_State* state) {
  static constexpr std::array<const char*, 14> kinds = {
      "integer", "number", "string", "optinteger", "optnumber", "optstring", "any",
      "table",   "option", "udata",  "testudata",  "len",       "tostring",  nullptr};
  static constexpr std::array<const char*, 3> options = {"first", "second", nullptr};
  const int kind = luaL_checkoption(state, -1, nullptr, kinds.data());
  lua_pop(state, 1);
  const int index = take_index(state);
  std::size_t length = 0;
  const char* text = nullptr;
  switch (kind) {
    case 0: lua_pushinteger(state, luaL_checkinteger(state, index)); return 1;
    case 1: lua_pushnumber(state, luaL_checknumber(state, index)); return 1;
    case 2: text = luaL_checklstring(state, index, &length); break;
    case 3: lua_pushinteger(state, luaL_optinteger(state, index, 7)); return 1;
    case 4: lua_pushnumber(state, luaL_optnumber(state, index, 7.5)); return 1;
    case 5: text = luaL_optlstring(state, index, "default", &length); break;
    case 6: luaL_checkany(state, index); return 0;
    case 7: luaL_checktype(state, index, LUA_TTABLE); return 0;
    case 8:
      lua_pushinteger(state, luaL_checkoption(state, index, "second", options.data()));
      return 1;
    case 9:
      lua_pushboolean(state,
                      luaL_checkudata(state, index, "Thing") == lua_touserdata(state, index));
      return 1;
    case 10: lua_pushboolean(state, luaL_testudata(state, index, "Thing") != nullptr); return 1;
    case 11: lua_pushinteger(state, luaL_len(state, index)); return 1;
    default: text = luaL_tolstring(state, index, &length); break;
  }
  lua_pushlstring(state, text, length);
  lua_pushboolean(state, text[length] == '\0');
  return 2;
}

int thing(lua_State* state) {
  lua_newuserdatauv(state, 8, 2);
  lua_pushboolean(state, luaL_newmetatable(state, "Thing"));
  lua_replace(state, -2);
  lua_insert(state, -2);
  luaL_setmetatable(state, "Thing");
  lua_insert(state, -2);
  return 2;
}

int light(lua_State* state) {
  lua_pushlightuserdata(state, state);
  return 1;
}

int metafield(lua_State* state) {
  lua_pushinteger(state, luaL_getmetafield(state, 1, lua_tostring(state, 2)));
  lua_pushinteger(state, luaL_callmeta(state, -lua_gettop(state), "__ask"));
  return lua_gettop(state) - 2;
}

int fail(lua_State* state) { return luaL_error(state, "%s %d%%", lua_tostring(state, 1), 100); }

int where(lua_State* state) {
  luaL_where(state, small_integer(state, 1));
  return 1;
}

int traceback(lua_State* state) {
  luaL_traceback(state, lua_tothread(state, 1), lua_tostring(state, 2), small_integer(state, 3));
  return 1;
}

int stack(lua_State* state) {
  luaL_checkstack(state, small_integer(state, 1), lua_tostring(state, 2));
  return 0;
}

int version(lua_State* state) {
  luaL_checkversion_(state, lua_tonumber(state, 1), LUAL_NUMSIZES + small_integer(state, 2));
  return 0;
}

// Adds each argument by each of the buffer's means in turn, and calls those that are functions.
int join(lua_State* state) {
  const int count = lua_gettop(state);
  luaL_Buffer buffer;
  luaL_buffinit(state, &buffer);
  for (int index = 1; index <= count; ++index) {
    lua_pushvalue(state, index);
    if (lua_isfunction(state, -1)) lua_call(state, 0, 1);
    luaL_addvalue(&buffer);
    if (lua_type(state, index) != LUA_TSTRING) continue;
    std::size_t length = 0;
    const char* text = lua_tolstring(state, index, &length);
    luaL_addlstring(&buffer, text, length);
    luaL_addstring(&buffer, text);
    for (std::size_t offset = 0; offset < length; ++offset) luaL_addchar(&buffer, text[offset]);
    std::memset(luaL_prepbuffsize(&buffer, length + 2), '-', length + 2);
    luaL_addsize(&buffer, length + 2);
    luaL_buffsub(&buffer, 1);
    luaL_addgsub(&buffer, text, "a", "<a>");
  }
  lua_pushinteger(state, lua_gettop(state) - count);
  luaL_addvalue(&buffer);
  luaL_pushresult(&buffer);
  return lua_gettop(state) - count;
}

int filled(lua_State* state) {
  const auto size = static_cast<std::size_t>(lua_tointeger(state, 1));
  const bool overflows = lua_toboolean(state, 2) != 0;
  luaL_Buffer buffer;
  std::memset(luaL_buffinitsize(state, &buffer, size), 'x', size);
  if (overflows) {
    luaL_addsize(&buffer, size);
    luaL_prepbuffsize(&buffer, ~std::size_t{0});
  }
  luaL_pushresultsize(&buffer, size);
  return 1;
}

int replace(lua_State* state) {
  luaL_gsub(state, lua_tostring(state, 1), lua_tostring(state, 2), lua_tostring(state, 3));
  return lua_gettop(state) - 3;
}

int reference(lua_State* state) {
  lua_pushinteger(state, luaL_ref(state, -2));
  return lua_gettop(state) - 1;
}

int release(lua_State* state) {
  luaL_unref(state, -2, small_integer(state, 2));
  return 0;
}

int subtable(lua_State* state) {
  lua_pushinteger(state, luaL_getsubtable(state, -2, lua_tostring(state, 2)));
  return lua_gettop(state) - 2;
}

int upvalues(lua_State* state) {
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_pushvalue(state, lua_upvalueindex(2));
  return 2;
}

// Gives the arguments that it was called with, as a module's opener.
int open_part(lua_State* state) {
  static constexpr std::array<luaL_Reg, 3> functions = {
      {{"upvalues", upvalues}, {"later", nullptr}, {}}};
  lua_settop(state, 2);
  lua_newtable(state);
  lua_insert(state, 1);
  luaL_setfuncs(state, functions.data(), 2);
  return lua_gettop(state);
}

int require_part(lua_State* state) {
  luaL_requiref(state, lua_tostring(state, 1), open_part, lua_toboolean(state, 2));
  return lua_gettop(state) - 2;
}

int load(lua_State* state) {
  lua_settop(state, 3);
  const char* text = lua_tostring(state, 2);
  const char* mode = lua_tostring(state, 3);
  switch (*lua_tostring(state, 1)) {
    case 'f': lua_pushinteger(state, luaL_loadfilex(state, text, mode)); break;
    case 's': lua_pushinteger(state, luaL_loadstring(state, text)); break;
    default:
      lua_pushinteger(state, luaL_loadbufferx(state, text, lua_rawlen(state, 2), "=buffer", mode));
  }
  return lua_gettop(state) - 3;
}

int file_result(lua_State* state) {
  const char* name = lua_tostring(state, 3);
  errno = small_integer(state, 2);
  return luaL_fileresult(state, small_integer(state, 1), name);
}

int command_result(lua_State* state) {
  errno = small_integer(state, 2);
  return luaL_execresult(state, small_integer(state, 1));
}

// Files, both ways.

luaL_Stream& check_stream(lua_State* state) {
  return *static_cast<luaL_Stream*>(luaL_checkudata(state, 1, LUA_FILEHANDLE));
}

int close_own(lua_State* state) {
  const luaL_Stream& stream = check_stream(state);
  std::printf("closing, already marked: %d\n", stream.closef == nullptr ? 1 : 0);
  std::fclose(stream.f);
  lua_pushliteral(state, "closed by C");
  return 1;
}

int open_own(lua_State* state) {
  auto* stream = static_cast<luaL_Stream*>(lua_newuserdatauv(state, sizeof(luaL_Stream), 0));
  *stream = {};
  luaL_setmetatable(state, LUA_FILEHANDLE);
  *stream = {std::fopen(lua_tostring(state, 1), lua_tostring(state, 2)), close_own};
  return 1;
}

int put(lua_State* state) {
  const luaL_Stream& stream = check_stream(state);
  if (stream.closef == nullptr) return luaL_error(state, "closed");
  std::fputs(luaL_checkstring(state, 2), stream.f);
  lua_pushboolean(state, stream.f == stdout);
  return 1;
}

int close_any(lua_State* state) {
  luaL_Stream& stream = check_stream(state);
  const lua_CFunction close = stream.closef;
  stream.closef = nullptr;
  return close(state);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int luaopen_sample(lua_State* state) {
  static constexpr auto functions = std::to_array<luaL_Reg>({
      {"check", check},
      {"thing", thing},
      {"light", light},
      {"metafield", metafield},
      {"fail", fail},
      {"where", where},
      {"traceback", traceback},
      {"stack", stack},
      {"version", version},
      {"join", join},
      {"filled", filled},
      {"replace", replace},
      {"reference", reference},
      {"release", release},
      {"subtable", subtable},
      {"require_part", require_part},
      {"load", load},
      {"file_result", file_result},
      {"command_result", command_result},
      {"open", open_own},
      {"put", put},
      {"close", close_any},
      {},
  });
  luaL_checkversion(state);
  lua_newtable(state);
  luaL_setfuncs(state, functions.data(), 0);
  return 1;
}

extern "C" [[gnu::visibility("default")]] int luaopen_sample_part(lua_State* state) {
  return open_part(state);
}

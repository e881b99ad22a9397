// Prints values in a way that does not depend on the implementation.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "sequence.h"

namespace sequences {
namespace {

lua_Integer objects_seen = 0;

lua_Integer number_of_object(lua_State* lua, int index) {
  lua_rawgetp(lua, LUA_REGISTRYINDEX, &objects_seen);
  lua_pushvalue(lua, index);
  const lua_Integer number =
      lua_rawget(lua, -2) == LUA_TNIL ? ++objects_seen : lua_tointeger(lua, -1);
  lua_pushvalue(lua, index);
  lua_pushinteger(lua, number);
  lua_rawset(lua, -4);
  lua_pop(lua, 2);
  return number;
}

}  // namespace

void start_record(lua_State* lua) {
  objects_seen = 0;
  lua_newtable(lua);
  lua_newtable(lua);
  lua_pushliteral(lua, "k");
  lua_setfield(lua, -2, "__mode");
  lua_setmetatable(lua, -2);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, &objects_seen);
}

void note(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::putchar(' ');
  std::vprintf(format, arguments);
  va_end(arguments);
}

void note_text(const char* text, std::size_t length) {
  constexpr std::size_t longest_shown = 400;
  std::fputs(" \"", stdout);
  for (const unsigned char byte : std::span(text, std::min(length, longest_shown))) {
    std::isprint(byte) != 0 ? std::putchar(byte) : std::printf("\\%d", byte);
  }
  std::putchar('"');
  if (length <= longest_shown) return;
  unsigned hash = 0;
  for (const unsigned char byte : std::span(text, length)) hash = hash * 31 + byte;
  note("(%zu bytes, hash %x)", length, hash);
}

void note_text(const char* text) {
  text != nullptr ? note_text(text, std::strlen(text)) : note("null");
}

void note_value(lua_State* lua, int index) {
  const int type = lua_type(lua, index);
  if (type == LUA_TNONE || type == LUA_TNIL) return note("%s", lua_typename(lua, type));
  if (type == LUA_TBOOLEAN) return note(lua_toboolean(lua, index) != 0 ? "true" : "false");
  if (lua_isinteger(lua, index) != 0) return note("%lld", lua_tointeger(lua, index));
  if (type == LUA_TNUMBER) {
    const lua_Number number = lua_tonumber(lua, index);
    return std::isnan(number) ? note("nan") : note("%a", number);
  }
  if (type == LUA_TSTRING) {
    std::size_t length = 0;
    const char* text = lua_tolstring(lua, index, &length);
    if (text[length] != '\0') note("unterminated");
    return note_text(text, length);
  }
  luaL_checkstack(lua, 4, nullptr);
  note("%s#%lld", lua_typename(lua, type), number_of_object(lua, lua_absindex(lua, index)));
}

void note_stack(lua_State* lua) {
  note("[");
  for (int slot = 1; slot <= lua_gettop(lua); ++slot) note_value(lua, slot);
  note("]");
}

}  // namespace sequences

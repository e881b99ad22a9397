// Random numbers, values and indices.
#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include "sequence.h"

namespace sequences {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): seeding is only arithmetic.
std::mt19937_64 generator;

void push_userdata(lua_State* lua) {
  const std::size_t size = one_of({0, 1, 8, 100, 5000});
  std::memset(lua_newuserdatauv(lua, size, below(4)), below(256), size);
}

}  // namespace

void seed_choices(std::uint64_t seed) { generator.seed(seed); }
int below(int limit) { return static_cast<int>(generator() % limit); }

lua_Integer any_integer() {
  if (!one_in(5)) return between(-2, 6);
  return one_of<lua_Integer>({LUA_MININTEGER, LUA_MAXINTEGER, 63, 64, -64, (1LL << 53) + 1});
}

lua_Number any_float() {
  return one_of<lua_Number>({0.0, -0.0, 1.0, 3.0, 0.5, -2.75, 1e100, 0x1p53, 0x1p63, HUGE_VAL});
}

const char* any_text() {
  return one_of({"", "x", "y", "10", " 0x1F ", "2.5", "1e2", "3x", "read", "a.b.c", "\xC3\xA9",
                 "a string that is too long to be interned by either implementation"});
}

const char* any_field() {
  if (!one_in(4))
    return one_of({"x", "y", "z", "a key that is too long to be interned by either one"});
  return one_of({"__index", "__newindex", "__len", "__name", "__add", "__concat", "__eq", "__lt"});
}

void* any_pointer() {
  static std::array<char, 3> places;
  return one_in(6) ? nullptr : &places[below(places.size())];
}

void push_helper(lua_State* lua, const char* name) {
  lua_getfield(lua, LUA_REGISTRYINDEX, "helpers");
  lua_getfield(lua, -1, name);
  lua_remove(lua, -2);
}

void push_helper_from(lua_State* lua, const char* list) {
  push_helper(lua, list);
  lua_rawgeti(lua, -1, between(1, static_cast<int>(lua_rawlen(lua, -1))));
  lua_remove(lua, -2);
}

void push_new(lua_State* lua, int type) {
  switch (type) {
    case LUA_TBOOLEAN: return lua_pushboolean(lua, one_of({0, 1, -7}));
    case LUA_TLIGHTUSERDATA: return lua_pushlightuserdata(lua, any_pointer());
    case LUA_TNUMBER:
      return one_in(3) ? lua_pushnumber(lua, any_float()) : lua_pushinteger(lua, any_integer());
    case LUA_TSTRING:
      one_in(8) ? lua_pushlstring(lua, "1\0zero", below(7)) : lua_pushstring(lua, any_text());
      return;
    case LUA_TTABLE:
    case LUA_TUSERDATA:
      type == LUA_TTABLE ? lua_createtable(lua, one_of({0, 0, 3, 200}), one_of({0, 0, 2, 100}))
                         : push_userdata(lua);
      if (one_in(2)) return;
      push_helper_from(lua, "metatables");
      lua_setmetatable(lua, -2);
      return;
    case LUA_TFUNCTION:
      if (one_in(2)) return push_helper_from(lua, "functions");
      push_new(lua, below(LUA_TFUNCTION));
      push_new(lua, below(LUA_TFUNCTION));
      return lua_pushcclosure(lua, activate, activation_upvalues);
    case LUA_TTHREAD: lua_newthread(lua); return;
    default: return lua_pushnil(lua);
  }
}

void push_any(lua_State* lua) {
  if (lua_gettop(lua) > 0 && one_in(3)) return lua_pushvalue(lua, valid_index(lua));
  push_new(lua, one_in(3) ? one_of({LUA_TNUMBER, LUA_TSTRING}) : below(LUA_NUMTYPES));
}

void push_key(lua_State* lua) {
  switch (below(4)) {
    case 0: return push_any(lua);
    case 1: lua_pushstring(lua, any_field()); return;
    default: return lua_pushinteger(lua, any_integer());
  }
}

int slot_of(lua_State* lua, int type) {
  const int top = lua_gettop(lua);
  const int start = below(top + 1);
  for (int step = 0; step < top; ++step) {
    const int slot = (start + step) % top + 1;
    if (lua_type(lua, slot) == type) return slot;
  }
  push_new(lua, type);
  return top + 1;
}

int spelt(lua_State* lua, int slot) { return one_in(2) ? slot : slot - lua_gettop(lua) - 1; }

int valid_index(lua_State* lua) {
  if (one_in(8)) return lua_upvalueindex(between(1, activation_upvalues));
  return spelt(lua, between(1, lua_gettop(lua)));
}

int acceptable_index(lua_State* lua) {
  if (!one_in(8)) return valid_index(lua);
  return one_in(2) ? lua_gettop(lua) + between(1, 3) : lua_upvalueindex(one_of({3, 256}));
}

}  // namespace sequences

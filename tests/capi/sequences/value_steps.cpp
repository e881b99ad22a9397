// Steps on the stack, on single values, and on tables and userdata.
#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstring>

#include "sequence.h"

namespace sequences {
namespace {

// Mostly something that can be indexed.
int container(lua_State* lua) {
  if (one_in(20)) return between(1, lua_gettop(lua));
  const int slot = slot_of(lua, one_in(5) ? LUA_TUSERDATA : LUA_TTABLE);
  if (lua_istable(lua, slot) || one_in(5)) return slot;
  push_helper(lua, "every_event");
  lua_setmetatable(lua, slot);
  return slot;
}

void push_operand(lua_State* lua) {
  one_in(8) ? push_any(lua) : push_new(lua, one_in(8) ? LUA_TSTRING : LUA_TNUMBER);
}

// The sign of a NaN is not specified, and would show in a string.
void drop_nan(lua_State* lua) {
  if (lua_type(lua, -1) == LUA_TNUMBER && std::isnan(lua_tonumber(lua, -1))) {
    note("nan");
    lua_pop(lua, 1);
  }
}

// Only a table with no holes has just one right length.
bool has_one_border(lua_State* lua, int index) {
  if (!lua_istable(lua, index)) return true;
  const int table = lua_absindex(lua, index);
  lua_Integer count = 0;
  lua_Integer last = 0;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) {
    if (lua_isinteger(lua, -2) == 0 || lua_tointeger(lua, -2) < 1) continue;
    ++count;
    last = std::max(last, lua_tointeger(lua, -2));
  }
  return count == last;
}

const char* push_through_list(lua_State* lua, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const char* text = lua_pushvfstring(lua, format, arguments);
  va_end(arguments);
  return text;
}

void traverse(Activation& /*activation*/, lua_State* lua) {
  const int table = slot_of(lua, LUA_TTABLE);
  // The order is not specified, so only sums are shown. Clearing fields on the way is allowed.
  const bool clears_numbers = one_in(4);
  int count = 0;
  lua_Unsigned sum = 0;
  for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) {
    ++count;
    for (const int index : {-2, -1}) {
      sum += lua_type(lua, index) * 1000 + static_cast<lua_Unsigned>(lua_tointeger(lua, index));
    }
    if (!clears_numbers || lua_type(lua, -2) != LUA_TNUMBER) continue;
    lua_pushvalue(lua, -2);
    lua_pushnil(lua);
    lua_rawset(lua, table);
  }
  note("%d %llu", count, sum);
}

constexpr Step steps[] = {
    {"push", [](Activation&, lua_State* lua) { push_any(lua); }, 6},
    {"settop",
     [](Activation& activation, lua_State* lua) {
       const int top = between(activation.floor(), lua_gettop(lua) + 3);
       lua_settop(lua, top <= lua_gettop(lua) ? spelt(lua, top) : top);
     }},
    {"rotate",
     [](Activation& activation, lua_State* lua) {
       const int slot = activation.free_slot();
       const int size = lua_gettop(lua) - slot + 1;
       lua_rotate(lua, spelt(lua, slot), between(-size, size));
     },
     2},
    {"copy",
     [](Activation& activation, lua_State* lua) {
       const int target = one_in(3) ? lua_upvalueindex(between(1, activation_upvalues))
                                    : spelt(lua, activation.free_slot());
       lua_copy(lua, valid_index(lua), target);
     },
     2},
    {"checkstack",
     [](Activation&, lua_State* lua) {
       const int top = lua_gettop(lua);
       const int room = one_of({0, 50, 3000, 2'000'000});
       const int granted = lua_checkstack(lua, room);
       note("%d", granted);
       if (granted == 0) return;
       // The room must outlast a collection.
       lua_gc(lua, LUA_GCSTEP, 0);
       for (int count = 0; count < room; ++count) lua_pushinteger(lua, count);
       lua_settop(lua, top);
     }},
    {"inspect",
     [](Activation&, lua_State* lua) {
       const int index = acceptable_index(lua);
       note("%d %s", lua_absindex(lua, index), luaL_typename(lua, index));
       note("%d%d%d%d%d%d", lua_isnumber(lua, index), lua_isstring(lua, index),
            lua_iscfunction(lua, index), lua_isinteger(lua, index), lua_isuserdata(lua, index),
            lua_toboolean(lua, index));
       note("%d%d%d%d%d", lua_tocfunction(lua, index) == activate,
            lua_tocfunction(lua, index) != nullptr, lua_touserdata(lua, index) != nullptr,
            lua_tothread(lua, index) != nullptr, lua_topointer(lua, index) != nullptr);
     },
     3},
    {"convert",
     [](Activation&, lua_State* lua) {
       const int index = acceptable_index(lua);
       int converted = -1;
       const lua_Number number = lua_tonumberx(lua, index, &converted);
       note("%a %d", number, converted);
       const lua_Integer integer = lua_tointegerx(lua, index, &converted);
       note("%lld %d", integer, converted);
     },
     2},
    {"tolstring",
     [](Activation&, lua_State* lua) {
       // Never an upvalue: lua5.4's collector can lose a string that is converted in one.
       const int index = between(1, lua_gettop(lua) + 1);
       std::size_t length = 99;
       const char* text = lua_tolstring(lua, index, &length);
       // The bytes stay where they are, and as they are, while others are appended to them.
       if (text != nullptr) {
         lua_pushvalue(lua, index);
         lua_pushliteral(lua, "more");
         lua_concat(lua, 2);
         lua_gc(lua, LUA_GCSTEP, 0);
       }
       note_text(text);
       note("%zu", length);
     },
     2},
    {"append",
     [](Activation&, lua_State* lua) {
       lua_pushliteral(lua, "");
       for (int count = between(1, 12); count > 0; --count) {
         const char* before = lua_tostring(lua, -1);
         const std::size_t length = lua_rawlen(lua, -1);
         lua_pushvalue(lua, -1);
         lua_pushliteral(lua,
                         "a piece that is long enough for a few of them to make a long string");
         lua_concat(lua, 2);
         note("%d", std::strlen(before) == length);
         if (!one_in(4)) lua_remove(lua, -2);
       }
     }},
    {"pushfstring",
     [](Activation&, lua_State* lua) {
       const auto push = one_in(2) ? lua_pushfstring : push_through_list;
       note_text(push(lua, "%s|%d|%I|%f|%c|%U|%%|%s", any_text(), between(-9, 9), any_integer(),
                      any_float(), between(32, 255), one_of({0x41L, 0x7FFL, 0x20ACL, 0x7FFFFFFFL}),
                      static_cast<const char*>(nullptr)));
       note_text(lua_pushstring(lua, nullptr));
       note("%d", std::strncmp(lua_pushfstring(lua, "%p", static_cast<void*>(lua)), "0x", 2));
       lua_pop(lua, 1);
     }},
    {"stringtonumber",
     [](Activation&, lua_State* lua) { note("%zu", lua_stringtonumber(lua, any_text())); }},
    {"arith",
     [](Activation&, lua_State* lua) {
       const int operation = between(LUA_OPADD, LUA_OPBNOT);
       push_operand(lua);
       if (operation < LUA_OPUNM) push_operand(lua);
       note("%d", operation);
       note_stack(lua);
       lua_arith(lua, operation);
       drop_nan(lua);
     },
     3},
    {"compare",
     [](Activation&, lua_State* lua) {
       const int type = one_of({LUA_TNUMBER, LUA_TSTRING, LUA_TTABLE, LUA_TUSERDATA});
       push_new(lua, type);
       push_new(lua, type);
       const int left = one_in(3) ? acceptable_index(lua) : -2;
       const int right = one_in(3) ? acceptable_index(lua) : -1;
       note("%d %d %d", left, right, lua_rawequal(lua, left, right));
       note("%d", lua_compare(lua, left, right, one_of({LUA_OPEQ, LUA_OPLT, LUA_OPLE})));
     },
     2},
    {"concat",
     [](Activation&, lua_State* lua) {
       const int count = below(5);
       for (int pushed = 0; pushed < count; ++pushed) {
         push_new(lua, one_in(6) ? one_of({LUA_TTABLE, LUA_TBOOLEAN})
                                 : one_of({LUA_TNUMBER, LUA_TSTRING}));
         if (!lua_istable(lua, -1)) continue;
         push_helper(lua, "every_event");
         lua_setmetatable(lua, -2);
       }
       note_stack(lua);
       keep_stack_in_place(lua);
       lua_concat(lua, count);
     },
     2},
    {"length",
     [](Activation&, lua_State* lua) {
       const int index = lua_absindex(lua, one_in(2) ? slot_of(lua, LUA_TSTRING) : container(lua));
       if (!has_one_border(lua, index)) return;
       note("%llu", lua_rawlen(lua, index));
       one_in(2) ? lua_len(lua, index) : note("%lld", luaL_len(lua, index));
     },
     2},
    {"get",
     [](Activation&, lua_State* lua) {
       const int slot = container(lua);
       switch (below(3)) {
         case 0: push_key(lua); return note("%d", lua_gettable(lua, spelt(lua, slot)));
         case 1: return note("%d", lua_getfield(lua, spelt(lua, slot), any_field()));
         default: return note("%d", lua_geti(lua, spelt(lua, slot), any_integer()));
       }
     },
     5},
    {"set",
     [](Activation&, lua_State* lua) {
       const int slot = container(lua);
       push_key(lua);
       push_any(lua);
       note_stack(lua);
       switch (below(3)) {
         case 0: return lua_settable(lua, spelt(lua, slot));
         case 1: return lua_setfield(lua, spelt(lua, slot), any_field());
         default: return lua_seti(lua, spelt(lua, slot), any_integer());
       }
     },
     6},
    {"rawget",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, LUA_TTABLE);
       switch (below(3)) {
         case 0: push_key(lua); return note("%d", lua_rawget(lua, spelt(lua, slot)));
         case 1: return note("%d", lua_rawgetp(lua, spelt(lua, slot), any_pointer()));
         default: return note("%d", lua_rawgeti(lua, spelt(lua, slot), any_integer()));
       }
     },
     3},
    {"rawset",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, LUA_TTABLE);
       push_key(lua);
       push_any(lua);
       note_stack(lua);
       switch (below(3)) {
         case 0: return lua_rawset(lua, spelt(lua, slot));
         case 1: return lua_rawsetp(lua, spelt(lua, slot), any_pointer());
         default: return lua_rawseti(lua, spelt(lua, slot), any_integer());
       }
     },
     4},
    {"next", traverse, 2},
    {"global",
     [](Activation&, lua_State* lua) {
       // A message may name a function by any global that holds it, so none is left in one.
       push_any(lua);
       const bool is_function = lua_isfunction(lua, -1);
       const char* name = one_of({"first", "second"});
       lua_setglobal(lua, name);
       note("%d", lua_getglobal(lua, one_of({"first", "second", "_VERSION"})));
       if (!is_function) return;
       lua_pushnil(lua);
       lua_setglobal(lua, name);
     }},
    {"metatable",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, one_of({LUA_TTABLE, LUA_TUSERDATA, LUA_TLIGHTUSERDATA}));
       if (one_in(2)) return note("%d", lua_getmetatable(lua, spelt(lua, slot)));
       one_in(4) ? lua_pushnil(lua) : lua_pushvalue(lua, slot_of(lua, LUA_TTABLE));
       note("%d", lua_setmetatable(lua, spelt(lua, slot)));
     },
     3},
    {"uservalue",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, LUA_TUSERDATA);
       push_any(lua);
       note("%d", lua_setiuservalue(lua, spelt(lua, slot), between(0, 4)));
       for (int number = 0; number <= 4; ++number) {
         note("%d", lua_getiuservalue(lua, spelt(lua, slot), number));
       }
     },
     2},
    {"block",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, LUA_TUSERDATA);
       const auto* block = static_cast<const char*>(lua_touserdata(lua, slot));
       note("%d %d", block == lua_topointer(lua, slot),
            reinterpret_cast<std::uintptr_t>(block) % 8 == 0);
       note_text(block, lua_rawlen(lua, slot));
     }},
};

}  // namespace

std::span<const Step> value_steps() { return steps; }

}  // namespace sequences

// Steps that call, raise, yield, resume and close.
#include <algorithm>

#include "sequence.h"

namespace sequences {
namespace {

// Gives the number of arguments. The first is often a function, for the helpers that call it.
int push_call(lua_State* lua) {
  one_in(15) ? push_any(lua) : push_new(lua, LUA_TFUNCTION);
  const int count = below(4);
  for (int pushed = 0; pushed < count; ++pushed) {
    pushed == 0 && !one_in(4) ? push_new(lua, LUA_TFUNCTION) : push_any(lua);
  }
  note_stack(lua);
  return count;
}

int any_result_count() { return one_in(2) ? LUA_MULTRET : below(4); }
lua_KFunction any_continuation() { return one_in(4) ? nullptr : continue_call; }

// Not running, not waiting for another, and with no function to finish.
bool is_idle(lua_State* thread) {
  lua_Debug frame;
  return lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame) == 0;
}

void resume(lua_State* lua, lua_State* thread, int argument_count) {
  int count = -1;
  const int status = lua_resume(thread, one_in(8) ? nullptr : lua, argument_count, &count);
  note("resumed: %d %d", status, lua_status(thread));
  if (status != LUA_OK && status != LUA_YIELD) {
    // The error stays with the thread, for whoever closes it.
    luaL_checkstack(thread, 1, nullptr);
    lua_pushvalue(thread, -1);
    count = 1;
  }
  luaL_checkstack(lua, count, nullptr);
  lua_xmove(thread, lua, count);
}

void start_thread(Activation& /*activation*/, lua_State* lua) {
  lua_State* thread = lua_tothread(lua, slot_of(lua, LUA_TTHREAD));
  if (!is_idle(thread) || lua_gettop(thread) != 0) thread = lua_newthread(lua);
  const int count = push_call(lua);
  lua_xmove(lua, thread, count + 1);
  resume(lua, thread, count);
  while (lua_status(thread) == LUA_YIELD && !one_in(4)) {
    luaL_checkstack(lua, 10, nullptr);
    luaL_checkstack(thread, 2, nullptr);
    const int passed = below(3);
    for (int pushed = 0; pushed < passed; ++pushed) push_any(lua);
    lua_xmove(lua, thread, passed);
    resume(lua, thread, passed);
  }
}

constexpr Step steps[] = {
    {"call",
     [](Activation& activation, lua_State* lua) {
       const int count = push_call(lua);
       lua_callk(lua, count, any_result_count(), activation.context(), any_continuation());
       note_call_status(LUA_OK);
     },
     5},
    {"pcall",
     [](Activation& activation, lua_State* lua) {
       int handler = 0;
       if (one_in(2)) {
         push_helper_from(lua, "handlers");
         handler = lua_gettop(lua);
       }
       const int count = push_call(lua);
       if (handler != 0) handler = spelt(lua, handler);
       note_call_status(lua_pcallk(lua, count, any_result_count(), handler, activation.context(),
                                   any_continuation()));
     },
     8},
    {"error",
     [](Activation&, lua_State* lua) {
       if (one_in(2)) luaL_error(lua, "%s and %d", any_text(), below(9));
       lua_error(lua);
     }},
    {"yield",
     [](Activation& activation, lua_State* lua) {
       note("%d", lua_isyieldable(lua));
       if (lua_isyieldable(lua) == 0 && !one_in(20)) return;
       lua_yieldk(lua, below(least_free_slots + 1), activation.context(),
                  one_in(4) ? nullptr : continue_yield);
     },
     8},
    {"start thread", start_thread, 7},
    {"resume",
     [](Activation&, lua_State* lua) {
       lua_State* thread = lua_tothread(lua, slot_of(lua, LUA_TTHREAD));
       note("%d", lua_status(thread));
       if (lua_status(thread) != LUA_YIELD) return;
       luaL_checkstack(thread, 1, nullptr);
       push_any(lua);
       lua_xmove(lua, thread, 1);
       resume(lua, thread, 1);
     },
     3},
    {"reset thread",
     [](Activation&, lua_State* lua) {
       lua_State* thread = lua_tothread(lua, slot_of(lua, LUA_TTHREAD));
       if (lua_status(thread) == LUA_OK) return;
       const int status = lua_resetthread(thread);
       note("%d %d %d", status, lua_status(thread), lua_gettop(thread));
       lua_xmove(thread, lua, std::min(1, lua_gettop(thread)));
     },
     2},
    {"call on another thread",
     [](Activation&, lua_State* lua) {
       lua_State* thread = lua_newthread(lua);
       const void* extra_space = lua_getextraspace(thread);
       note_text(static_cast<const char*>(extra_space), LUA_EXTRASPACE);
       const int count = push_call(lua);
       lua_xmove(lua, thread, count + 1);
       note("status %d", lua_pcall(thread, count, 1, 0));
       lua_xmove(thread, lua, 1);
     }},
    {"pushthread",
     [](Activation&, lua_State* lua) {
       note("%d", lua_pushthread(lua));
       lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
       note("%d", lua_tothread(lua, -2) == lua);
     }},
    {"toclose",
     [](Activation& activation, lua_State* lua) {
       if (lua_gettop(lua) > 20) return;
       one_in(6) ? push_any(lua) : push_helper_from(lua, "closables");
       note_value(lua, -1);
       lua_toclose(lua, spelt(lua, lua_gettop(lua)));
       activation.closing_slots |= 1U << lua_gettop(lua);
     },
     3},
    {"close",
     [](Activation& activation, lua_State* lua) {
       const int slot = activation.floor();
       if (slot == 0) return;
       activation.closing_slots &= ~(1U << slot);
       keep_stack_in_place(lua);
       one_in(2) ? lua_closeslot(lua, spelt(lua, slot)) : lua_settop(lua, slot - 1);
     },
     4},
};

}  // namespace

std::span<const Step> call_steps() { return steps; }

}  // namespace sequences

// Steps through the debug interface.
#include "sequence.h"

namespace sequences {
namespace {

void note_function(const lua_Debug& info) {
  note("%s %s %d-%d %d %d %d", info.what, info.short_src, info.linedefined, info.lastlinedefined,
       info.nups, info.nparams, info.isvararg);
  note_text(info.source, info.srclen);
}

// A temporary of a Lua function is the compiler's own affair.
void note_locals(lua_State* lua, const lua_Debug& frame) {
  for (const int step : {1, -1}) {
    for (int number = step; const char* name = lua_getlocal(lua, &frame, number); number += step) {
      const bool is_temporary = name[0] == '(' && step > 0;
      if (!is_temporary) {
        note("%s", name);
        note_value(lua, -1);
      }
      lua_pop(lua, 1);
      if (is_temporary) break;
    }
  }
}

void inspect_frames(Activation& /*activation*/, lua_State* lua) {
  lua_State* thread = one_in(3) ? lua_tothread(lua, slot_of(lua, LUA_TTHREAD)) : lua;
  luaL_checkstack(thread, 6, nullptr);
  lua_Debug frame;
  for (int level = 0; level < 4 && lua_getstack(thread, level, &frame) != 0; ++level) {
    note("| %d", lua_getinfo(thread, "nSlutf", &frame));
    note_function(frame);
    note("%d %d %s", frame.currentline, frame.istailcall != 0, frame.namewhat);
    note_text(frame.name);
    lua_xmove(thread, lua, 1);
    if (thread == lua) note_locals(lua, frame);
  }
}

void inspect_function(Activation& /*activation*/, lua_State* lua) {
  push_new(lua, LUA_TFUNCTION);
  const int slot = lua_gettop(lua);
  lua_Debug info;
  lua_pushvalue(lua, slot);
  note("%d", lua_getinfo(lua, ">SuL", &info));
  note_function(info);
  note("%s", luaL_typename(lua, -1));
  lua_pushvalue(lua, slot);
  note_text(lua_getlocal(lua, nullptr, between(1, 2)));
  note("%d", lua_getinfo(lua, ">?", &info));
  lua_settop(lua, slot);
}

int change_callers_local(lua_State* lua) {
  lua_Debug frame;
  lua_getstack(lua, 1, &frame);
  note_text(lua_setlocal(lua, &frame, one_of({2, 3, -1, -5, 200})));
  note("%d", lua_gettop(lua));
  return 0;
}

// Two closures, each with two upvalues of its own.
void change_upvalues(Activation& /*activation*/, lua_State* lua) {
  for (int made = 0; made < 2; ++made) {
    push_helper(lua, "new_closure");
    push_any(lua);
    lua_call(lua, 1, 1);
  }
  if (one_in(2)) lua_upvaluejoin(lua, -1, between(1, 2), -2, between(1, 2));
  note("%d", lua_upvalueid(lua, -1, between(1, 2)) == lua_upvalueid(lua, -2, between(1, 2)));
  note("%d", lua_upvalueid(lua, -1, 3) == nullptr);
  push_any(lua);
  note_text(lua_setupvalue(lua, -3, between(1, 2)));
  lua_call(lua, 0, 2);

  push_any(lua);
  push_any(lua);
  lua_pushcclosure(lua, activate, activation_upvalues);
  const int closure = lua_gettop(lua);
  push_any(lua);
  note_text(lua_setupvalue(lua, spelt(lua, closure), between(1, 3)));
  note_text(lua_getupvalue(lua, spelt(lua, closure), between(1, 3)));
  note("%d", lua_upvalueid(lua, closure, 1) == lua_upvalueid(lua, closure, between(1, 2)));
}

enum class HookAction : std::uint8_t { watch, raise, yield };
HookAction hook_action = HookAction::watch;
int events_before_action = 0;
bool has_counted = false;

void hook(lua_State* lua, lua_Debug* event) {
  // How many instructions a function has is not specified.
  if (event->event == LUA_HOOKCOUNT) {
    has_counted = true;
    return;
  }
  lua_getinfo(lua, event->event == LUA_HOOKLINE ? "S" : "Slr", event);
  note("(%d %s %d)", event->event, event->what,
       event->event == LUA_HOOKLINE ? event->currentline : event->ntransfer);
  if (--events_before_action > 0) return;
  if (hook_action == HookAction::raise) luaL_error(lua, "from the hook");
  if (hook_action == HookAction::yield && event->event == LUA_HOOKLINE) lua_yield(lua, 0);
}

void run_hooked(Activation& /*activation*/, lua_State* lua) {
  lua_State* thread = lua_newthread(lua);
  hook_action = one_of({HookAction::watch, HookAction::raise, HookAction::yield});
  events_before_action = between(1, 8);
  has_counted = false;
  // lua5.4 reports a call twice if the hook yields on the function's first line.
  const int mask = below(16) & (hook_action == HookAction::yield ? ~LUA_MASKCALL : ~0);
  lua_sethook(thread, hook, mask, (mask & LUA_MASKCOUNT) != 0 ? between(1, 3) : 0);
  note("%d %d %d", lua_gethook(thread) == hook, lua_gethookmask(thread), lua_gethookcount(thread));
  push_helper(lua, "hooked");
  lua_xmove(lua, thread, 1);
  int count = 0;
  int status = LUA_YIELD;
  while (status == LUA_YIELD) {
    status = lua_resume(thread, lua, 0, &count);
    note("resumed: %d", status);
  }
  if (status == LUA_OK) note("%d", has_counted);
  lua_sethook(thread, nullptr, 0, 0);
  lua_xmove(thread, lua, 1);
  lua_remove(lua, -2);
}

constexpr Step steps[] = {
    {"frames", inspect_frames, 3},
    {"function", inspect_function},
    {"upvalues", change_upvalues},
    {"hook", run_hooked, 2},
    {"setlocal",
     [](Activation&, lua_State* lua) {
       // The values come first, so that none is a copy of a function that must not be called
       // elsewhere.
       push_any(lua);
       push_any(lua);
       push_helper(lua, "with_locals");
       lua_pushcfunction(lua, change_callers_local);
       lua_rotate(lua, -4, 2);
       lua_call(lua, 3, LUA_MULTRET);
     }},
    {"where", [](Activation&, lua_State* lua) { luaL_where(lua, below(4)); }},
    {"traceback",
     [](Activation&, lua_State* lua) {
       lua_State* thread = one_in(3) ? lua_tothread(lua, slot_of(lua, LUA_TTHREAD)) : lua;
       luaL_traceback(lua, thread, one_of<const char*>({"message", nullptr}), below(3));
     }},
};

}  // namespace

std::span<const Step> debug_steps() { return steps; }

}  // namespace sequences

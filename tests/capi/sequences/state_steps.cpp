// Steps on a state as a whole: its collector, its warnings, its allocator and its libraries.
#include <csetjmp>
#include <cstdlib>

#include "sequence.h"

namespace sequences {
namespace {

void control_collector(Activation& /*activation*/, lua_State* lua) {
  switch (below(6)) {
    case 0: return note("%d", lua_gc(lua, LUA_GCCOLLECT));
    case 1: note("%d", lua_gc(lua, one_of({LUA_GCSTOP, LUA_GCRESTART}))); break;
    case 2: return note("%d %d", lua_gc(lua, LUA_GCCOUNT) > 0, lua_gc(lua, LUA_GCCOUNTB) < 1024);
    case 3:
      return note("%d", lua_gc(lua, one_of({LUA_GCSETPAUSE, LUA_GCSETSTEPMUL}), between(100, 400)));
    case 4: return note("%d", lua_gc(lua, LUA_GCINC, one_of({0, 150}), one_of({0, 300}), 0));
    default: note("%d", lua_gc(lua, LUA_GCGEN, 0, 0)); note("%d", lua_gc(lua, LUA_GCINC, 0, 0, 0));
  }
  note("%d", lua_gc(lua, LUA_GCISRUNNING));
}

int finalize(lua_State* lua) {
  note("finalizing %d", *static_cast<int*>(lua_touserdata(lua, 1)));
  if (lua_getiuservalue(lua, 1, 1) == LUA_TSTRING) lua_error(lua);
  return 0;
}

// It stays on the stack until the step is ready, since only a full collection's timing is
// specified.
void push_finalizable(lua_State* lua, int number) {
  *static_cast<int*>(lua_newuserdatauv(lua, sizeof(int), 1)) = number;
  one_in(3) ? static_cast<void>(lua_pushliteral(lua, "from a finalizer")) : lua_newtable(lua);
  lua_setiuservalue(lua, -2, 1);
  lua_newtable(lua);
  lua_pushcfunction(lua, finalize);
  lua_setfield(lua, -2, "__gc");
  lua_setmetatable(lua, -2);
}

void collect_userdata(Activation& /*activation*/, lua_State* lua) {
  for (int number = 0; number < 3; ++number) push_finalizable(lua, number);
  lua_pop(lua, 3);
  lua_gc(lua, LUA_GCCOLLECT);
}

struct Account {
  std::size_t bytes;
  std::size_t limit;
};

void* allocate(void* data, void* block, std::size_t old_size, std::size_t size) {
  auto& account = *static_cast<Account*>(data);
  const std::size_t bytes = account.bytes - (block != nullptr ? old_size : 0) + size;
  if (bytes > account.bytes && bytes > account.limit) return nullptr;
  account.bytes = bytes;
  if (size > 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

std::jmp_buf after_panic;
int panic(lua_State* lua) {
  note_text(lua_tostring(lua, -1));
  std::longjmp(after_panic, 1);
}

void provoke_panic(lua_State* lua) {
  note("%d", lua_atpanic(lua, panic) == nullptr);
  if (setjmp(after_panic) == 0) luaL_error(lua, "unprotected");
}

void use_another_state(Activation& /*activation*/, lua_State* /*lua*/) {
  static constexpr luaL_Reg libraries[] = {
      {"_G", luaopen_base},     {"coroutine", luaopen_coroutine},
      {"table", luaopen_table}, {"io", luaopen_io},
      {"os", luaopen_os},       {"string", luaopen_string},
      {"utf8", luaopen_utf8},   {"math", luaopen_math},
      {"debug", luaopen_debug}, {"package", luaopen_package}};
  Account account{0, std::size_t{4} << 20};
  lua_State* lua = lua_newstate(allocate, &account);
  void* data = nullptr;
  note("%d", lua_getallocf(lua, &data) == allocate && data == &account);
  lua_setallocf(lua, allocate, &account);
  for (const luaL_Reg& library : libraries) {
    if (one_in(3)) luaL_requiref(lua, library.name, library.func, 1);
    note("%d", lua_getglobal(lua, library.name));
    lua_settop(lua, 0);
  }
  luaL_loadstring(lua, one_of({"return ('x'):rep(3)", "return print ~= nil", "return #math",
                               "local s = 'x' while true do s = s .. s end"}));
  note("status %d", lua_pcall(lua, 0, 1, 0));
  note_value(lua, -1);
  push_finalizable(lua, 1);
  push_finalizable(lua, 2);
  if (one_in(4)) provoke_panic(lua);
  lua_close(lua);
  note("%zu", account.bytes);
}

constexpr Step steps[] = {
    {"collector", control_collector, 2},
    {"finalizers", collect_userdata},
    {"another state",
     [](Activation& activation, lua_State* lua) {
       if (one_in(3)) use_another_state(activation, lua);
     }},
    {"warning",
     [](Activation&, lua_State* lua) {
       lua_warning(lua, " first", 1);
       lua_warning(lua, any_text(), 0);
     }},
    {"version",
     [](Activation&, lua_State* lua) {
       note("%g %d", lua_version(lua), lua_setcstacklimit(lua, 1000));
       if (one_in(5))
         luaL_checkversion_(lua, one_of({503, LUA_VERSION_NUM}),
                            one_of<std::size_t>({1, LUAL_NUMSIZES}));
     }},
};

}  // namespace

std::span<const Step> state_steps() { return steps; }

}  // namespace sequences

// The C API's values, states and memory. These tests also run on liblua5.4, which so vouches for
// what they expect.
#include <csetjmp>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "capi_host.h"

namespace {

int return_nothing(lua_State* /*lua*/) { return 0; }

struct Quota {
  static void* allocate(void* data, void* block, std::size_t old_size, std::size_t size) {
    Quota& quota = *static_cast<Quota*>(data);
    const std::size_t after = quota.used - (block != nullptr ? old_size : 0) + size;
    if (size != 0 && after > quota.limit) return nullptr;
    quota.used = after;
    if (size != 0) return std::realloc(block, size);
    std::free(block);
    return nullptr;
  }

  std::size_t limit;
  std::size_t used = 0;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(capi_values, CApiHost)

BOOST_AUTO_TEST_CASE(the_stack_is_rearranged) {
  const auto fill = [&] {
    for (int number = 1; number <= 5; ++number) lua_pushinteger(lua, number);
  };
  fill();
  lua_insert(lua, 2);
  lua_remove(lua, 1);
  lua_settop(lua, 6);
  BOOST_TEST(lua_type(lua, 6) == LUA_TNIL);
  BOOST_TEST(lua_type(lua, 7) == LUA_TNONE);
  BOOST_TEST(take_values(lua) == "5 2 3 4 nil nil");
  fill();
  lua_rotate(lua, 2, -3);
  lua_rotate(lua, 1, 2);
  lua_copy(lua, 1, -1);
  BOOST_TEST(take_values(lua) == "3 4 1 5 3");
  BOOST_TEST(lua_checkstack(lua, 100'000) == 1);
  BOOST_TEST(lua_checkstack(lua, 1'000'001) == 0);
}

BOOST_AUTO_TEST_CASE(strings_that_were_appended_to_end_in_nul_and_stay_put) {
  load(lua, R"(local text, kept = ("x"):rep(300), {}
               for i = 1, 20 do text = text .. "y"; kept[i] = text end
               return kept[10], kept[20])");
  lua_call(lua, 0, 2);
  const char* middle = lua_tostring(lua, 1);
  const char* last = lua_tostring(lua, 2);
  lua_pushvalue(lua, 2);
  lua_pushliteral(lua, "z");
  lua_concat(lua, 2);
  lua_gc(lua, LUA_GCCOLLECT);
  BOOST_TEST(std::strlen(middle) == 310U);
  BOOST_TEST(std::strlen(last) == 320U);
  BOOST_TEST((lua_tostring(lua, 1) == middle));
}

BOOST_AUTO_TEST_CASE(values_are_converted_and_formatted) {
  lua_pushnumber(lua, 3.0);
  BOOST_TEST(lua_tointeger(lua, 1) == 3);
  BOOST_TEST(lua_tostring(lua, 1) == "3.0");
  BOOST_TEST(lua_type(lua, 1) == LUA_TSTRING);
  BOOST_TEST(lua_stringtonumber(lua, " 0x10 ") == 7U);
  BOOST_TEST(lua_stringtonumber(lua, "1e") == 0U);
  lua_pushfstring(lua, "%c%d%%%I|%f|%s|%U|%p", 'a', -3, lua_Integer{1} << 40, 2.0, nullptr, 0xE9L,
                  nullptr);
  BOOST_TEST(take_values(lua) == "3.0 16 a-3%1099511627776|2.0|(null)|\xC3\xA9|(nil)");
}

BOOST_AUTO_TEST_CASE(operators_use_metamethods) {
  load(
      lua,
      R"(return setmetatable({}, { __lt = function() return 1 end, __unm = function() return "negated" end,
    __len = function() return 7 end, __concat = function() return "joined" end,
    __index = function(_, key) return key end, __newindex = function(_, key, value) seen = key .. value end }))");
  lua_call(lua, 0, 1);
  BOOST_TEST(lua_compare(lua, 1, 1, LUA_OPLT) == 1);
  BOOST_TEST(lua_compare(lua, 1, 1, LUA_OPLE) == 0);
  BOOST_TEST(lua_compare(lua, 1, 2, LUA_OPEQ) == 0);
  lua_pushvalue(lua, 1);
  lua_arith(lua, LUA_OPUNM);
  lua_len(lua, 1);
  lua_pushliteral(lua, "2");
  lua_arith(lua, LUA_OPIDIV);
  lua_pushliteral(lua, "a");
  lua_pushvalue(lua, 1);
  lua_concat(lua, 2);
  BOOST_TEST(lua_getfield(lua, 1, "name") == LUA_TSTRING);
  BOOST_TEST(lua_geti(lua, 1, 9) == LUA_TNUMBER);
  lua_pushliteral(lua, "v");
  lua_seti(lua, 1, 4);
  lua_getglobal(lua, "seen");
  lua_remove(lua, 1);
  BOOST_TEST(take_values(lua) == "negated 3 joined name 9 4v");
}

BOOST_AUTO_TEST_CASE(userdata_keep_their_blocks_and_user_values) {
  for (const std::size_t size : {0, 24, 5000}) {
    void* block = lua_newuserdatauv(lua, size, 2);
    std::memset(block, 7, size);
    lua_gc(lua, LUA_GCCOLLECT);
    lua_pushfstring(lua, "made after %d", static_cast<int>(size));
    BOOST_TEST(lua_setiuservalue(lua, 1, 2) == 1);
    lua_pushnil(lua);
    BOOST_TEST(lua_setiuservalue(lua, 1, 3) == 0);
    lua_gc(lua, LUA_GCSTEP, 0);
    BOOST_TEST(lua_touserdata(lua, 1) == block);
    BOOST_TEST(lua_rawlen(lua, 1) == size);
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(block) % alignof(double) == 0U);
    BOOST_TEST(std::string(static_cast<char*>(block), size) == std::string(size, 7));
    BOOST_TEST(lua_getiuservalue(lua, 1, 1) == LUA_TNIL);
    BOOST_TEST(lua_getiuservalue(lua, 1, 2) == LUA_TSTRING);
    BOOST_TEST(lua_getiuservalue(lua, 1, 3) == LUA_TNONE);
    lua_remove(lua, 1);
    BOOST_TEST(take_values(lua) == "nil made after " + std::to_string(size) + " nil");
  }
}

BOOST_AUTO_TEST_CASE(finalizers_run_though_no_script_does) {
  static int finalized = 0;
  finalized = 0;
  luaL_newmetatable(lua, "counted");
  lua_pushcclosure(
      lua,
      [](lua_State*) {
        ++finalized;
        return 0;
      },
      0);
  lua_setfield(lua, -2, "__gc");
  for (int made = 0; made < 20'000 && finalized == 0; ++made) {
    lua_newuserdatauv(lua, 1000, 0);
    luaL_setmetatable(lua, "counted");
    lua_pop(lua, 1);
  }
  BOOST_TEST(finalized > 0);
}

BOOST_AUTO_TEST_CASE(c_functions_are_values) {
  lua_pushcfunction(lua, return_nothing);
  lua_pushcfunction(lua, return_nothing);
  BOOST_TEST(lua_rawequal(lua, 1, 2) == 1);
  BOOST_TEST((lua_tocfunction(lua, 1) == return_nothing));
  lua_settop(lua, 0);

  lua_pushinteger(lua, 10);
  lua_pushcclosure(
      lua,
      [](lua_State* lua) {
        lua_pushfstring(lua, "%I", lua_tointeger(lua, lua_upvalueindex(1)) + 1);
        lua_copy(lua, -1, lua_upvalueindex(1));
        lua_pushboolean(lua, lua_isnone(lua, lua_upvalueindex(2)));
        return 2;
      },
      1);
  lua_setglobal(lua, "count");
  BOOST_TEST(run("for _ = 1, 1000 do count() end return count()") == "1011 true");
}

BOOST_AUTO_TEST_CASE(library_functions_have_addresses) {
  lua_getglobal(lua, "select");
  const lua_CFunction select = lua_tocfunction(lua, 1);
  lua_pushcfunction(lua, select);
  BOOST_TEST(lua_rawequal(lua, 1, 2) == 1);
  lua_pushcclosure(lua, select, 2);
  lua_setglobal(lua, "copy");
  BOOST_TEST(run("return copy(2, 'a', 'b')") == "b");
}

BOOST_AUTO_TEST_CASE(the_registry_names_the_globals_and_the_main_thread) {
  lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  BOOST_TEST(lua_tothread(lua, 1) == lua);
  lua_newtable(lua);
  lua_pushinteger(lua, 5);
  lua_setfield(lua, -2, "only");
  lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
  lua_settop(lua, 0);
  BOOST_TEST(run("return only, print") == "5 nil");
}

BOOST_AUTO_TEST_CASE(threads_copy_the_extra_space) {
  std::memcpy(lua_getextraspace(lua), "extra..", LUA_EXTRASPACE);
  BOOST_TEST(std::memcmp(lua_getextraspace(lua_newthread(lua)), "extra..", LUA_EXTRASPACE) == 0);
}

BOOST_AUTO_TEST_CASE(a_new_state_has_only_the_libraries_that_it_opens) {
  lua_State* bare = luaL_newstate();
  lua_pushglobaltable(bare);
  lua_pushnil(bare);
  BOOST_TEST(lua_next(bare, 1) == 0);
  lua_pushliteral(bare, "");
  BOOST_TEST(lua_getmetatable(bare, -1) == 0);
  luaL_requiref(bare, "string", luaopen_string, 0);
  lua_settop(bare, 0);
  load(bare, "return ('x'):rep(2), string, print");
  lua_call(bare, 0, LUA_MULTRET);
  BOOST_TEST(take_values(bare) == "xx nil nil");
  lua_close(bare);
}

BOOST_AUTO_TEST_CASE(chunks_are_dumped_and_loaded_in_pieces) {
  std::string chunk;
  load(lua, "return 6 * 7");
  const lua_Writer append = [](lua_State*, const void* bytes, std::size_t size, void* text) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
    return 0;
  };
  BOOST_TEST(lua_dump(lua, append, &chunk, 1) == 0);
  lua_settop(lua, 0);
  const lua_Reader by_bytes = [](lua_State*, void* data, std::size_t* size) {
    std::string_view& rest = *static_cast<std::string_view*>(data);
    *size = rest.empty() ? 0 : 1;
    return std::exchange(rest, rest.substr(*size)).data();
  };
  std::string_view rest = chunk;
  BOOST_TEST(lua_load(lua, by_bytes, &rest, "=dump", "b") == LUA_OK);
  lua_call(lua, 0, 1);
  rest = chunk;
  BOOST_TEST(lua_load(lua, by_bytes, &rest, "=dump", "t") == LUA_ERRSYNTAX);
  const lua_Reader failing = [](lua_State* lua, void*, std::size_t*) -> const char* {
    luaL_error(lua, "unreadable");
    return nullptr;
  };
  BOOST_TEST(lua_load(lua, failing, nullptr, nullptr, nullptr) == LUA_ERRRUN);
  BOOST_TEST(take_values(lua) == "42 attempt to load a binary chunk (mode is 't') unreadable");
}

BOOST_AUTO_TEST_CASE(warnings_come_in_pieces) {
  std::string heard;
  lua_setwarnf(
      lua,
      [](void* text, const char* piece, int continues) {
        static_cast<std::string*>(text)->append(piece).append(continues != 0 ? "+" : ".");
      },
      &heard);
  lua_warning(lua, "direct", 0);
  run("warn('a', 'b') setmetatable({}, { __gc = function() error('bad', 0) end })");
  lua_gc(lua, LUA_GCCOLLECT);
  lua_setwarnf(lua, nullptr, nullptr);
  BOOST_TEST(heard == "direct.a+b.error in +__gc+ (+bad+).");
}

BOOST_AUTO_TEST_CASE(an_allocator_counts_and_limits_memory) {
  Quota none{.limit = 100};
  BOOST_TEST(lua_newstate(Quota::allocate, &none) == nullptr);

  Quota quota{.limit = 2'000'000};
  lua_State* limited = lua_newstate(Quota::allocate, &quota);
  luaL_openlibs(limited);
  load(limited, "local all = {} for i = 1, 1e6 do all[i] = ('x'):rep(5000) .. i end");
  BOOST_TEST(lua_pcall(limited, 0, 0, 0) == LUA_ERRMEM);
  lua_gc(limited, LUA_GCCOLLECT);
  load(limited, "kept = ('x'):rep(5e5) return pcall(string.rep, 'x', 1e7)");
  lua_call(limited, 0, 2);
  BOOST_TEST(take_values(limited) == "not enough memory false not enough memory");
  lua_gc(limited, LUA_GCCOLLECT);
  BOOST_TEST((quota.used > 500'000 && quota.used < 700'000));
  lua_close(limited);
  BOOST_TEST(quota.used == 0U);
}

BOOST_AUTO_TEST_CASE(a_panic_function_may_jump_back) {
  static std::jmp_buf back;
  lua_atpanic(lua, [](lua_State*) -> int { std::longjmp(back, 1); });
  if (setjmp(back) == 0) {
    load(lua, "error('unprotected', 0)");
    lua_call(lua, 0, 0);
    BOOST_FAIL("the call returned");
  }
  BOOST_TEST(lua_tostring(lua, -1) == "unprotected");
  lua_settop(lua, 0);
  BOOST_TEST(run("return 1") == "1");
}

BOOST_AUTO_TEST_SUITE_END()

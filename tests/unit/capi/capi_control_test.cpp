// The C API's calls, errors, yields and hooks. These tests also run on liblua5.4.
#include <sys/time.h>

#include <csignal>
#include <stdexcept>

#include "capi_host.h"

namespace {

// Returns the whole stack, then how the call ended and the context.
int report(lua_State* lua, int status, lua_KContext context) {
  lua_pushfstring(lua, "status=%d/%d", status, static_cast<int>(context));
  return lua_gettop(lua);
}

int call(lua_State* lua) {
  lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
  return lua_gettop(lua);
}

int call_k(lua_State* lua) {
  lua_callk(lua, lua_gettop(lua) - 1, 2, 7, report);
  return report(lua, LUA_OK, 0);
}

// Takes a handler or nil, then the function.
int pcall_k(lua_State* lua) {
  const int handler = lua_isnil(lua, 1) ? 0 : 1;
  const lua_KFunction finish = [](lua_State* lua, int status, lua_KContext context) {
    return report(lua, status, context) - 1;
  };
  return finish(lua, lua_pcallk(lua, lua_gettop(lua) - 2, LUA_MULTRET, handler, 8, finish), 0);
}

int count_down(lua_State* lua, int /*status*/, lua_KContext left) {
  if (left == 0) return report(lua, LUA_OK, 0);
  lua_settop(lua, 0);
  lua_pushinteger(lua, left);
  return lua_yieldk(lua, 1, left - 1, count_down);
}

struct Calls : CApiHost {
  Calls() {
    define("call", call);
    define("callk", call_k);
    define("pcallk", pcall_k);
    define("yield", [](lua_State* lua) { return lua_yield(lua, lua_gettop(lua)); });
    run(R"(
      -- Resumes with "r1", "r2"... and gives all that was yielded and returned.
      function drive(body, ...)
        local thread, seen, count = coroutine.create(body), {}, 0
        local function note(_, ...)
          for i = 1, select("#", ...) do seen[#seen + 1] = tostring((select(i, ...))) end
        end
        note(coroutine.resume(thread, ...))
        while coroutine.status(thread) == "suspended" do
          count = count + 1
          note(coroutine.resume(thread, "r" .. count))
        end
        return table.concat(seen, " ")
      end
      function closer(action) return setmetatable({}, { __close = action }) end)");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(capi_control, Calls)

BOOST_AUTO_TEST_CASE(errors_cross_c_frames) {
  define("index", [](lua_State* lua) { return lua_getfield(lua, 1, "key"), 1; });
  BOOST_TEST(run("return pcall(call, call, error, 'deep')") == "false deep");
  BOOST_TEST(run("index(nil)") == "error: attempt to index a nil value");
  BOOST_TEST(run("return pcall(call, 5)") == "false attempt to call a number value");
  BOOST_TEST(run("local function f() call(f) end return (select(2, pcall(f)):match('C stack "
                 "overflow'))") == "C stack overflow");
  BOOST_TEST(
      run("return drive(function() for _ = 1, 500 do pcall(call, error) end return yield() end)") ==
      "r1");
  BOOST_TEST(run("return xpcall(call, function() return debug.getinfo(3, 'l').currentline end, "
                 "function()\n error() end)") == "false 2");
}

BOOST_AUTO_TEST_CASE(results_are_adjusted) {
  for (const int wanted : {0, 1, 3, 1000}) {
    load(lua, "return 1, 2");
    luaL_checkstack(lua, wanted, nullptr);
    lua_call(lua, 0, wanted);
    BOOST_TEST(lua_gettop(lua) == wanted);
    lua_settop(lua, 0);
  }
}

BOOST_AUTO_TEST_CASE(a_failing_handler_has_its_own_status) {
  load(lua, "error('again')");
  load(lua, "error('first')");
  BOOST_TEST(lua_pcall(lua, 0, 0, 1) == LUA_ERRERR);
}

BOOST_AUTO_TEST_CASE(recursion_goes_as_deep_as_the_stack_has_slots) {
  BOOST_TEST(run("local depth = 0 local function f() depth = depth + 1 f() end pcall(f) return "
                 "depth > 999000") == "true");
}

BOOST_AUTO_TEST_CASE(yields_need_continuations) {
  BOOST_TEST(run("return drive(call, yield)") == "attempt to yield across a C-call boundary");
  BOOST_TEST(run("callk(yield)") == "error: attempt to yield from outside a coroutine");
  BOOST_TEST(run("return drive(callk, math.abs, -1)") == "1 nil status=0/0");
  BOOST_TEST(run("return drive(callk, yield, 'a')") == "a r1 nil status=1/7");
  BOOST_TEST(run("return drive(callk, callk, function() yield(1) return yield(2), 3, 4 end)") ==
             "1 2 r2 3 status=1/7");
  BOOST_TEST(
      run("return drive(callk, function() return drive(callk, yield, 'inner'), yield() end)") ==
      "inner r1 nil status=1/7 r1 status=1/7");
  BOOST_TEST(run("return drive(pcall, callk, function() yield() error('late', 0) end)") ==
             "false late");
}

BOOST_AUTO_TEST_CASE(a_continuation_may_yield_again) {
  define("count_down",
         [](lua_State* lua) { return count_down(lua, LUA_OK, lua_tointeger(lua, 1)); });
  BOOST_TEST(run("return drive(count_down, 3)") == "3 2 1 r3 status=0/0");
  BOOST_TEST(run("return drive(count_down, 1000):sub(-18)") == "1 r1000 status=0/0");
}

BOOST_AUTO_TEST_CASE(a_protected_continuation_takes_errors) {
  BOOST_TEST(run("return pcallk(nil, error, 'e')") == "e status=2/0");
  BOOST_TEST(run("return drive(pcallk, nil, error, 'e')") == "e status=2/8");
  BOOST_TEST(run("return drive(pcallk, nil, yield, 1)") == "1 r1 status=1/8");
  BOOST_TEST(run("return drive(pcallk, string.upper, function() yield(1) error('e', 0) end)") ==
             "1 E status=2/8");
  BOOST_TEST(run(R"(return drive(pcallk, nil, function()
                      local first <close> = closer(function(_, e) error(e .. yield("closing"), 0) end)
                      error("e", 0) end))") == "closing er1 status=2/8");
}

BOOST_AUTO_TEST_CASE(hot_code_calls_c) {
  define("double",
         [](lua_State* lua) { return lua_pushinteger(lua, 2 * luaL_checkinteger(lua, 1)), 1; });
  BOOST_TEST(run(R"(local function sum() local total = 0
                      for i = 1, 3000 do total = total + double(i) + call(double, 1) + (i % 1000 == 0 and #callk(yield) or 0) end
                      return total end
                    return drive(sum))") == "9009006");
}

BOOST_AUTO_TEST_CASE(hot_code_calls_the_metamethods_of_userdata) {
  define("userdata", [](lua_State* lua) {
    lua_newuserdatauv(lua, 0, 0);
    lua_insert(lua, 1);
    return lua_setmetatable(lua, 1);
  });
  BOOST_TEST(run(R"(
    local total = 0
    local meta = { __index = function(_, key) return key == "one" and 1 or key end, __sub = rawequal,
                   __newindex = function(_, key, value) total = total + (key == "two" and 2 or key) - value end,
                   __len = function() return 3 end, __mul = function(left) return left end }
    local object = userdata(meta)
    local function work()
      for i = 1, 2000 do
        object[i + 1], object.two = i, 1
        total = total + object.one + object[2] + #object + 4 * object + (object - object and 5 or 0)
      end
      return total
    end
    local first = work()
    meta.__index = { one = 0, [2] = 0 }
    local second = work()
    meta.__newindex = nil
    return first, second, (select(2, pcall(work)):match("attempt to index a userdata value")))") ==
             "34000 62000 attempt to index a userdata value");
}

BOOST_AUTO_TEST_CASE(slots_are_closed) {
  define("hold", [](lua_State* lua) {
    lua_toclose(lua, 1);
    const std::string_view how = lua_tostring(lua, 2);
    if (how == "pop") lua_settop(lua, 0);
    if (how == "closeslot") lua_closeslot(lua, 1);
    if (how == "error") lua_error(lua);
    if (how == "yield") return lua_yield(lua, 0);
    lua_pushstring(lua, lua_getglobal(lua, "closed") == LUA_TNIL ? "open" : "closed");
    return 1;
  });
  run("function try(how) closed = nil; local _, result = pcall(hold, closer(function(_, e) closed "
      "= tostring(e) end), how) return result, closed end");
  BOOST_TEST(run("return try 'return'") == "open nil");
  BOOST_TEST(run("return try 'pop'") == "closed nil");
  BOOST_TEST(run("return try 'closeslot'") == "closed nil");
  BOOST_TEST(run("return try 'error'") == "error error");
  BOOST_TEST(run("return drive(try, 'yield'), closed") == "r1 nil nil");
  BOOST_TEST(run("return drive(hold, closer(function() yield('in close') end), 'return')") ==
             "in close closed");
  BOOST_TEST(run("hold(1)") == "error: variable '(C temporary)' got a non-closable value");
}

BOOST_AUTO_TEST_CASE(a_host_resumes_and_reuses_threads) {
  lua_State* thread = lua_newthread(lua);
  int count = 0;
  BOOST_TEST(lua_resume(thread, lua, 0, &count) == LUA_ERRRUN);
  BOOST_TEST(take_values(thread) == "cannot resume dead coroutine");
  for (int round = 0; round < 2; ++round) {
    load(thread, "return coroutine.yield(..., {}), 'end'");
    lua_pushliteral(thread, "in");
    BOOST_TEST(lua_resume(thread, lua, 1, &count) == LUA_YIELD);
    BOOST_TEST((count == 2 && lua_status(thread) == LUA_YIELD));
    lua_gc(lua, LUA_GCCOLLECT);
    lua_pop(thread, count);
    lua_pushfstring(thread, "round %d", round);
    lua_gc(lua, LUA_GCSTEP, 0);
    BOOST_TEST(lua_resume(thread, nullptr, 1, &count) == LUA_OK);
    BOOST_TEST(take_values(thread) == "round " + std::to_string(round) + " end");
  }

  load(thread,
       "local _ <close> = closer(function(_, e) error(e .. '!', 0) end)\nerror('failed', 0)");
  BOOST_TEST(lua_resume(thread, lua, 0, &count) == LUA_ERRRUN);
  lua_Debug record;
  BOOST_TEST((lua_getstack(thread, 1, &record) && lua_getinfo(thread, "l", &record) &&
              record.currentline == 2));
  BOOST_TEST(lua_resetthread(thread) == LUA_ERRRUN);
  BOOST_TEST(take_values(thread) == "failed!");

  load(thread, "return 'by a script'");
  lua_setglobal(lua, "thread");
  BOOST_TEST(run("return coroutine.status(thread), coroutine.resume(thread)") ==
             "suspended true by a script");
}

BOOST_AUTO_TEST_CASE(the_main_thread_can_be_resumed) {
  int count = 0;
  load(lua, "return yield(1) + 1");
  BOOST_TEST(lua_resume(lua, nullptr, 0, &count) == LUA_YIELD);
  BOOST_TEST(lua_resume(lua, nullptr, 1, &count) == LUA_OK);
  BOOST_TEST(take_values(lua) == "2");
}

// As event loops do, which run callbacks on the main thread whichever one is waiting.
BOOST_AUTO_TEST_CASE(any_thread_can_be_called_on) {
  define("call_on", [](lua_State* lua) {
    lua_State* other = lua_tothread(lua, 1);
    lua_xmove(lua, other, 1);
    lua_pushinteger(lua, lua_pcall(other, 0, 1, 0));
    lua_xmove(other, lua, 1);
    return 2;
  });
  BOOST_TEST(run(R"(local main = coroutine.running()
    return drive(function()
      local waiting, kept = coroutine.running(), {}
      yield(call_on(main, function() collectgarbage() return coroutine.status(waiting) .. tostring(coroutine.running() == main) end))
      kept = { "young" }
      collectgarbage("step")
      yield(call_on(main, function() error(drive(yield, kept[1]), 0) end))
      return call_on(coroutine.create(print), yield)
    end))") == "0 normaltrue 2 young r1 2 attempt to yield across a C-call boundary");
}

BOOST_AUTO_TEST_CASE(frames_and_variables_are_described) {
  define("look", [](lua_State* lua) {
    lua_Debug record;
    lua_getstack(lua, 1, &record);
    lua_getinfo(lua, "nSlut", &record);
    lua_pushfstring(lua, "%s %s %s %s:%d %d", record.namewhat, record.name, record.what,
                    record.short_src, record.currentline, record.nparams);
    lua_pushstring(lua, lua_getlocal(lua, &record, 1));
    lua_pushinteger(lua, 9);
    lua_setlocal(lua, &record, 1);
    return 3;
  });
  BOOST_TEST(run("local function f(x)\n local a, b, c = look() return a, b, c, x end return "
                 "table.concat({ f(4) }, '|')") == "local f Lua test:2 1|4|x|9");

  load(lua, "local a, b = 1, 2 return function() return a end, function() return b end");
  lua_call(lua, 0, 2);
  BOOST_TEST(lua_upvalueid(lua, 1, 1) != lua_upvalueid(lua, 2, 1));
  lua_upvaluejoin(lua, 1, 1, 2, 1);
  BOOST_TEST(lua_upvalueid(lua, 1, 1) == lua_upvalueid(lua, 2, 1));
  lua_pushinteger(lua, 3);
  BOOST_TEST(lua_setupvalue(lua, 2, 1) == "b");
  BOOST_TEST(lua_getupvalue(lua, 1, 2) == nullptr);
  lua_pop(lua, 1);
  lua_call(lua, 0, 1);
  BOOST_TEST(take_values(lua) == "3");
}

BOOST_AUTO_TEST_CASE(hooks_see_events_and_pass_to_new_threads) {
  static std::string events;
  events.clear();
  load(lua, "local function f()\nreturn 1\nend\ncoroutine.wrap(f)()");
  lua_sethook(
      lua,
      [](lua_State* lua, lua_Debug* record) {
        lua_getinfo(lua, "S", record);
        if (record->linedefined != 1) return;
        events += record->event == LUA_HOOKLINE   ? std::to_string(record->currentline)
                  : record->event == LUA_HOOKCALL ? "("
                                                  : ")";
      },
      LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE, 0);
  lua_call(lua, 0, 0);
  BOOST_TEST(events == "(2)");
  BOOST_TEST(run("return (debug.gethook())") == "external hook");
}

BOOST_AUTO_TEST_CASE(a_hook_set_from_c_stops_a_hot_loop) {
  define("arm", [](lua_State* lua) {
    lua_sethook(
        lua, [](lua_State* lua, lua_Debug*) { luaL_error(lua, "stopped"); }, LUA_MASKCOUNT, 100);
    return 0;
  });
  BOOST_TEST(run("for i = 1, math.huge do if i == 5000 then arm() end end") == "error: stopped");
}

BOOST_AUTO_TEST_CASE(a_hook_set_by_a_signal_handler_stops_a_hot_loop) {
  static lua_State* target = nullptr;
  target = lua;
  const auto old_handler = std::signal(SIGVTALRM, [](int) {
    lua_sethook(
        target, [](lua_State* lua, lua_Debug*) { luaL_error(lua, "stopped"); }, LUA_MASKCOUNT, 1);
  });
  const itimerval soon{{}, {0, 20'000}};
  setitimer(ITIMER_VIRTUAL, &soon, nullptr);
  BOOST_TEST(run("while true do end") == "error: stopped");
  std::signal(SIGVTALRM, old_handler);
}

BOOST_AUTO_TEST_CASE(a_hook_may_yield) {
  lua_State* thread = lua_newthread(lua);
  lua_sethook(thread, [](lua_State* lua, lua_Debug*) { lua_yield(lua, 0); }, LUA_MASKCOUNT, 1);
  load(thread, R"(local function spread(...) return ... end
                  local total = 0
                  for i = 1, 20 do total = total + select("#", spread(i, {}, callk(spread))) end
                  return total)");
  int yields = 0;
  int count = 0;
  for (; lua_resume(thread, lua, 0, &count) == LUA_YIELD; ++yields) lua_gc(lua, LUA_GCSTEP, 0);
  BOOST_TEST(yields > 100);
  BOOST_TEST(take_values(thread) == "100");
}

// Which way errors leave C++ functions is the difference between each pair of libraries.
BOOST_AUTO_TEST_CASE(errors_are_exceptions_only_with_the_library_for_cpp) {
  static bool was_caught = false;
  was_caught = false;
  define("watch", [](lua_State* lua) {
    try {
      return call(lua);
    } catch (...) {
      was_caught = true;
      throw;
    }
  });
  BOOST_TEST(run("watch(error, 'e')") == "error: e");
  const std::string_view program = boost::unit_test::framework::master_test_suite().argv[0];
  BOOST_TEST(was_caught == program.ends_with("c++"));
}

BOOST_AUTO_TEST_CASE(a_hosts_exception_becomes_an_error,
                     *boost::unit_test::precondition([](auto /*test*/) {
                       return std::string_view(lua_ident).find("Ember") != std::string_view::npos;
                     })) {
  define("throw", [](lua_State*) -> int { throw std::runtime_error("thrown"); });
  BOOST_TEST(run("return drive(pcall, call, throw)") == "false thrown");
}

BOOST_AUTO_TEST_SUITE_END()

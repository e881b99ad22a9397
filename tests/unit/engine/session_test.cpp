// What sessions promise beneath the embedding API.
#include "engine/session.h"

#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "runtime/c_function.h"
#include "runtime/operations.h"

using namespace ember;

namespace {

// It allocates every kind of object, and some of them in places that are hard to leave.
constexpr std::string_view sample = R"lua(
  local parts = {}
  local function note(...) parts[#parts + 1] = table.concat({...}, ",") end
  local Point = {} Point.__index = Point
  function Point:sum() return self.x + self.y end
  for i = 1, 4 do note(setmetatable({x = i, y = 2, [i + 0.5] = true}, Point):sum()) end
  local function deep(n) if n == 0 then return 0 end return 1 + deep(n - 1) end
  local numbers = coroutine.wrap(function(n)
    local guard <close> = setmetatable({}, {__close = function() note("closed") end})
    for i = 1, n do coroutine.yield(function() return i + deep(60) end) end
  end)
  note(numbers(2)(), numbers()()) numbers()
  note(select(2, xpcall(error, function(e) return e.text .. "!" end, {text = "oops"})))
  note((("abc"):rep(20):gsub("b", function(b) return b:upper() .. 1 end):sub(1, 4)))
  local list = {3, 1, 2} table.sort(list, function(a, b) return tostring(a) > tostring(b) end)
  note(table.unpack(list))
  note(load(string.dump(load "return ('%5.1f'):format(...)"))(2))
  note(require("ember.json").encode(require("ember.json").decode '{"a": [1, "two"]}'))
  setmetatable({}, {__gc = function() local garbage = {} end}) collectgarbage()
  return table.concat(parts, " "))lua";
constexpr std::string_view sample_result =
    R"(3 4 5 6 61,62 closed oops! aB1c 3,2,1   2.0 {"a":[1,"two"]})";

Completion run_sample(Session& session, std::string& result) {
  session.reset_budgets();
  return session.protect([&] {
    Thread& thread = session.thread();
    const std::size_t slot = thread.size();
    session.push_chunk(sample, "=sample", session.backend());
    thread.call(slot, 1);
    result = thread.pop().as_string()->view();
  });
}

// Runs a chunk that is given the C function as `...`, and returns a string.
std::string run_with(Session& session, CFunction function, std::string_view chunk) {
  std::string result;
  const Completion end = session.protect([&] {
    Thread& thread = session.thread();
    const std::size_t slot = thread.size();
    session.push_chunk(chunk, "=chunk", session.backend());
    thread.push(light_c_function(session.state(), function));
    thread.call(slot, 1);
    result = thread.pop().as_string()->view();
  });
  return end.diagnostic ? "failed: " + end.diagnostic->message : result;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(session)

BOOST_AUTO_TEST_CASE(any_allocation_may_fail) {
  for (const BackendKind backend : {BackendKind::vm, BackendKind::walker}) {
    std::uint64_t failing = 1;
    for (;; ++failing) {
      SessionOptions options;
      options.gc_stress = true;
      Session session(options, backend);
      Heap& heap = session.state().heap;
      std::string result;
      heap.allocations_until_failure = failing;
      const Completion first = run_sample(session, result);
      if (heap.allocations_until_failure != 0) break;

      BOOST_TEST_CONTEXT("allocation " << failing << " on backend " << static_cast<int>(backend)) {
        BOOST_REQUIRE(first.diagnostic);
        BOOST_REQUIRE(first.diagnostic->kind == DiagnosticKind::memory_budget);
        heap.collect(Heap::Scope::full);
        heap.set_stress(false);
        BOOST_REQUIRE(run_sample(session, result).succeeded());
        BOOST_REQUIRE_EQUAL(result, sample_result);
        BOOST_REQUIRE(session.close().succeeded());
      }
    }
    BOOST_TEST(failing > 100);
  }
}

BOOST_AUTO_TEST_CASE(a_requested_interrupt_is_one_catchable_error) {
  const CFunction request = [](lua_State* handle) {
    thread_of(handle).state.meter.request_interrupt_error();
    return 0;
  };
  for (const BackendKind backend : {BackendKind::vm, BackendKind::walker}) {
    Session session({}, backend);
    BOOST_TEST(run_with(session, request, R"lua(
      local request = ...
      local _, message = pcall(function()
        for i = 1, math.huge do if i % 5000 == 0 then request() end end
      end)
      for _ = 1, 3e6 do end
      return message)lua") == "interrupted!");
  }
}

#if defined(__x86_64__)
BOOST_AUTO_TEST_CASE(a_compiled_loop_that_calls_c_stays_compiled) {
  Session session({});
  std::vector<std::string> events;
  session.state().traces.jit = true;
  session.state().traces.write = [&](std::string_view line) { events.emplace_back(line); };
  const CFunction identity = [](lua_State* /*handle*/) { return 1; };
  BOOST_TEST(run_with(session, identity, R"lua(
    local identity, total = ..., 0
    for i = 1, 200000 do total = total + identity(i) end
    return tostring(total))lua") == "20000100000");
  BOOST_REQUIRE(!events.empty());
  BOOST_TEST(events[0].starts_with("jit: compiled"));
  BOOST_TEST(events.size() <= 2U);  // Only the code after the loop may need an exit.
}
#endif

BOOST_AUTO_TEST_SUITE_END()

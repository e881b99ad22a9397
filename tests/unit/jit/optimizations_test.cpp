// Each optimisation, seen in the IR of a snippet: what is gone when it is on is there when it is
// off.
#include <set>

#include "snippet.h"
#include "support/format.h"

using namespace ember::jit;
using testing::Snippet;

namespace {

struct Case {
  std::string_view optimization;
  std::string_view source;
  std::string_view counted;  // In the loop.
  int when_on;
  std::string_view also_off{};  // In both runs, since it would do the same work.
  std::uint32_t threshold = 20;
};

// clang-format off
constexpr std::array cases = {
    Case{"constant-folding", "local n = 0 for i = 1, 99 do n = n ~ i * 8 end return n", "multiply", 0},
    Case{"value-numbering", "local n = 0 for i = 1, 99 do n = n + i * i + i * i end return n", "multiply", 1},
    Case{"check-elimination",
         "local t, n = {x = 1}, 0 for i = 1, 99 do n = n + t.x + t.x end return n", "guard", 0, "hoisting"},
    Case{"early-type-checks",
         "local t, n = {}, 0.5 for i = 1, 99 do t[i] = i / 2 end "
         "for i = 1, 99 do local x = t[i] t[i] = x n = n + x end return n", "reinterpret", 0, "typed-items"},
    Case{"type-prediction",
         "local t, n = {{x = 0.5}, {y = 0, x = 1.5}, {x = 2.5}}, 0.5 "
         "for i = 1, 99 do local x = t[i % 2 * 2 + 1].x local y = t[i % 2 + 1].x n = n + y + x end return n", "select", 2},
    Case{"load-forwarding",
         "local t, n = {x = 1}, 0 for i = 1, 99 do t.x = i n = n + t.x end return n", "load", 0},
    Case{"alias-analysis",
         "local t, n = {x = 1}, 0 for i = 1, 99 do local u = {x = i} n = n + t.x + u.x end return n", "load", 0, "hoisting"},
    Case{"watched-constants",
         "scale = 4 local n = 0 for i = 1, 99 do n = n + i * scale end return n", "multiply", 0},
    Case{"watched-constants",
         "local file, n = io.stdout, 0 for i = 1, 99 do n = n + (file.write and 1 or 2) end return n", "call", 0},
    Case{"alike-shapes",
         "local t, n = {{x = 1, y = 2}, {x = 3, z = 4}}, 0 "
         "for i = 1, 99 do local p = t[i % 2 + 1] p.x = p.x + 1 n = n + p.x end return n", "branch", 1},
    Case{"barrier-elimination",
         "local all, name = {}, 'x' for i = 1, 99 do all = {name .. i} end return #all", "branch equal [", 0},
    Case{"typed-items",
         "local t, n = {}, 0 for i = 1, 99 do t[i] = i end for i = 1, 99 do n = n + t[i] end return n", "]:1", 0},
    Case{"inlining",
         "local function twice(x) return 2 * x end local n = 0 for i = 1, 99 do n = n + twice(i) end return n", "leave", 0},
    Case{"several-callees",
         "local steps, n = {function(x) return x + 1 end, function(x) return x + 2 end}, 0 "
         "for i = 1, 99 do n = steps[i % 2 + 1](n) end for i = 1, 99 do n = steps[i % 2 + 1](n) end return n", "leave", 0},
    Case{"frame-reuse",
         "local function twice(t) table.sort(t) table.sort(t) return t[1] end "
         "local t, n = {2, 1}, 0 for i = 1, 99 do n = n + twice(t) end return n", "+32]:8", 4},
    Case{"intrinsics", "local n = 0 for i = 1, 99 do n = n + math.abs(i - 50) end return n", "call", 0},
    Case{"in-place-calls", "local n = 0 for i = 1, 99 do n = n + #('x'):rep(i % 3) end return n", "leave", 0},
    Case{"loop-peeling", "local t, n = {x = 1}, 0 for i = 1, 99 do n = n + t.x end return n", "guard", 0, "hoisting"},
    Case{"carried-memory", "local t = {n = 0} for i = 1, 99 do t.n = t.n + i end return t.n", "load", 0},
    Case{"float-loops",
         "local function f(n) for i = 1, 9 do if i % 3 == 0 then n = n / 2 else n = n + 1 end end return n end "
         "local function g(n) if n > 0 then return g(n - 1) + f(n) end return 0 end return g(99)",
         "reinterpret", 0, "inlining"},
    Case{"rare-calls",
         "local n = 0 for i = 1, 999 do if i % 400 == 1 then table.sort({}) end n = n + i end return n", "[base", 0, "", 300},
    Case{"phi-removal", "local n, same = 0, 0 for i = 1, 99 do n = n + same + i same = n end return n + same", "(phi)", 2},
    Case{"dead-code", "local n = 0 for i = 1, 99 do local unused = i * i n = n + i end return n", "multiply", 0},
    Case{"allocation-sinking",
         "local n = 0 for i = 1, 99 do local p = {x = i, y = {i}} n = n + p.x + p.y[1] end return n", "allocate", 0},
    Case{"partial-escapes",
         "local p = {x = 0} for i = 1, 99 do p = {x = p.x + i} end return p.x", "allocate", 0},
    Case{"hoisting",
         "local t, n = {x = 3}, 0 for i = 1, 99 do if i % 2 == 0 then n = n + t.x end end return n", "guard", 0},
    Case{"range-checks",
         "local t, n = {}, 0 for i = 1, 99 do t[i] = i end for i = 2, 99 do n = n + t[i - 1] end return n", "guard", 0},
    Case{"dead-stores", "local t = {} for i = 1, 99 do t[1] = {x = i, y = i, z = i} end return t[1].z", "+16]:8", 1},
    Case{"operand-fusion",
         "local t, n = {}, 0 for i = 1, 99 do t[i] = i end for i = 1, 99 do n = n + t[i] end return n", "load", 1, "typed-items"},
};
// clang-format on

}  // namespace

BOOST_AUTO_TEST_SUITE(optimizations, *boost::unit_test::precondition(testing::has_jit))

BOOST_AUTO_TEST_CASE(each_one_removes_something_and_changes_no_result) {
  // Vectors add code, and have tests of their own.
  std::set<std::string_view> covered = {"vectors"};
  for (const auto& [optimization, source, counted, when_on, also_off, threshold] : cases) {
    BOOST_TEST_CONTEXT(optimization) {
      ember::SessionOptions options;
      options.jit_threshold = threshold;
      const Snippet on(source, std::string(also_off), options);
      const Snippet off(
          source, std::string(optimization) + (also_off.empty() ? "" : ",") + std::string(also_off),
          options);
      const Snippet plain = testing::interpreted(source);
      BOOST_TEST(on.count_in_loop(counted) == when_on);
      BOOST_TEST(on.count_in_loop(counted) < off.count_in_loop(counted));
      for (const Snippet* compiled : {&on, &off}) {
        BOOST_TEST(compiled->result == plain.result);
        BOOST_TEST(compiled->instructions == plain.instructions);
      }
    }
    covered.insert(optimization);
  }
  for (const std::string_view name : optimization_names)
    BOOST_TEST(covered.contains(name), name << " has no case");
}

BOOST_AUTO_TEST_CASE(a_test_of_a_value_does_not_make_its_place_unknown) {
  const Snippet snippet(R"(
    local t, n = {{x = 1}, {x = 0.5}}, 0.5
    for i = 1, 99 do local p = t[i % 2 + 1] n = n + p.x * 2 + p.x * 3 end return n)");
  BOOST_TEST(snippet.count_in_loop("+8]:1") == 1);
  BOOST_TEST(snippet.result == "370.5");
}

BOOST_AUTO_TEST_CASE(a_metamethod_is_inlined_though_a_collection_is_due) {
  const Snippet snippet(R"(
    local metatable = {__add = function(_, number) return number end}
    local object, n = setmetatable({}, metatable), 0
    collectgarbage("incremental", 100, 1000, 1)
    local garbage = {}
    for i = 1, 15 do garbage[i] = ("x"):rep(1e5) end
    collectgarbage "stop"
    garbage = ("y"):rep(9e6)
    collectgarbage "restart"
    for i = 1, 99 do n = n + (object + i) end
    return n)");
  BOOST_TEST(snippet.count_in_loop("leave") == 0);
  BOOST_TEST(snippet.result == "4950");
}

BOOST_AUTO_TEST_CASE(a_call_that_meets_one_more_function_goes_on_to_it) {
  // The later functions come while the call is sampling, after it has stopped, and beyond its
  // limit.
  for (const auto& [period, count] : {std::pair{100, 3}, {1, 3}, {100, 6}}) {
    const std::string source = ember::formatted(R"(
      local steps, n = {{}}, 0
      for i = 1, 6 do steps[i] = load("return ... , " .. i) end
      for i = 1, 3000 do
        local _, step = steps[i // {} % (i < 1000 and 2 or {}) + 1](n)
        n = n * 3 + step
      end
      return n)",
                                                period, count);
    const Snippet snippet(source);
    const Snippet plain = testing::interpreted(source);
    BOOST_TEST(snippet.result == plain.result);
    BOOST_TEST(snippet.instructions == plain.instructions);
  }
}

BOOST_AUTO_TEST_CASE(a_field_that_is_used_as_either_number_needs_no_look_at_the_metatable) {
  constexpr std::string_view source = R"(
    local points, n = {{x = 1}, {x = 0.5}}, 0.5
    for i = 1, 99 do n = n + points[i % 2 + 1].x end
    return n)";
  BOOST_TEST(Snippet(source).count_in_loop("select") == 0);
  BOOST_TEST(Snippet(source, "type-prediction").count_in_loop("select") == 1);

  const Snippet inherits(R"(
    local points, n = {{x = 1}, {x = 0.5}, setmetatable({x = 0}, {__index = {x = 100}})}, 0.5
    points[3].x = nil
    for i = 1, 99 do n = n + points[i % 2 + 1 + i // 99].x end
    return n)");
  BOOST_TEST(inherits.result == "174.0");
}

BOOST_AUTO_TEST_CASE(a_rounded_float_is_not_converted_back) {
  const Snippet snippet(R"(
    local x, inverse = -0.5, 0
    for _ = 1, 99 do x = x * 0.5; inverse = 1 / math.ceil(x) end
    return inverse)");
  BOOST_TEST(snippet.count_in_loop("to_float") == 0);
  BOOST_TEST(snippet.result == "inf");
}

BOOST_AUTO_TEST_CASE(what_libraries_of_classes_do_needs_no_call) {
  const auto sources = std::to_array<std::string_view>({
      R"(local static = setmetatable({}, {__index = function(_, key) return #key end})
         local class, n = setmetatable({}, {__index = static}), 0
         for i = 1, 99 do n = n + class.size end return n)",
      R"(local metatable = {__eq = function(a, b) return a.x == b.x end}
         local t, n = {}, 0
         for i = 1, 3 do t[i] = setmetatable({x = i % 2}, metatable) end
         for i = 0, 99 do if t[1] == t[i % 3 + 1] then n = n + 1 end end return n)",
      R"(local list, n = setmetatable({}, {__index = {}}), 0
         for i = 1, 99 do list[i] = i end
         for _ = 1, 15 do for _, item in ipairs(list) do n = n + item end end return n)",
  });
  for (const std::string_view source : sources) {
    BOOST_TEST_CONTEXT(source) {
      const Snippet snippet(source);
      const Snippet plain = testing::interpreted(source);
      BOOST_TEST(snippet.count_in_loop("leave") == 0);
      BOOST_TEST(snippet.count_in_loop("= call") == 0);
      BOOST_TEST(snippet.result == plain.result);
      BOOST_TEST(snippet.instructions == plain.instructions);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_key_that_inlining_makes_constant_is_read_as_a_field) {
  const Snippet snippet(R"(
    local function get(t, key) return t[key] end
    local n = 0 for i = 1, 99 do n = n + get({x = i, y = 1}, "x") end return n)");
  BOOST_TEST(snippet.count_in_loop("allocate") == 0);
  BOOST_TEST(snippet.result == "4950");
}

BOOST_AUTO_TEST_CASE(the_least_of_two_floats_stays_in_their_registers) {
  const Snippet snippet(R"(
    local low, high = 0.0, -0.0
    for i = 1, 99 do
      local x = i % 2 == 0 and 0 / 0 or i * 0.0
      low, high = math.min(low, -x), math.max(high, x)
    end
    return low .. " " .. high)");
  BOOST_TEST(snippet.count_in_loop("minimum") == 1);
  BOOST_TEST(snippet.count_in_loop("maximum") == 1);
  BOOST_TEST(snippet.result == "\"0.0 -0.0\"");
}

BOOST_AUTO_TEST_CASE(a_load_is_not_reused_past_a_store_through_another_name) {
  const Snippet snippet(R"(
    local a = {x = 1} local b = a
    local n = 0 for i = 1, 99 do n = n + a.x b.x = i n = n + a.x end return n)");
  BOOST_TEST(snippet.count_in_loop("= load ") >= 1);
  BOOST_TEST(snippet.result == "9802");
}

BOOST_AUTO_TEST_CASE(a_load_is_not_reused_past_a_library_function_that_writes) {
  const Snippet snippet(R"(
    local t, n = {x = 1}, 0
    for i = 1, 99 do n = n + t.x rawset(t, "x", i) n = n + t.x end return n)");
  BOOST_TEST(snippet.count_in_loop("= load ") >= 1);
  BOOST_TEST(snippet.result == "9802");
}

BOOST_AUTO_TEST_CASE(an_object_that_is_kept_is_allocated) {
  const Snippet snippet("local all = {} for i = 1, 99 do all[1] = {i} end return all[1][1]");
  BOOST_TEST(snippet.count_in_loop("allocate") == 1);
}

BOOST_AUTO_TEST_CASE(an_exit_makes_sunk_objects_that_hold_each_other) {
  const Snippet snippet(R"(
    for i = 1, 99 do
      local a = {other = false, n = i} local b = {other = a} a.other = b
      if i == 90 then return tostring(a.other.other == a and b.other.n) end
    end)");
  BOOST_TEST(snippet.count_in_loop("allocate") == 0);
  BOOST_TEST(snippet.result == "\"90\"");
}

BOOST_AUTO_TEST_CASE(an_object_stays_sunk_across_an_inner_loop) {
  const Snippet snippet(R"(
    local function sum(i) local p, n = {x = i}, 0 for j = 1, 3 do n = n + j end return n + p.x end
    local n = 0 for i = 1, 99 do n = n + sum(i) end return n)");
  BOOST_TEST(snippet.count("allocate") == 0);
  BOOST_TEST(snippet.result == "5544");
}

BOOST_AUTO_TEST_CASE(a_closure_that_does_not_escape_is_sunk) {
  const Snippet snippet(
      "local n = 0 for i = 1, 99 do local j = i n = n + (function() return j end)() end return n");
  BOOST_TEST(snippet.count_in_loop("allocate") + snippet.count_in_loop("leave") == 0);
}

BOOST_AUTO_TEST_CASE(comparing_a_type_s_name_tests_the_tag) {
  const Snippet snippet(R"(
    local t, n = {1, "x"}, 0
    for i = 1, 99 do if type(t[i % 2 + 1]) == "string" then n = n + 1 end end return n)");
  BOOST_TEST(snippet.count_in_loop("*8+0]") == 0);
  BOOST_TEST(snippet.result == "50");
}

BOOST_AUTO_TEST_CASE(an_unknown_name_is_refused) {
  BOOST_CHECK_THROW(Optimizations::without("inlining,unrolling"), ember::DiagnosticError);
}

BOOST_AUTO_TEST_SUITE_END()

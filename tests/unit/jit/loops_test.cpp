// What the loop optimiser must leave alone, and the loops that become vectors.
#include "snippet.h"
#include "support/format.h"

using namespace ember::jit;
using testing::Snippet;

namespace {

constexpr std::string_view arrays = R"(
  local function filled(n, scale) local t = {} for i = 1, n do t[i] = i * scale end return t end
)";

// Runs it compiled, and checks the result and the count against the interpreter.
Snippet checked(std::string_view source) {
  const std::string whole = std::string(arrays) + std::string(source);
  Snippet compiled(whole);
  const Snippet plain = testing::interpreted(whole);
  BOOST_TEST(compiled.result == plain.result);
  BOOST_TEST(compiled.instructions == plain.instructions);
  return compiled;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(loops, *boost::unit_test::precondition(testing::has_jit))

BOOST_AUTO_TEST_CASE(items_that_are_computed_from_items_become_vectors) {
  for (const char* scale : {"0.1", "3"}) {
    const std::string source =
        ember::formatted("local a, b, k = filled(99, {0}), filled(99, {0}), {0}", scale) + R"(
      for n = 1, 99 do for i = 1, n do a[i] = a[i] + b[i] - k end end return a[1] .. a[50] .. a[99])";
    BOOST_TEST(checked(source).count(".vector") == 6);
    BOOST_TEST(Snippet(std::string(arrays) + source, "vectors").count(".vector") == 0);
  }
}

BOOST_AUTO_TEST_CASE(vectors_are_skipped_where_one_pass_feeds_the_next) {
  const Snippet snippet = checked(R"(
    local a = filled(60, 0.5)
    local function shift(to, from, by) for i = 10, 50 do to[i] = from[i + by] * 0.75 + 1 end end
    for n = 1, 99 do shift(a, a, n % 13 - 6) end return a[12] .. a[31] .. a[50])");
  BOOST_TEST(snippet.count(".vector") > 0);
}

BOOST_AUTO_TEST_CASE(a_sum_is_never_reordered) {
  const Snippet snippet = checked(
      "local a, s = filled(99, 0.1), 0.0 for i = 1, 99 do s = s + a[i] a[i] = s end return s");
  BOOST_TEST(snippet.count(".vector") == 0);
}

BOOST_AUTO_TEST_CASE(an_item_is_carried_to_the_next_pass) {
  const Snippet snippet = checked(
      "local a = filled(99, 0.5) for i = 2, 99 do a[i] = a[i - 1] * 0.5 + a[i] end return a[99]");
  BOOST_TEST(snippet.count_in_loop("load") == 1);
}

BOOST_AUTO_TEST_CASE(a_range_that_ends_outside_the_array_fails_at_the_right_pass) {
  checked(R"(
    local a, reached = filled(40, 1), 0
    local function sum(last) local s = 0 for i = 1, last do reached = i s = s + a[i] end return s end
    for n = 1, 99 do sum(40) end
    return tostring(pcall(sum, 45)) .. reached)");
}

BOOST_AUTO_TEST_CASE(a_load_stays_behind_the_test_that_makes_it_safe) {
  checked(R"(
    local function sum(t)
      local s = 0
      for i = 1, 9 do if i > 1 then if type(t) == "table" then s = s + t.x end end end
      return s
    end
    local s = 0 for n = 1, 99 do s = s + sum(n % 2 == 0 and {x = n} or n) end return s)");
}

BOOST_AUTO_TEST_CASE(an_outer_loop_does_not_repeat_its_checks) {
  const Snippet snippet = checked(R"(
    local t, s = {x = 2}, 0
    for i = 1, 999 do s = s + t.x for j = 1, 2 do s = s + j end end return s)");
  BOOST_TEST(snippet.count("+16]:8 0x") == 1);
}

BOOST_AUTO_TEST_CASE(an_object_is_made_only_on_the_path_that_keeps_it) {
  const Snippet snippet = checked(R"(
    local kept, s = {false}, 0
    for i = 1, 99 do local p = {x = i} s = s + p.x if i % 8 == 0 then kept[1] = p end end
    return s + kept[1].x)");
  BOOST_TEST(snippet.position_in_loop("allocate") > snippet.position_in_loop("branch"));
}

BOOST_AUTO_TEST_CASE(objects_from_two_branches_are_sunk) {
  const Snippet snippet = checked(R"(
    local s = 0
    for i = 1, 99 do
      do local p if i % 2 == 0 then p = {x = i, y = 1} else p = {x = 2, y = i} end s = s + p.x * p.y end
    end
    return s)");
  BOOST_TEST(snippet.count_in_loop("allocate") == 0);
}

BOOST_AUTO_TEST_CASE(an_object_whose_fields_branch_is_sunk) {
  const Snippet snippet = checked(R"(
    local s = 0
    for i = 1, 99 do local p = {x = i % 2 == 0 and i or 1, y = i % 3 == 0 and 2 or i} s = s + p.x * p.y end
    return s)");
  BOOST_TEST(snippet.count_in_loop("allocate") == 0);
}

BOOST_AUTO_TEST_CASE(an_object_under_two_names_stays_one_object) {
  checked(R"(
    local p, same = {x = 0}, 0
    local q = p
    for i = 1, 199 do
      if i % 3 == 0 then p = {x = i} q = p elseif i % 3 == 1 then q = {x = i} end
      if i > 150 and p == q then same = same + 1 end
    end
    return same)");
}

BOOST_AUTO_TEST_CASE(select_reads_varargs_in_place) {
  const Snippet snippet = checked(R"(
    local function sum(...) local s = 0 for i = 1, select("#", ...) do s = s + select(i, ...) end return s end
    return sum(table.unpack(filled(99, 1))))");
  BOOST_TEST(snippet.count_in_loop("call") + snippet.count_in_loop("leave") == 0);
}

BOOST_AUTO_TEST_CASE(a_larger_callee_is_inlined_only_once_it_is_very_hot) {
  const auto count_calls = [](int passes) {
    ember::SessionOptions options;
    options.jit_threshold = 100;
    const Snippet snippet(R"(
      local function f(x) return (x * 3 + 1) % 7 + (x * 5 + 2) % 11 + (x * 7 + 3) % 13 + (x + 4) % 17 end
      local n = 0 for i = 1, )" +
                              std::to_string(passes) + " do n = n + f(i) end return n",
                          "", options);
    return snippet.count_in_loop("leave");
  };
  BOOST_TEST(count_calls(120) == 1);
  BOOST_TEST(count_calls(9999) == 0);
}

BOOST_AUTO_TEST_SUITE_END()

// `math.fmod` and `table.unpack`, whose lowerings cover only some of their arguments.
#include "snippet.h"
#include "support/format.h"

using namespace ember::jit;
using testing::Snippet;

namespace {

void check(std::string_view body, bool makes_call) {
  BOOST_TEST_CONTEXT(body) {
    const std::string source = ember::formatted(
        "local short, long, n = {{ 1, 2.5, 3 }}, {{ ('x'):rep(40):byte(1, -1) }}, 0 "
        "for i = 1, 299 do {} end return n",
        body);
    const Snippet compiled(source);
    const Snippet plain = testing::interpreted(source);
    BOOST_TEST((compiled.count_in_loop("call") > 0) == makes_call);
    BOOST_TEST(compiled.result == plain.result);
    BOOST_TEST(compiled.instructions == plain.instructions);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(number_and_list_intrinsics, *boost::unit_test::precondition(testing::has_jit))

BOOST_AUTO_TEST_CASE(fmod_of_natural_numbers_is_a_division) {
  check("n = n * 3 + math.fmod(i, 7) + math.fmod(1000, i)", false);
  check("n = n * 3 + math.fmod(-i, 7)", true);
  check("n = n * 3 + math.fmod(i, -7)", true);
}

BOOST_AUTO_TEST_CASE(unpack_of_a_few_items_is_loads) {
  check("local a, b = table.unpack(short) n = n + a * b", false);
  check("n = n + select('#', table.unpack(long, 1, 3))", false);
  check("local a, b = table.unpack(long) n = n + a * b", true);
  check("local a, b, c, d = table.unpack(short) n = n + (d or c)", true);
}

BOOST_AUTO_TEST_SUITE_END()

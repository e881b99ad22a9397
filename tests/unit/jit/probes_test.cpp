// The IR of coverage's probes.
#include "coverage/coverage.h"
#include "snippet.h"

namespace ember::jit::testing {

BOOST_AUTO_TEST_SUITE(probes, *boost::unit_test::precondition(has_jit))

BOOST_AUTO_TEST_CASE(the_lines_of_one_block_share_an_increment) {
  constexpr std::string_view source = R"(
    local a, b, c = 0, 0, 0
    for i = 1, 100 do
      a = a + i
      b = b ~ a
      c = c + b
    end
    return c)";
  SessionOptions options;
  options.coverage =
      std::make_shared<coverage::Coverage>(coverage::Coverage::Chunks::files_and_named);
  const Snippet plain(source);
  const Snippet covered(source, "", options);
  BOOST_TEST(covered.count_in_loop("store") == plain.count_in_loop("store") + 1);
  BOOST_TEST(covered.result == plain.result);
  BOOST_TEST(covered.instructions == plain.instructions);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ember::jit::testing

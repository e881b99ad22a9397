// The compiler's bound on work and memory.
#include "graph_fixture.h"
#include "jit/ir/passes.h"
#include "snippet.h"
#include "support/format.h"

using namespace ember::jit;

BOOST_AUTO_TEST_SUITE(compiler_budget)

BOOST_FIXTURE_TEST_CASE(a_pass_that_never_mentions_it_is_stopped, testing::GraphFixture) {
  const auto endless_pass = [&] {
    while (graph.is_constant(zero)) {
    }
  };
  std::int64_t work = 0;
  {
    const Budget budget({.work = 1000, .bytes = 1000}, &work);
    BOOST_CHECK_THROW(endless_pass(), OverBudget);
  }
  BOOST_TEST(work > 1000);
  BOOST_CHECK_NO_THROW(remove_dead_code(graph));
}

BOOST_AUTO_TEST_CASE(memory_counts_while_it_is_held) {
  const Budget budget({.work = 1'000'000, .bytes = 1000});
  for (int round = 0; round < 10; ++round) BOOST_CHECK_NO_THROW(Vector<char>(900));
  const Vector<char> held(900);
  BOOST_CHECK_THROW(Vector<char>(900), OverBudget);
}

// Each exit would have to make every one of the tables.
BOOST_AUTO_TEST_CASE(code_past_it_stays_interpreted,
                     *boost::unit_test::precondition(testing::has_jit)) {
  const auto with_tables = [](int count) {
    std::string source = "local n = 0 for i = 1, 50 do local t = i ";
    for (int made = 0; made < count; ++made)
      source += ember::formatted("t = {{t}} n = n + 0 // (i + {}) ", made);
    return source + "n = n + 1 end return n";
  };
  const testing::Snippet small(with_tables(5));
  const testing::Snippet large(with_tables(600));
  BOOST_TEST(small.compilations == 1);
  BOOST_TEST(large.compilations == 0);
  BOOST_TEST(large.result == "50");
}

BOOST_AUTO_TEST_SUITE_END()

// What the builder simplifies, and what it must not.
#include "graph_fixture.h"

using namespace ember::jit;

BOOST_FIXTURE_TEST_SUITE(builder, testing::GraphFixture)

BOOST_AUTO_TEST_CASE(constants_fold) {
  BOOST_TEST(ir.binary(Operation::multiply, ir.word(6), ir.word(7)) == ir.word(42));
  const Ref value = unknown();
  BOOST_TEST(ir.add(ir.add(value, 5), -5) == value);
  BOOST_TEST(
      node_text(graph, ir.binary(Operation::multiply, ir.word(8), value)).find("shift_left") !=
      std::string::npos);
}

BOOST_AUTO_TEST_CASE(adding_zero_to_a_double_is_kept) {
  const Ref value = ir.as_type(Type::floating, unknown());  // It may be -0.0.
  BOOST_TEST(ir.binary(Operation::add, value, ir.floating(0)) != value);
}

BOOST_AUTO_TEST_CASE(a_value_is_reused_only_where_it_dominates) {
  const Ref value = unknown();
  const Ref before = ir.add(value, 1);
  const auto [left, right] = ir.branch(is_zero(unknown()));
  enter(left);
  const Ref in_left = ir.add(value, 2);
  BOOST_TEST(ir.add(value, 1) == before);
  enter(right);
  BOOST_TEST(ir.add(value, 2) != in_left);
}

BOOST_AUTO_TEST_CASE(a_branch_settles_its_test_until_the_ways_meet) {
  const BlockIndex start = ir.current_block();
  const Ref value = unknown();
  const Test is_seven{Condition::equal, value, ir.word(7)};
  const auto [yes, no] = ir.branch(is_seven);
  enter(yes);
  BOOST_TEST((ir.decide(is_seven) == true));
  BOOST_TEST(ir.add(value, 1) == ir.word(8));
  enter(no);
  BOOST_TEST((ir.decide(!is_seven) == true));
  BOOST_TEST(ir.resolve(value) == value);
  enter(ir.new_block(start));
  BOOST_TEST(!ir.decide(is_seven).has_value());
}

BOOST_AUTO_TEST_CASE(doubles_that_are_equal_are_not_the_same) {
  const Ref value = ir.as_type(Type::floating, unknown());
  BOOST_TEST(!ir.decide({Condition::equal, value, value}).has_value());  // It may be NaN.
  ir.assume({Condition::equal, value, ir.floating(0)});
  BOOST_TEST(ir.resolve(value) == value);
}

BOOST_AUTO_TEST_SUITE_END()

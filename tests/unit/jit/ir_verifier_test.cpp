// Each case plants one fault, which the verifier must name.
#include "graph_fixture.h"

using namespace ember::jit;

namespace {

struct Planted : testing::GraphFixture {
  void expect_fault(std::string_view text) const {
    BOOST_TEST(fault().find(text) != std::string::npos, "the verifier said: " << fault());
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ir_verifier, Planted)

BOOST_AUTO_TEST_CASE(a_block_without_an_end) {
  unknown();
  expect_fault("terminator");
}

BOOST_AUTO_TEST_CASE(a_value_from_the_other_branch) {
  const auto [left, right] = ir.branch(is_zero(unknown()));
  enter(left);
  const Ref value = unknown();
  leave();
  enter(right);
  guard(is_zero(unknown()), {value});
  leave();
  expect_fault("not defined there");
}

BOOST_AUTO_TEST_CASE(a_value_from_before_a_call) {
  const Ref value = unknown();
  leave();
  enter(ir.new_block(root_block));
  graph.block(ir.current_block()).continuation = reinterpret_cast<ember::VmInstruction*>(this);
  ir.store({frame_base}, value);
  leave();
  expect_fault("not defined there");
}

BOOST_AUTO_TEST_CASE(a_value_that_was_removed) {
  const Ref value = unknown();
  ir.store({frame_base}, value);
  leave();
  graph[value] = {.block = graph[value].block};
  expect_fault("signature");
}

BOOST_AUTO_TEST_CASE(a_word_added_to_a_double) {
  ir.binary(Operation::add, ir.floating(1), unknown());
  leave();
  expect_fault("signature");
}

BOOST_AUTO_TEST_CASE(a_guard_without_an_exit) {
  graph[guard(is_zero(unknown()))].exit = Node::no_exit;
  leave();
  expect_fault("must have an exit");
}

BOOST_AUTO_TEST_CASE(a_jump_with_the_wrong_values) {
  const BlockIndex header = begin_loop({zero});
  check_fuel();
  ir.jump(header, {ir.floating(1)});
  expect_fault("do not match the phis");
}

BOOST_AUTO_TEST_CASE(a_loop_that_no_budget_could_stop) {
  ir.jump(begin_loop({}));
  expect_fault("without checking the fuel");
}

BOOST_AUTO_TEST_SUITE_END()

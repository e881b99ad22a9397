// Each pass, on a graph that is made by hand.
#include "jit/ir/passes.h"

#include "graph_fixture.h"
#include "jit/compiler.h"

using namespace ember::jit;

BOOST_FIXTURE_TEST_SUITE(passes, testing::GraphFixture)

BOOST_AUTO_TEST_CASE(phis_that_never_change_or_that_copy_another_go) {
  const Ref fixed = unknown();
  const BlockIndex header = begin_loop({fixed, zero, zero});
  const List<Ref> phis = graph.block(header).phis;
  for (const Ref phi : phis) ir.store({frame_base, 8 * std::int64_t{phi}}, phi);
  const Ref next = ir.add(phis[1], 1);
  check_fuel();
  ir.jump(header, {phis[0], next, next});

  remove_trivial_phis(graph);
  remove_dead_code(graph);
  BOOST_TEST(fault() == "");
  BOOST_TEST((graph.block(header).phis == List<Ref>{phis[1]}));
}

BOOST_AUTO_TEST_CASE(dead_code_goes_but_what_an_exit_needs_stays) {
  const Ref value = unknown();
  ir.binary(Operation::multiply, value, value);
  guard(is_zero(unknown()), {ir.binary(Operation::bit_xor, value, unknown())});
  const BlockIndex header = begin_loop({zero});
  const Ref unused_counter = ir.add(graph.block(header).phis[0], 1);
  check_fuel();
  ir.jump(header, {unused_counter});

  remove_dead_code(graph);
  BOOST_TEST(fault() == "");
  BOOST_TEST(count(Operation::multiply) + count(Operation::add) + count(Operation::phi) == 0);
  BOOST_TEST(count(Operation::bit_xor) == 1);
}

BOOST_AUTO_TEST_CASE(an_exit_makes_a_sunk_object_as_it_was_then) {
  const Ref object = allocate();
  const Ref early = unknown();
  const Ref late = unknown();
  ir.store({object, 8}, early);
  const Ref exit = guard(is_zero(early), {object});
  ir.store({object, 16}, late);
  leave();

  sink_allocations(graph);
  BOOST_TEST(fault() == "");
  BOOST_TEST(count(Operation::allocate) + count(Operation::store) == 0);
  List<Ref> needed;
  graph.visit_exit_inputs(exit, [&](Ref value) { needed.push_back(value); });
  BOOST_TEST((needed == List<Ref>{zero, early}));
}

BOOST_AUTO_TEST_CASE(an_object_that_escapes_takes_its_contents_with_it) {
  const Ref inner = allocate();
  ir.store({inner, 8}, zero);
  const Ref outer = allocate();
  ir.store({outer, 8}, inner);
  ir.store({frame_base}, ir.add(outer, 16));
  leave();

  sink_allocations(graph);
  BOOST_TEST(count(Operation::allocate) == 2);
}

BOOST_AUTO_TEST_CASE(shared_sunk_objects_are_visited_once_each) {
  constexpr std::size_t depth = 60;
  Ref object = zero;
  for (std::size_t level = 0; level < depth; ++level) {
    const Ref pair = allocate();
    ir.store({pair, 8}, object);
    ir.store({pair, 16}, object);
    object = pair;
  }
  const Ref exit = guard(is_zero(unknown()), {object});
  leave();

  const Budget budget({.work = 100'000, .bytes = 1 << 20});
  sink_allocations(graph);
  remove_dead_code(graph);
  BOOST_TEST(graph.sunk_objects_at(exit).size() == depth);
}

BOOST_AUTO_TEST_CASE(a_store_is_dead_only_if_nothing_could_see_it) {
  const Ref object = unknown();
  const Test test = is_zero(unknown());
  ir.store({object}, ir.word(1));  // Dead.
  ir.store({object}, ir.word(2));
  guard(test);
  ir.store({object}, ir.word(3));
  unknown();
  ir.store({object}, ir.word(4));
  ir.store({object}, ir.word(5), 1);
  leave();

  remove_dead_stores(graph);
  BOOST_TEST(fault() == "");
  BOOST_TEST(count(Operation::store) == 4);
}

BOOST_AUTO_TEST_CASE(a_load_is_not_put_off_past_a_store) {
  const Ref before = unknown();
  ir.store({frame_base}, zero);
  const Ref after = unknown();
  guard(is_zero(before));
  guard(is_zero(after));
  leave();

  fuse_operands(graph);
  BOOST_TEST(fault() == "");
  BOOST_TEST(!graph[before].fused);
  BOOST_TEST(graph[after].fused);
}

BOOST_AUTO_TEST_CASE(a_fused_byte_is_compared_without_a_sign) {
  const Ref check = guard({Condition::less, ir.load({frame_base}, 1), ir.word(100)});
  leave();
  fuse_operands(graph);
  BOOST_TEST((graph[check].condition == Condition::below));
}

BOOST_AUTO_TEST_CASE(probes_and_barriers_expand_to_plain_nodes) {
  const Ref table = unknown();
  const Ref key = unknown();
  const Ref place = ir.append(
      {.operation = Operation::find_name, .type = Type::word, .inputs = {table, key, zero}});
  ir.store({place}, key);
  ir.append({.operation = Operation::barrier, .inputs = {table, unknown(), key}});
  leave();

  expand_runtime_operations(graph);
  BOOST_TEST(fault() == "");
  BOOST_TEST(count(Operation::find_name) + count(Operation::barrier) == 0);
  // The barrier's slow path, and the search of a dictionary that is growing.
  BOOST_TEST(count(Operation::call) == 2);
  BOOST_TEST((graph[place].operation == Operation::phi));
}

BOOST_AUTO_TEST_SUITE_END()

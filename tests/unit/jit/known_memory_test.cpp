// Load forwarding and alias analysis.
#include "jit/frontend/state/known_memory.h"

#include "graph_fixture.h"

using namespace ember::jit;

namespace {

struct MemoryFixture : testing::GraphFixture {
  bool knows(const Place& place) const { return memory.value_at(place).has_value(); }
  Place field(Ref table, int name) { return {Memory::field, table, ir.word(name)}; }

  FieldClasses classes;
  KnownMemory::Shared shared{ir, classes};
  KnownMemory memory{shared};
  const Ref first = unknown();
  const Ref second = unknown();
  const Ref shape = ir.word(1000);
  const Ref other_shape = ir.word(2000);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(known_memory, MemoryFixture)

BOOST_AUTO_TEST_CASE(a_store_is_forwarded_to_a_load) {
  memory.write({Memory::length, first}, second);
  BOOST_TEST((memory.word_at({Memory::length, first}) == second));
  BOOST_TEST(!knows({Memory::length, second}));
}

BOOST_AUTO_TEST_CASE(a_store_forgets_that_place_in_what_may_be_the_same_object) {
  for (const Place& place : {field(first, 1), field(first, 2), Place{Memory::metatable, first}})
    memory.note(place, zero);
  memory.write(field(second, 1), zero);
  BOOST_TEST(!knows(field(first, 1)));
  BOOST_TEST(knows(field(first, 2)));
  BOOST_TEST(knows({Memory::metatable, first}));
}

// Whichever of the two facts comes first, forgetting it must not make the other look safe.
BOOST_AUTO_TEST_CASE(a_new_shape_forgets_every_equal_shape) {
  for (const Ref written : {first, second}) {
    memory.forget(~MemorySet{0});
    memory.note({Memory::shape, first}, shape);
    memory.note({Memory::shape, second}, shape);
    memory.write({Memory::shape, written}, other_shape);
    BOOST_TEST(!knows({Memory::shape, written == first ? second : first}));
  }
}

BOOST_AUTO_TEST_CASE(only_shapes_that_are_known_to_differ_tell_tables_apart) {
  memory.note({Memory::shape, first}, shape);
  BOOST_TEST(memory.may_alias(first, second));
  memory.write({Memory::shape, second}, unknown());
  memory.note({Memory::shape, first}, shape);
  BOOST_TEST(memory.may_alias(first, second));
  memory.forget(~MemorySet{0});
  memory.note({Memory::shape, first}, shape);
  memory.note({Memory::shape, second}, other_shape);
  BOOST_TEST(!memory.may_alias(first, second));
}

BOOST_AUTO_TEST_CASE(a_new_object_differs_only_from_what_came_before) {
  const Ref object = allocate();
  BOOST_TEST(!memory.may_alias(first, object));
  BOOST_TEST(!memory.may_alias(allocate(), object));
  BOOST_TEST(memory.may_alias(unknown(), object));  // It may have been stored, and loaded again.
}

BOOST_AUTO_TEST_CASE(items_differ_if_their_indices_differ_by_a_constant) {
  const Ref index = unknown();
  const auto item = [&](Ref at) { return Place{Memory::item, first, at}; };
  const Ref unrelated = unknown();
  for (const Ref at : {index, unrelated, ir.word(3)}) memory.note(item(at), zero);
  memory.write(item(ir.add(index, 1)), zero);
  BOOST_TEST(knows(item(index)));
  BOOST_TEST(!knows(item(unrelated)));
  BOOST_TEST(!knows(item(ir.word(3))));
}

BOOST_AUTO_TEST_CASE(a_fact_is_forgotten_under_any_name_of_its_object) {
  memory.note(field(first, 1), zero);
  ir.assume({Condition::equal, first, ir.word(4096)});
  memory.write(field(ir.word(4096), 1), second);
  BOOST_TEST((memory.word_at(field(first, 1)) == second));
}

BOOST_AUTO_TEST_CASE(paths_keep_only_what_they_agree_on) {
  memory.note({Memory::shape, first}, shape);
  KnownMemory other = memory;
  memory.note({Memory::length, first}, ir.word(1));
  other.note({Memory::length, first}, ir.word(2));
  memory.keep_common_with(other);
  BOOST_TEST(knows({Memory::shape, first}));
  BOOST_TEST(!knows({Memory::length, first}));
}

BOOST_AUTO_TEST_SUITE_END()

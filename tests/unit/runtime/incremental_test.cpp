// Collecting in slices, pacing, and giving memory back. Work is counted, so nothing here is timed.
#include <boost/test/unit_test.hpp>
#include <vector>

#include "runtime/heap/verifier.h"
#include "runtime_fixture.h"

namespace ember {
namespace {

struct Sliced : testing::BareRuntime {
  Sliced() { heap.verifies = false; }

  // One that goes to the dictionary.
  static Value sparse_key(Integer index) { return Value::integer(-index); }
  void fill(Table* table, Integer count) {
    for (Integer index = 1; index <= count; ++index)
      table->set_item(state, index, new_table(state));
  }
  std::size_t steps_of_a_cycle() {
    std::size_t steps = 1;
    while (!heap.step(0)) ++steps;
    return steps;
  }

  Heap& heap = state.heap;
};

BOOST_FIXTURE_TEST_SUITE(incremental, Sliced)

BOOST_AUTO_TEST_CASE(a_larger_table_takes_more_steps_and_not_longer_ones) {
  heap.automatic = false;
  Table* table = rooted_table();
  std::vector<std::size_t> steps;
  for (const Integer length : {200'000, 800'000}) {
    for (Integer index = 1; index <= length; ++index) table->set_item(state, index, table);
    heap.collect(Heap::Scope::full);
    steps.push_back(steps_of_a_cycle());
  }
  BOOST_TEST(steps[0] >= 10U);
  BOOST_TEST(steps[1] > 3 * steps[0]);
}

BOOST_AUTO_TEST_CASE(the_multiplier_and_the_step_size_set_the_work_of_a_step) {
  fill(rooted_table(), 50'000);
  heap.automatic = heap.generational = false;
  const auto steps_with = [&](CollectorTuning tuning) {
    heap.tuning = tuning;
    heap.collect(Heap::Scope::full);
    return steps_of_a_cycle();
  };
  const std::size_t usual = steps_with({.step_size = 13});
  BOOST_TEST(3 * steps_with({.step_size = 15}) < usual);
  BOOST_TEST(3 * steps_with({.step_multiplier = 400, .step_size = 13}) < usual);
}

BOOST_AUTO_TEST_CASE(when_a_step_gives_true_what_died_before_the_steps_is_gone) {
  for (const bool generational : {true, false}) {
    heap.generational = generational;
    Table* holder = rooted_table();
    heap.collect(Heap::Scope::full);
    const std::size_t bytes_before = heap.bytes_in_use();
    holder->set_item(state, 1, new_table(state));
    fill(holder->get_item(1).as_table(), 60'000);
    holder->set_item(state, 1, {});
    steps_of_a_cycle();
    BOOST_TEST(heap.bytes_in_use() < bytes_before + 10'000);
  }
}

BOOST_AUTO_TEST_CASE(a_store_into_a_huge_table_costs_a_minor_collection_little) {
  Table* table = rooted_table();
  for (Integer index = 1; index <= 50'000; ++index) {
    table->set_item(state, index, table);
    table->set(state, sparse_key(index), table);
  }
  heap.collect(Heap::Scope::full);
  const std::size_t idle_work = heap.collect(Heap::Scope::minor);
  table->set_item(state, 777, new_table(state));
  table->set(state, sparse_key(777), new_table(state));
  BOOST_TEST(heap.collect(Heap::Scope::minor) < idle_work + 1000);
  BOOST_TEST(verify_heap(state).fault == "");
}

BOOST_AUTO_TEST_CASE(the_pause_bounds_the_heap_while_its_members_are_replaced) {
  constexpr Integer count = 100'000;
  Table* world = rooted_table();
  fill(world, count);
  const auto peak_with = [&](bool generational, std::uint16_t pause) {
    heap.generational = generational;
    heap.tuning.pause = pause;
    heap.collect(Heap::Scope::full);
    const std::size_t alive = heap.bytes_in_use();
    std::size_t peak = 0;
    for (Integer step = 0; step < 5 * count; ++step) {
      world->set_item(state, 1 + static_cast<Integer>(below(count)), new_table(state));
      if (step % 256 == 0) peak = std::max(peak, heap.bytes_in_use());
    }
    return static_cast<double>(peak) / static_cast<double>(alive);
  };
  BOOST_TEST(peak_with(true, 200) < 3.5);
  BOOST_TEST(peak_with(false, 200) < 2.7);
  BOOST_TEST(peak_with(false, 120) < 2.2);
  BOOST_TEST(peak_with(false, 400) > 3.7);
}

// Each swap may take an object from where the marker has yet to look to where it has looked.
BOOST_AUTO_TEST_CASE(objects_that_move_between_slices_survive) {
  constexpr Integer count = 60;
  const std::array holders{rooted_table(), rooted_table()};
  const auto key_of = [](Integer place) {
    return place % 2 == 0 ? Value::integer(place / 2 + 1) : sparse_key(place);
  };
  for (Table* holder : holders) {
    for (Integer place = 0; place < count; ++place)
      holder->set(state, key_of(place), new_table(state));
  }
  heap.set_collection_interval(1);
  heap.use_smallest_slices();
  for (int step = 0; step < 3000; ++step) {
    heap.generational = step < 2000;
    const Value key = key_of(static_cast<Integer>(below(count)));
    const Value other_key = key_of(static_cast<Integer>(below(count)));
    const Value moved = holders[0]->get(state, key);
    holders[0]->set(state, key, holders[1]->get(state, other_key));
    holders[1]->set(state, other_key, moved);
    Table* made = new_table(state);
    if (below(8) == 0) holders[below(2)]->set(state, key, made);
    if (step % 8 == 0) BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  }
  BOOST_TEST(heap.statistics().collections > 10U);
}

BOOST_AUTO_TEST_CASE(the_verifier_finds_an_old_object_hidden_behind_a_traced_one) {
  heap.automatic = false;
  Table* large = rooted_table();
  fill(large, 20'000);
  heap.collect(Heap::Scope::full);
  BOOST_REQUIRE(!heap.step(0));
  const Value last = large->item(large->length);
  BOOST_REQUIRE(Heap::needs_barrier(large, last));
  large->put_item(1, last);
  BOOST_TEST(verify_heap(state).fault ==
             "a table points to an unmarked table: a write barrier is missing");
  heap.item_barrier(large, 1, last);
  BOOST_TEST(verify_heap(state).fault == "");
}

BOOST_AUTO_TEST_CASE(a_huge_dictionary_keeps_its_keys_in_order_while_it_is_rebuilt) {
  Table* table = rooted_table();
  std::vector<bool> present(1);
  std::size_t checks_while_migrating = 0;
  const auto has_all_in_order = [&] {
    Value key;
    Value value;
    Integer position = 0;
    for (Integer index = 1; index < std::ssize(present); ++index) {
      if (table->get(state, sparse_key(index)).is_nil() == present[index]) return false;
      if (present[index] && !(table->advance(state, position, key, value) &&
                              key.as_integer() == -index && value.as_integer() == index))
        return false;
    }
    return !table->advance(state, position, key, value);
  };
  // It grows, then churns, and then shrinks.
  for (Integer index = 1; index <= 160'000; ++index) {
    table->set(state, sparse_key(index), Value::integer(index));
    present.push_back(true);
    for (Integer removals = index / 50'000 * 2; removals > 0; --removals) {
      const auto removed = 1 + static_cast<Integer>(below(index));
      table->set(state, sparse_key(removed), {});
      present[removed] = false;
    }
    if (index % 2000 != 0 || !table->dictionary->is_migrating) continue;
    ++checks_while_migrating;
    BOOST_REQUIRE(has_all_in_order());
    BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  }
  BOOST_TEST(has_all_in_order());
  BOOST_TEST(checks_while_migrating >= 3U);
}

BOOST_AUTO_TEST_CASE(free_pages_go_back_after_a_peak_without_being_asked_for) {
  Table* holder = rooted_table();
  holder->set_item(state, 1, new_table(state));
  fill(holder->get_item(1).as_table(), 400'000);
  const std::size_t peak = heap.footprint();
  holder->set_item(state, 1, {});
  for (int cycle = 0; cycle < 3; ++cycle) steps_of_a_cycle();
  for (int count = 0; count < 200'000; ++count) new_table(state);
  BOOST_TEST(heap.footprint() + heap.allocator.pages.idle_bytes() < peak / 3);
}

BOOST_AUTO_TEST_CASE(finalizers_come_due_a_few_at_a_time_and_keep_up) {
  std::size_t most_at_once = 0;
  std::size_t finalized = 0;
  constexpr std::size_t count = 100'000;
  for (std::size_t made = 0; made < count; ++made) {
    heap.mark_for_finalization(new_table(state));
    std::size_t due = 0;
    for (; heap.has_pending_finalizers(); ++due) heap.finalizers.take_due();
    most_at_once = std::max(most_at_once, due);
    finalized += due;
  }
  BOOST_TEST(most_at_once < 5000U);
  BOOST_TEST(finalized > count * 3 / 4);
}

BOOST_AUTO_TEST_CASE(strings_that_survive_a_minor_collection_in_slices_stay_interned) {
  constexpr Integer count = 25'000;
  Table* holder = rooted_table();
  heap.automatic = false;
  for (Integer index = 1; index <= count; ++index)
    holder->set_item(state, index, new_string(state, std::to_string(index)));
  while (!heap.step(0)) BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  BOOST_TEST(state.strings.young_count() == 0U);
  BOOST_TEST(new_string(state, "12345") == holder->get_item(12'345).as_string());
}

BOOST_AUTO_TEST_CASE(each_pause_is_counted_under_its_bound) {
  Pauses pauses;
  for (const double seconds : {0.00005, 0.0001, 0.002, 0.5}) pauses.add(seconds);
  BOOST_TEST(pauses.longest_seconds == 0.5);
  BOOST_TEST(pauses.distribution() ==
             "up to 0.1 ms: 2  0.3 ms: 0  1 ms: 0  3 ms: 1  10 ms: 0  longer: 1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

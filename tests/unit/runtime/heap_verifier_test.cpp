// Plants one fault at a time, to show that the heap's checks find it.
#include <boost/test/unit_test.hpp>
#include <cstring>

#include "runtime/heap/malloc_holes.h"
#include "runtime/heap/marker.h"
#include "runtime/heap/poison.h"
#include "runtime/heap/verifier.h"
#include "runtime_fixture.h"

namespace ember {
namespace {

// An old table with an array, a shape and a sound heap around it.
struct Sound : testing::BareRuntime {
  Sound() {
    state.heap.automatic = false;
    for (Integer index = 1; index <= 3; ++index) table->set_item(state, index, Value::integer(0));
    table->set_named(state, "x", Value::integer(0));
    state.heap.collect(Heap::Scope::minor);
    BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  }
  void expect(std::string_view fault) { BOOST_TEST(verify_heap(state).fault == fault); }
  Entry& entry_for(const Value& key) {
    table->set(state, key, Value::integer(0));
    return *table->dictionary->find_by_payload(key);
  }

  Table* table = rooted_table();
};

BOOST_FIXTURE_TEST_SUITE(heap_verifier, Sound)

BOOST_AUTO_TEST_CASE(finds_a_dropped_barrier) {
  table->put_item(1, new_table(state));
  expect("a table points to a young table: a write barrier is missing");
  state.heap.barrier(table, table->item(1));
  expect("");
}

BOOST_AUTO_TEST_CASE(finds_a_dropped_barrier_in_a_resource) {
  struct Holder : Userdata {
    void trace(Marker& marker) override { marker.mark_object(held); }
    Object* held = nullptr;
  };
  auto* holder = rooted(state.heap.make_resource<Holder>(0));
  state.heap.collect(Heap::Scope::minor);
  holder->held = new_string(state, "young");
  expect("a userdata points to a young string: a write barrier is missing");
}

BOOST_AUTO_TEST_CASE(finds_young_storage_without_a_barrier) {
  const std::size_t bytes = Table::item_bytes(table->item_capacity);
  auto* items = static_cast<std::uint64_t*>(state.heap.allocate(bytes));
  std::memcpy(items, table->items, bytes);
  table->items = items;
  expect("a table has a young cell: a write barrier is missing");
}

BOOST_AUTO_TEST_CASE(finds_a_barrier_switched_off) {
  table->needs_barrier = false;
  expect("a table disagrees with the remembered set about its barrier");
}

BOOST_AUTO_TEST_CASE(finds_a_wrong_tag) {
  table->slots[0] = Value(Tag::closure, Value(table).payload);
  expect("a table points to an object of the wrong kind");
}

BOOST_AUTO_TEST_CASE(finds_a_nil_at_the_end_of_an_array) {
  table->clear_item(3);
  expect("a table ends in a nil item");
}

BOOST_AUTO_TEST_CASE(finds_an_item_that_the_types_leave_out) {
  table->item_tags()[2] = Tag::boolean_true;
  expect("a table has an item that is not among its types");
}

BOOST_AUTO_TEST_CASE(finds_an_item_zero_that_the_types_deny) {
  table->put_item(0, Value::integer(1));
  expect("a table is wrong about having item 0");
}

BOOST_AUTO_TEST_CASE(finds_an_item_among_the_skipped_holes) {
  table->clear_item(1);
  table->items[1] = 3;
  table->flags |= Table::skips_holes;
  expect("a table would skip an item in a traversal");
}

BOOST_AUTO_TEST_CASE(finds_an_entry_that_continues_the_array) {
  entry_for(Value::integer(9)).key_payload = 4;
  expect("a table has an entry for a key that belongs in its array");
}

BOOST_AUTO_TEST_CASE(finds_an_entry_in_the_wrong_bucket) {
  entry_for(Value::integer(-2)).key_payload = static_cast<Unsigned>(-1);
  expect("a table cannot find one of its keys");
}

BOOST_AUTO_TEST_CASE(finds_a_shape_with_more_keys_than_slots) {
  Table* empty = rooted_table();
  empty->shape = table->shape;
  expect("a table has fewer slots than its shape has keys");
}

BOOST_AUTO_TEST_CASE(finds_a_metamethod_that_a_shape_hides) {
  table->set_named(state, "__index", table);
  table->shape->metamethods = 0;
  expect("a shape has the wrong metamethod bits");
}

BOOST_AUTO_TEST_CASE(finds_a_short_string_that_is_not_interned) {
  auto* string = new (state.heap.allocate(String(2).allocation_size())) String(2);
  std::copy_n("xx", 3, string->bytes);
  rooted(string);
  expect("a string is not interned");
}

BOOST_AUTO_TEST_CASE(a_freed_cell_is_poisoned_until_it_is_used_again,
                     *boost::unit_test::enable_if<checks_heap>()) {
  Table* dead = new_table(state);
  state.heap.collect(Heap::Scope::minor);
#ifdef EMBER_ADDRESS_SANITIZER
  BOOST_TEST(__asan_address_is_poisoned(dead) == 1);
  BOOST_TEST(__asan_address_is_poisoned(table) == 0);
  unpoison(dead, sizeof(Table));
#endif
  table->put_item(1, dead);
  expect("a table points to a freed cell");
}

BOOST_AUTO_TEST_CASE(an_interval_forces_collections_of_both_kinds) {
  std::vector<std::string> lines;
  state.traces.gc = true;
  state.traces.write = [&](std::string_view line) { lines.emplace_back(line); };
  state.heap.set_collection_interval(10);
  for (int count = 0; count <= 400; ++count) new_table(state);
  const auto is_full = [](const std::string& line) { return line.find("full") != line.npos; };
  BOOST_TEST(lines.size() == 40U);
  BOOST_TEST(std::count_if(lines.begin(), lines.end(), is_full) == 2);
}

BOOST_AUTO_TEST_CASE(blocks_pin_the_rest_of_their_pages) {
  BOOST_TEST(bytes_pinned_by({}) == 0U);
  BOOST_TEST(bytes_pinned_by({{4096, 4096}}) == 0U);
  BOOST_TEST(bytes_pinned_by({{4000, 200}}) == 8192U - 200);
  BOOST_TEST(bytes_pinned_by({{5000, 96}, {40'960, 4000}, {4096, 1000}}) == 3000U + 96);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

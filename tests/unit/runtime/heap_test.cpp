// The allocator, the collector, weak tables and the set of interned strings.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cstring>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "runtime/heap/verifier.h"
#include "runtime_fixture.h"

namespace ember {
namespace {

struct Collected : testing::BareRuntime {
  Table* weak_table(std::string_view mode) {
    Table* metatable = rooted_table();
    metatable->set_named(state, "__mode", new_string(state, mode));
    Table* table = rooted_table();
    table->set_metatable(state, metatable);
    return table;
  }
  std::size_t count_pairs(Table* table) {
    std::size_t count = 0;
    Value key;
    Value value;
    for (Integer position = 0; table->advance(state, position, key, value);) ++count;
    return count;
  }
  void collect_fully() { state.heap.collect(Heap::Scope::full); }
};

struct Cell {
  char* bytes;
  std::size_t size;
  char filling;
};

char* allocate(Allocator& allocator, std::size_t size) {
  if (size > Allocator::max_small_size) return static_cast<char*>(allocator.large.allocate(size));
  if (void* cell = allocator.try_allocate(size)) return static_cast<char*>(cell);
  const std::size_t size_class = Allocator::size_class(size);
  BOOST_REQUIRE((allocator.next_run(size_class) || allocator.grant(size_class, 7)));
  return static_cast<char*>(allocator.try_allocate(size));
}

void sweep_fully(Allocator& allocator) {
  Work budget = unlimited_work;
  allocator.begin_sweep();
  allocator.sweep(budget);
  allocator.pages.release(0, budget);
}

BOOST_FIXTURE_TEST_SUITE(heap, Collected)

BOOST_AUTO_TEST_CASE(each_size_gets_the_smallest_class_that_holds_it) {
  for (std::size_t size = 1; size <= Allocator::max_small_size; ++size) {
    const auto& sizes = Allocator::cell_sizes;
    BOOST_REQUIRE_EQUAL(sizes[Allocator::size_class(size)],
                        *std::lower_bound(sizes.begin(), sizes.end(), size));
  }
}

BOOST_AUTO_TEST_CASE(marked_cells_stay_intact_and_the_rest_are_used_again) {
  Allocator allocator;
  std::vector<Cell> kept;
  for (int round = 1; round <= 60; ++round) {
    const auto old_count = static_cast<std::ptrdiff_t>(kept.size());
    for (int count = 0; count < 1000; ++count) {
      const std::size_t size = 1 + below(below(8) == 0 ? 3000 : 200);
      const Cell cell{allocate(allocator, size), size, static_cast<char>(random())};
      BOOST_REQUIRE(reinterpret_cast<std::uintptr_t>(cell.bytes) % Allocator::granule == 0);
      std::memset(cell.bytes, cell.filling, size);
      kept.push_back(cell);
    }
    BOOST_REQUIRE(std::all_of(kept.begin(), kept.end(), [](const Cell& cell) {
      return std::string_view(cell.bytes, cell.size) == std::string(cell.size, cell.filling);
    }));

    // Marks are sticky: only a full collection can lose an old cell, or has to mark it again.
    const bool full = round % 5 == 0;
    const std::ptrdiff_t first = full ? 0 : old_count;
    kept.erase(std::remove_if(kept.begin() + first, kept.end(),
                              [&](const Cell&) { return below(4) != 0; }),
               kept.end());
    std::for_each(kept.begin() + first, kept.end(),
                  [&](const Cell& cell) { Allocator::mark(cell.bytes, cell.size, full); });
    full ? sweep_fully(allocator) : allocator.sweep_young();
    BOOST_REQUIRE_EQUAL(allocator.cells_in_use(), kept.size());
    BOOST_REQUIRE_LT(allocator.footprint(), 2U << 20);
  }
  BOOST_TEST(allocator.cells_allocated() == 60'000U);
  sweep_fully(allocator);
  BOOST_TEST(allocator.footprint() == 0U);
}

// A weak table that holds every node shows which of them the collector kept.
BOOST_AUTO_TEST_CASE(exactly_the_reachable_nodes_of_a_changing_graph_survive) {
  Table* nodes = weak_table("v");
  std::vector<std::map<Integer, Integer>> edges(2);  // By node, then by key. Node 1 is the root.
  nodes->set_item(state, 1, rooted_table());
  const auto find_reachable = [&] {
    std::vector<Integer> found{1};
    std::set<Integer> known{1};
    for (std::size_t index = 0; index < found.size(); ++index) {
      for (const auto& [key, target] : edges[found[index]]) {
        if (known.insert(target).second) found.push_back(target);
      }
    }
    return found;
  };

  state.heap.automatic = false;
  for (int round = 1; round <= 60; ++round) {
    std::vector<Integer> usable = find_reachable();
    for (int step = 0; step < 200; ++step) {
      // The root grows large enough to be traced in pieces, as items and as a dictionary.
      const Integer source = below(3) == 0 ? 1 : usable[below(usable.size())];
      const Integer key =
          source == 1 ? static_cast<Integer>(below(600)) - 300 : static_cast<Integer>(below(3));
      Integer target = usable[below(usable.size())];
      if (below(4) != 0) {
        target = usable.emplace_back(static_cast<Integer>(edges.size()));
        edges.emplace_back();
        nodes->set_item(state, target, new_table(state));
      }
      edges[source][key] = target;
      nodes->get_item(source).as_table()->set_item(state, key, nodes->get_item(target));
    }
    const bool full = round % 4 == 0;
    state.heap.collect(full ? Heap::Scope::full : Heap::Scope::minor);
    const std::vector<Integer> reachable = find_reachable();
    BOOST_REQUIRE(std::none_of(reachable.begin(), reachable.end(),
                               [&](Integer node) { return nodes->get_item(node).is_nil(); }));
    if (full) BOOST_REQUIRE_EQUAL(count_pairs(nodes), reachable.size());
  }
}

BOOST_AUTO_TEST_CASE(weak_tables_lose_dead_objects_but_no_strings_or_numbers) {
  state.heap.automatic = false;
  for (const Heap::Scope scope : {Heap::Scope::minor, Heap::Scope::full}) {
    for (const std::string_view mode : {"k", "v", "kv"}) {
      Table* table = weak_table(mode);
      Table* alive = rooted_table();
      table->set(state, new_string(state, "text"), new_string(state, "more text"));
      table->set(state, alive, alive);
      table->set(state, new_table(state), Value::integer(1));
      table->set(state, Value::integer(7), new_table(state));
      state.heap.collect(scope);
      BOOST_TEST(table->get_named(state, "text").as_string()->view() == "more text");
      BOOST_TEST(table->get(state, alive).is_table());
      BOOST_TEST(table->get_item(7).is_table() == (mode == "k"));
      BOOST_TEST(count_pairs(table) == (mode == "kv" ? 2U : 3U));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_chain_of_ephemerons_lives_from_its_first_reachable_key_on) {
  constexpr std::size_t length = 500;
  state.heap.automatic = false;
  for (int round = 0; round < 10; ++round) {
    const std::array tables{weak_table("k"), weak_table("k")};
    std::vector<Table*> links(length + 1);
    for (Table*& link : links) link = new_table(state);
    std::vector<std::size_t> order(length);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t index : order)
      tables[below(2)]->set(state, links[index], links[index + 1]);
    // A value that points back at its own key does not keep the key alive.
    links[length]->set_item(state, 1, links[length - 1]);

    const std::size_t first = below(length - 1);
    Table* holder = rooted_table();
    holder->set_item(state, 1, links[first]);
    state.heap.collect(round % 2 == 0 ? Heap::Scope::minor : Heap::Scope::full);
    BOOST_TEST(count_pairs(tables[0]) + count_pairs(tables[1]) == length - first);
    holder->set_item(state, 1, {});
    collect_fully();
    BOOST_TEST(count_pairs(tables[0]) + count_pairs(tables[1]) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(equal_short_strings_are_one_object_across_collections) {
  Table* holder = rooted_table();
  std::map<Integer, String*> held;
  for (int step = 0; step < 30'000; ++step) {
    const auto number = static_cast<Integer>(below(3000));
    const std::string text = std::to_string(number) + std::string(number % 37, '\0');
    String* string = new_string(state, text);
    const auto known = held.find(number);
    if (string->view() != text || (known != held.end() && known->second != string)) {
      BOOST_FAIL("string " << number << " is wrong at step " << step);
    }
    held[number] = string;
    if (below(2) == 0) held.erase(number);
    holder->set_item(state, number, held.contains(number) ? Value(string) : Value());
    collect_sometimes(300);
  }
  BOOST_TEST(state.heap.statistics().collections > 50U);
}

// Sweeping closes the gaps that dead shapes leave in the tree's hash set.
BOOST_AUTO_TEST_CASE(live_shapes_are_found_after_others_die) {
  Table* holder = rooted_table();
  for (int step = 0; step < 4000; ++step) {
    Table* record = new_table(state);
    holder->set_item(state, static_cast<Integer>(below(300)), record);
    for (int field = 0; field < 2; ++field) {
      record->set_named(state, std::to_string(below(40)), Value::integer(step));
    }
    if (step % 50 != 0) continue;
    collect_sometimes(1);
    BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  }
}

BOOST_AUTO_TEST_CASE(dead_strings_give_back_their_memory) {
  Table* holder = rooted_table();
  holder->set_item(state, 1, new_table(state));
  for (Integer number = 1; number <= 50'000; ++number) {
    holder->get_item(1).as_table()->set_item(state, number,
                                             new_string(state, std::to_string(number)));
  }
  collect_fully();
  const std::size_t bytes_held = state.heap.bytes_in_use();
  holder->set_item(state, 1, {});
  collect_fully();
  BOOST_TEST(state.heap.bytes_in_use() < bytes_held / 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

// Tables against a simple model, under seeded random changes and collections.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <map>
#include <vector>

#include "runtime_fixture.h"

namespace ember {
namespace {

// A key is known by its place in `Tables::keys`, and a value is an integer.
using Pairs = std::vector<std::pair<std::size_t, Integer>>;
using Model = std::map<std::size_t, Integer>;

struct Tables : testing::BareRuntime {
  void add_integer_keys(Integer first, Integer last) {
    for (Integer key = first; key <= last; ++key) keys.push_back(Value::integer(key));
  }
  void add_name_keys(int count) {
    for (int number = 0; number < count; ++number) {
      keys.emplace_back(rooted(new_string(state, "name" + std::to_string(number))));
    }
  }
  void add_other_keys() {
    for (int number = 0; number < 5; ++number) {
      keys.push_back(Value::floating(number + 0.5));
      keys.push_back(Value::integer((Integer{number} + 1) << 40));
      keys.emplace_back(rooted_table());
      keys.emplace_back(rooted(new_string(state, std::string(50 + number, 'x'))));
    }
    keys.push_back(Value::boolean(false));
    keys.push_back(Value::boolean(true));
  }

  std::size_t number_of(const Value& key) const {
    const auto is_it = [&](const Value& each) { return is_same_value(each, key); };
    return std::find_if(keys.begin(), keys.end(), is_it) - keys.begin();
  }
  Pairs traverse(Table* table) {
    Pairs pairs;
    Value key;
    Value value;
    for (Integer position = 0; table->advance(state, position, key, value);) {
      pairs.emplace_back(number_of(key), value.as_integer());
    }
    return pairs;
  }

  // Sets or clears one key, in the model and in each table.
  void change(Model& model, std::initializer_list<Table*> tables, std::size_t clears_in_ten) {
    const std::size_t key = below(keys.size());
    const Value value = below(10) < clears_in_ten ? Value() : Value::integer(++last_value);
    model.erase(key);
    if (!value.is_nil()) model[key] = value.as_integer();
    for (Table* table : tables) table->set(state, keys[key], value);
    collect_sometimes(200);
  }

  void require_same(Table* table, const Model& model) {
    Pairs found;
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const Value value = table->get(state, keys[key]);
      if (!value.is_nil()) found.emplace_back(key, value.as_integer());
    }
    BOOST_REQUIRE(found == Pairs(model.begin(), model.end()));
    Pairs visited = traverse(table);
    std::sort(visited.begin(), visited.end());
    BOOST_REQUIRE(visited == found);

    const auto has = [&](Integer index) {
      return model.contains(number_of(Value::integer(index)));
    };
    BOOST_REQUIRE(table->length == 0 || has(table->length));
    BOOST_REQUIRE(!has(table->length + 1));
  }

  std::vector<Value> keys;
  Integer last_value = 0;
};

BOOST_FIXTURE_TEST_SUITE(tables, Tables)

BOOST_AUTO_TEST_CASE(contents_and_length_follow_the_model) {
  add_integer_keys(-2, 70);
  add_name_keys(20);
  add_other_keys();
  for (int round = 0; round < 20; ++round) {
    Table* table = rooted(new_table(state, below(40), below(80)));
    Model model;
    for (int phase = 0; phase < 12; ++phase) {
      const std::size_t clears_in_ten = below(10);
      for (std::size_t step = below(150); step > 0; --step) change(model, {table}, clears_in_ten);
      require_same(table, model);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sequence_comes_first_and_then_fields_as_they_were_added) {
  constexpr std::size_t items = 30;
  add_integer_keys(1, items);
  add_name_keys(100);
  add_other_keys();
  for (int round = 0; round < 50; ++round) {
    std::vector<std::size_t> order;
    for (std::size_t key = 0; key < keys.size(); ++key) {
      if (key < items || below(50) <= static_cast<std::size_t>(round)) order.push_back(key);
    }
    std::shuffle(order.begin(), order.end(), random);
    Table* table = rooted_table();
    Pairs expected;
    for (std::size_t key = 0; key < items; ++key) expected.emplace_back(key, 1);
    for (const std::size_t key : order) {
      table->set(state, keys[key], Value::integer(1));
      if (key >= items) expected.emplace_back(key, 1);
    }
    BOOST_REQUIRE(traverse(table) == expected);
    BOOST_REQUIRE_EQUAL(table->length, items);
  }
}

BOOST_AUTO_TEST_CASE(a_traversal_that_clears_keys_visits_each_other_key_once) {
  add_integer_keys(0, 60);
  add_name_keys(30);
  add_other_keys();
  for (int round = 0; round < 60; ++round) {
    Table* table = rooted_table();
    Model model;
    for (std::size_t step = below(300); step > 0; --step) change(model, {table}, 1);
    Model unvisited = model;
    Value key;
    Value value;
    while (true) {
      // As `next` does, find the place again from the key alone.
      std::optional<Integer> position = table->position_after(state, key);
      BOOST_REQUIRE(position.has_value());
      if (!position || !table->advance(state, *position, key, value)) break;
      BOOST_REQUIRE_EQUAL(unvisited.erase(number_of(key)), 1U);
      const std::size_t cleared = below(2) == 0 ? number_of(key) : below(keys.size());
      table->set(state, keys[cleared], {});
      model.erase(cleared);
      unvisited.erase(cleared);
      collect_sometimes(30);
    }
    BOOST_REQUIRE(unvisited.empty());
    require_same(table, model);
  }
}

BOOST_AUTO_TEST_CASE(becoming_a_dictionary_never_shows) {
  int rounds_with_both_forms = 0;
  for (int round = 0; round < 80; ++round) {
    keys.clear();
    add_name_keys(1 + round);
    add_integer_keys(1, round % 4 == 0 ? 12 : 1);
    Table* shaped = rooted_table();
    Table* hashed = rooted_table();
    Model model;
    const std::size_t moment = below(20);
    for (std::size_t step = 0; step < 200; ++step) {
      if (step == moment) {
        hashed->become_dictionary(state);
        rounds_with_both_forms += shaped->is_dictionary() ? 0 : 1;
      }
      change(model, {shaped, hashed}, 3);
      if (step % 20 != 19) continue;
      BOOST_REQUIRE(traverse(shaped) == traverse(hashed));
      BOOST_REQUIRE_EQUAL(shaped->length, hashed->length);
    }
    require_same(hashed, model);
  }
  BOOST_TEST(rounds_with_both_forms >= 10);
}

BOOST_AUTO_TEST_CASE(a_queue_keeps_its_items_in_bounded_memory) {
  constexpr Integer waiting = 100;
  Table* queue = rooted_table();
  Integer wrong = 0;
  for (Integer last = 1; last <= 200'000; ++last) {
    queue->set_item(state, last, Value::integer(last));
    if (last <= waiting) continue;
    wrong += is_same_value(queue->get_item(last - waiting), Value::integer(last - waiting)) ? 0 : 1;
    queue->set_item(state, last - waiting, {});
  }
  BOOST_TEST(wrong == 0);
  BOOST_TEST(traverse(queue).size() == waiting);
  state.heap.collect(Heap::Scope::full);
  BOOST_TEST(state.heap.bytes_in_use() < 500'000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

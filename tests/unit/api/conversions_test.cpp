// Conversions beyond the simple types, overloads, and what a Handle can do.
#include <set>

#include "host_fixture.h"

using namespace ember;
using namespace ember::testing;

namespace {

enum class Color : std::uint8_t { red = 1, green = 2 };

struct Window {
  bool operator==(const Window&) const = default;

  int width = 0;
  std::string title = "untitled";
};

struct Config {
  bool operator==(const Config&) const = default;

  Window window;
  std::vector<Config> nested;
};

template <typename Type>
bool comes_back(Engine& engine, const Type& value) {
  return engine.load("return ...").call<Type>(value) == value;
}

template <typename Type>
std::string refusal(Engine& engine, std::string_view source) {
  const Error error = error_of([&] { engine.evaluate<Type>(source); });
  BOOST_TEST((error.kind == ErrorKind::conversion));
  return error.message;
}

}  // namespace

template <>
struct ember::Describe<Window> {
  static constexpr std::tuple fields{field("width", &Window::width),
                                     optional_field("title", &Window::title)};
};

template <>
struct ember::Describe<Config> {
  static constexpr std::tuple fields{field("window", &Config::window),
                                     optional_field("nested", &Config::nested)};
};

BOOST_AUTO_TEST_SUITE(conversions)

BOOST_AUTO_TEST_CASE(containers_cross_both_ways) {
  Engine engine;
  using Choice = std::variant<std::monostate, double, int, std::string, Window>;
  BOOST_TEST(comes_back(engine, std::pair<int, std::string>(1, "a")));
  BOOST_TEST(comes_back(engine, std::array{1, 2, 3}));
  BOOST_TEST(comes_back(engine, std::set{1, 5}));
  BOOST_TEST(comes_back(engine, std::vector{true, false}));
  BOOST_TEST(comes_back(engine, Config{{640, "a"}, {{{1, "b"}, {}}}}));
  for (const Choice& choice : {Choice(), Choice(1.0), Choice(1), Choice("1"), Choice(Window{1})})
    BOOST_TEST(comes_back(engine, choice));

  BOOST_TEST((engine.evaluate<std::set<int>>("return {3, 4, 3}") == std::set{3, 4}));
  BOOST_TEST(engine.evaluate<Window>("return {width = 2}").title == "untitled");
  BOOST_TEST((refusal<std::array<int, 3>>(engine, "return {1, 2}")) ==
             "[3]: number expected, got nil");
  BOOST_TEST((refusal<std::array<int, 3>>(engine, "return {1, 2, 3, 4}")) ==
             "3 items expected, got 4");
  BOOST_TEST(refusal<Choice>(engine, "return {}") == "width: number expected, got nil");
  BOOST_TEST(refusal<Choice>(engine, "return true").ends_with("expected, got boolean"));
}

BOOST_AUTO_TEST_CASE(enums_are_checked_once_defined) {
  Engine engine;
  BOOST_TEST(comes_back(engine, Color::green));
  BOOST_TEST(refusal<Color>(engine, "return 256") == "integer out of range");
  engine.define_enum<Color>("Color", {{"red", Color::red}, {"green", Color::green}});
  Engine fresh = engine.fresh();
  BOOST_TEST((fresh.evaluate<Color>("return Color.green") == Color::green));
  BOOST_TEST((fresh.evaluate<Color>("return 'red'") == Color::red));
  BOOST_TEST(refusal<Color>(fresh, "return 3") == "Color expected, got 3");
}

BOOST_AUTO_TEST_CASE(functions_take_spans_callbacks_and_any_number) {
  on_each_runner([](Engine& engine) {
    std::function<int(int)> kept;
    engine.define("last", [](std::span<const int> items) { return items.last(1); });
    engine.define("keep", [&](std::function<int(int)> callback) { kept = std::move(callback); });
    engine.define("scaled", [](int factor, Variadic<int> numbers) {
      for (int& number : numbers) number *= factor;
      return numbers;
    });
    BOOST_TEST(engine.evaluate<int>("return last {1, 2, 3}[1]") == 3);
    engine.evaluate("keep(function(n) return n + 1 end) collectgarbage()");
    BOOST_TEST(kept(1) == 2);
    BOOST_TEST(engine.create(kept).call<int>(2) == 3);
    BOOST_TEST((engine.evaluate<Variadic<int>>("return scaled(2, 1, 2)") == std::vector{2, 4}));
    BOOST_TEST(engine.evaluate<int>("return select('#', scaled(2))") == 0);
    BOOST_TEST(error_of(engine, "scaled(2, 1, {})").message ==
               "bad argument #3 to 'scaled' (number expected, got table)");
    BOOST_TEST(error_of(engine, "keep(1)").message.ends_with("(function expected, got number)"));
  });
}

BOOST_AUTO_TEST_CASE(overloads_are_chosen_by_their_arguments) {
  Engine engine;
  engine.define("kind", overload([](double) { return "float"; }, [](int) { return "integer"; },
                                 [](const Window&) { return "window"; },
                                 [](const std::vector<int>&) { return "list"; },
                                 [](int, int) { return "two"; }));
  BOOST_TEST(engine.evaluate<std::string>(
                 "return table.concat({kind(1), kind(1.0), kind(1 << 40), kind {width = 1}, "
                 "kind {1}, kind(1, 2)}, ' ')") == "integer float float window list two");
  BOOST_TEST(error_of(engine, "kind(true, 1)").message ==
             "no overload of 'kind' takes (boolean, number)");
  BOOST_TEST(misuse([&] { engine.define("kind", [] {}); }).starts_with("the function 'kind' is"));
  BOOST_TEST(misuse([&] {
               engine.define_module("m", {{"f", 1}, {"f", 2}});
             }).starts_with("the name 'f' is repeated"));
}

BOOST_AUTO_TEST_CASE(a_failure_says_where) {
  Engine engine;
  engine.define("open", [](const Config&) {});
  engine.evaluate("config = {window = {}} cycle = {window = {width = 1}} cycle.nested = {cycle}");
  const std::string wanted = "config.window.width: number expected, got nil";
  BOOST_TEST(error_of([&] { engine.get<Config>("config"); }).message == wanted);
  BOOST_TEST(error_of([&] { engine["config"]["window"]["width"].as<int>(); }).message == wanted);
  BOOST_TEST(error_of([&] { engine.get("config").get<Window>("window"); }).message == wanted);
  BOOST_TEST(error_of([&] { engine["config"]["a b"][1].as<int>(); }).message ==
             "config[\"a b\"]: table expected, got nil");
  BOOST_TEST(error_of(engine, "open {window = {width = 1}, nested = {{window = 1}}}").message ==
             "bad argument #1 to 'open' (nested[1].window: table expected, got number)");
  BOOST_TEST(refusal<Config>(engine, "return cycle").ends_with("nested too deeply"));
}

BOOST_AUTO_TEST_CASE(handles_make_measure_and_walk_tables) {
  Engine engine;
  const Handle table = engine.create_table({{"name", "ada"}});
  table[1] = 10;
  table[2] = table[1];
  table.create_table("inner")["x"] = 5;
  engine["t"] = table;
  BOOST_TEST(engine.evaluate<int>("return t[2] + t.inner.x + #t.name") == 18);
  BOOST_TEST(table.length() == 2);
  BOOST_TEST(
      engine.evaluate<Handle>("return setmetatable({}, {__len = load 'return 9'})").length() == 9);

  std::string keys;
  for (const auto& [key, value] : table) {
    keys += engine["tostring"].call<std::string>(key) + " ";
    table.set(key, std::nullopt);
  }
  BOOST_TEST(keys == "1 2 name inner ");
  BOOST_TEST((table.begin() == table.end()));
  BOOST_TEST(error_of([&] { engine.get("print").begin(); }).message ==
             "print: table expected, got function");
  BOOST_TEST(error_of([&] { engine.get("nothing").length(); }).message ==
             "nothing: table expected, got nil");
}

BOOST_AUTO_TEST_CASE(an_error_keeps_what_was_raised) {
  std::optional<Error> kept;
  on_each_runner([&](Engine& engine) {
    kept = error_of(engine, "error {code = 404}");
    engine.evaluate("collectgarbage()");
    BOOST_TEST(kept->value().get<int>("code") == 404);
    BOOST_TEST(!error_of(engine, "if").value().is_valid());
    engine.define("forward", [](const Handle& function) { function.call(); });
    BOOST_TEST(engine.evaluate<bool>(
        "local t = {} return select(2, pcall(forward, function() error(t) end)) == t"));
  });
  BOOST_TEST(!kept->value().is_valid());
}

BOOST_AUTO_TEST_SUITE_END()

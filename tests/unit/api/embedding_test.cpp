// The embedding API, as a host uses it.
#include <atomic>
#include <boost/test/unit_test.hpp>
#include <cstdio>
#include <map>
#include <thread>
#include <utility>

#include "host_fixture.h"

using namespace ember;
using namespace ember::testing;

namespace {

struct Account {
  void deposit(int amount) { total += amount; }
  int balance() const noexcept { return total; }

  int total = 0;
};

struct Point {
  double x;
  double y;
};

}  // namespace

template <>
struct ember::Convert<Point> {
  static void push(Stack& stack, const Point& point) {
    push_value(stack, Members{{"x", point.x}, {"y", point.y}});
  }
  static Point read(Stack& stack, Stack::Slot table) {
    return {stack.number(stack.push_field(table, "x")), stack.number(stack.push_field(table, "y"))};
  }
};

BOOST_AUTO_TEST_SUITE(embedding)

BOOST_AUTO_TEST_CASE(values_cross_both_ways) {
  on_each_runner([](Engine& engine) {
    const Handle same = engine.evaluate<Handle>("return function(...) return ... end");
    using Nested = std::map<std::string, std::vector<std::int64_t>>;
    const Nested nested{{"a", {1, INT64_MIN}}, {std::string("\0b", 2), {}}};
    BOOST_TEST((same.call<Nested>(nested) == nested));
    BOOST_TEST(same.call<std::string>("text") == "text");
    BOOST_TEST(same.call<double>(1) == 1.0);
    BOOST_TEST(same.call<int>(2.0) == 2);
    BOOST_TEST(!same.call<std::optional<int>>(std::nullopt));
    BOOST_TEST(!same.call<std::optional<int>>());
    BOOST_TEST((same.call<std::tuple<bool, int>>(true, 3) == std::tuple(true, 3)));
    BOOST_TEST(same.call<Point>(Point{1, 2}).y == 2);
    BOOST_TEST(same.call<Json>(Json{R"({"b": [], "a": null})"}).text == R"({"b":[],"a":null})");
    BOOST_TEST((same.type() == ValueType::function));
  });
}

BOOST_AUTO_TEST_CASE(results_are_checked) {
  Engine engine;
  const auto reason = [&]<typename Type>(const Type&, const char* source) {
    const Error error = error_of([&] { engine.evaluate<Type>(source); });
    BOOST_TEST((error.kind == ErrorKind::conversion));
    return error.message;
  };
  BOOST_TEST(reason(0, "return '1'") == "number expected, got string");
  BOOST_TEST(reason(0, "return 1.5") == "number has no integer representation");
  BOOST_TEST(reason(0, "return 1 << 40") == "integer out of range");
  BOOST_TEST(reason(0U, "return -1") == "integer out of range");
  BOOST_TEST(reason(true, "return") == "boolean expected, got nil");
  BOOST_TEST(reason(std::vector<int>(), "return {1, {}}") == "[2]: number expected, got table");
}

BOOST_AUTO_TEST_CASE(host_functions_check_their_arguments) {
  on_each_runner([](Engine& engine) {
    engine.define("split", [](std::string_view text, std::optional<std::size_t> at) {
      return std::tuple(text.substr(0, at.value_or(1)), text.substr(at.value_or(1)));
    });
    engine.define("count", [calls = 0]() mutable { return ++calls; });
    BOOST_TEST(engine.evaluate<std::string>("local a, b = split('abc') return b .. a") == "bca");
    BOOST_TEST(engine.evaluate<int>("count() return count()") == 2);
    BOOST_TEST(error_of(engine, "split('abc', {})").message ==
               "bad argument #2 to 'split' (number expected, got table)");
    BOOST_TEST(error_of(engine, "split()").message ==
               "bad argument #1 to 'split' (string expected, got nil)");
  });
}

BOOST_AUTO_TEST_CASE(host_exceptions_become_script_errors) {
  on_each_runner([](Engine& engine) {
    const auto witness = std::make_shared<int>();
    engine.define("fail", [&](bool standard) {
      const std::shared_ptr<int> held = std::shared_ptr(witness);
      if (standard) throw std::runtime_error("no such user");
      throw 1;
    });
    BOOST_TEST(engine.evaluate<std::string>("return select(2, pcall(fail, true))") ==
               "no such user");
    BOOST_TEST(error_of(engine, "\nfail(true)").what() == "script:2: no such user");
    BOOST_TEST(error_of(engine, "coroutine.wrap(fail)(false)").message.ends_with("an exception"));
    BOOST_TEST(witness.use_count() == 1);
  });
}

BOOST_AUTO_TEST_CASE(objects_have_methods_and_are_shared) {
  on_each_runner([](Engine& engine) {
    engine.define_class<Account>("Account", {{"deposit", &Account::deposit},
                                             {"balance", &Account::balance},
                                             {"clear", [](Account& self) { self.total = 0; }}});
    const auto account = std::make_shared<Account>();
    engine.set("a", account);
    engine.set("b", account);
    BOOST_TEST(engine.evaluate<int>("a:deposit(9) b:clear() a:deposit(5) return b:balance()") == 5);
    BOOST_TEST(engine.evaluate<bool>("return a == b and getmetatable(a) == false"));
    BOOST_TEST(engine.get<std::shared_ptr<Account>>("a") == account);
    BOOST_TEST(error_of(engine, "a.deposit(io.stdout, 1)").message ==
               "bad argument #1 to 'deposit' (Account expected, got FILE*)");
    BOOST_TEST(error_of(engine, "a:depsoit(1)").help == "did you mean `deposit`?");
    engine.evaluate("a, b = nil collectgarbage()");
    BOOST_TEST(account.use_count() == 1);
    BOOST_TEST(
        (error_of([&] { engine.set("p", std::make_shared<Point>()); }).kind == ErrorKind::usage));
  });
}

BOOST_AUTO_TEST_CASE(errors_are_structured) {
  on_each_runner([](Engine& engine) {
    const Error error =
        error_of(engine, "config = {}\nlocal function f() return confg.replicas end\nf()");
    BOOST_TEST((error.kind == ErrorKind::runtime));
    BOOST_TEST(error.message == "attempt to index a nil value (global 'confg')");
    BOOST_TEST(error.place.line == 2);
    BOOST_TEST(error.place.column == 27);
    BOOST_TEST(error.help == "did you mean `config`?");
    BOOST_REQUIRE(error.traceback.size() == 2);
    BOOST_TEST(error.traceback[1].place.line == 3);
    BOOST_TEST(error.render().starts_with("script:2:27: error: attempt"));

    BOOST_TEST(error_of(engine, "if x then").input_ran_out);
    BOOST_TEST(error_of(engine, "error {}").message == "(error object is a table value)");
    BOOST_TEST((error_of(engine, "io.open '/'").kind == ErrorKind::permission));
    BOOST_TEST(error_of(engine, "os.exit(3)").exit_status == 3);
    BOOST_TEST((error_of(engine, "\33Emb").kind == ErrorKind::damaged_stream));
    BOOST_TEST(error_of(engine, "require 'dkjson'").message.starts_with("module 'dkjson' not"));
  });
}

BOOST_AUTO_TEST_CASE(permissions_can_be_granted) {
  Engine engine({.permissions = {.environment = {.only = {"PATH"}}}});
  BOOST_TEST(engine.evaluate<std::string>("return os.getenv 'PATH'") == std::getenv("PATH"));
  BOOST_TEST((error_of(engine, "os.getenv 'HOME'").kind == ErrorKind::permission));
}

BOOST_AUTO_TEST_CASE(budgets_cannot_be_caught) {
  const auto test = [](Engine& engine) {
    engine.define("swallow", [](const Handle& function) { error_of([&] { function.call(); }); });
    engine.define("forward", [](const Handle& function) { function.call(); });
    engine.evaluate("function spin() while true do end end");
    for (const char* source : {"spin()", "pcall(coroutine.wrap(spin))", "swallow(spin)",
                               "pcall(forward, spin)", "while true do forward(os.clock) end"}) {
      BOOST_TEST((error_of(engine, source).kind == ErrorKind::instruction_budget), source);
    }
    BOOST_TEST((error_of(engine, "pcall(string.rep, 'x', 1e9)").kind == ErrorKind::memory_budget));
    BOOST_TEST(error_of(engine, "local function f() forward(f) end f()")
                   .message.ends_with("stack overflow"));
  };
  on_each_runner(test, {.instructions = 1'000'000});
}

BOOST_AUTO_TEST_CASE(a_full_heap_can_be_emptied) {
  const auto test = [](Engine& engine) {
    for (int round = 0; round < 3; ++round) {
      BOOST_TEST(
          (error_of(engine, "while true do list = {list} end").kind == ErrorKind::memory_budget));
      engine.evaluate("list = nil");
      BOOST_TEST(engine.evaluate<int>("return #('x'):rep(1e6)") == 1'000'000);
    }
  };
  on_each_runner(test, {.memory = 4 << 20});
}

BOOST_AUTO_TEST_CASE(copies_for_the_host_are_bounded) {
  Engine engine({.limits = {.memory = 4 << 20}});
  const Handle copies = engine.evaluate<Handle>(
      "local t, s = {}, ('x'):rep(1e6) for i = 1, 100 do t[i] = s end return t");
  BOOST_TEST(
      (error_of([&] { copies.as<std::vector<std::string>>(); }).kind == ErrorKind::memory_budget));
}

BOOST_AUTO_TEST_CASE(each_call_has_its_own_budget) {
  const auto test = [](Engine& engine) {
    const Handle work = engine.load("for i = 1, 1000 do end");
    for (int call = 0; call < 100; ++call) work.call();
    BOOST_TEST(engine.counters().instructions >= 1000);
    BOOST_TEST(engine.counters().instructions < 2000);
    engine.set_limits({.instructions = 500});
    BOOST_TEST((error_of([&] { work.call(); }).kind == ErrorKind::instruction_budget));
  };
  on_each_runner(test, {.instructions = 2000});
}

BOOST_AUTO_TEST_CASE(another_thread_can_interrupt) {
  const auto test = [](Engine& engine) {
    std::jthread interrupter;
    engine.define("started", [&] { interrupter = std::jthread([&] { engine.interrupt(); }); });
    BOOST_TEST(
        (error_of(engine, "started() while true do pcall(load 'repeat until false') end").kind ==
         ErrorKind::interrupted));
  };
  on_each_runner(test, {.instructions = std::nullopt});
}

BOOST_AUTO_TEST_CASE(output_and_modules_come_from_the_host) {
  on_each_runner([](Engine& engine) {
    std::string output;
    engine.capture_output([&](std::string_view text) { output += text; });
    engine.define_module("host", {{"version", 3}, {"twice", [](int n) { return 2 * n; }}});
    engine.define_script_module("helper", "return require('host').twice(...and 4)");
    engine.fresh().evaluate("print(require('host').version, (require 'helper')) io.write('!')");
    BOOST_TEST(output == "3\t8\n!");
    engine.capture_output([](std::string_view) { throw std::runtime_error("log is full"); });
    BOOST_TEST(error_of(engine, "print(1)").message == "log is full");
  });
}

BOOST_AUTO_TEST_CASE(captured_output_includes_errors_and_warnings) {
  const std::string script =
      "print(1) io.stderr:write(2) warn('@on') warn('3', '4') "
      "io.open('/dev/stderr', 'w'):write(5) io.open('/dev/stdout', 'w'):write(6) "
      "setmetatable({}, {__gc = function() error('7', 0) end}) collectgarbage()";
  Engine engine({.permissions = {.write = {.all = true}}});
  std::string output;
  engine.capture_output([&](std::string_view text) { output += text; });
  engine.fresh().evaluate(script);
  BOOST_TEST(output == "1\n2Lua warning: 34\n56Lua warning: error in __gc (7)\n");

  std::string errors;
  output.clear();
  engine.capture_output([&](std::string_view text) { output += text; },
                        [&](std::string_view text) { errors += text; });
  engine.fresh().evaluate(script);
  BOOST_TEST(output == "1\n6");
  BOOST_TEST(errors == "2Lua warning: 34\n5Lua warning: error in __gc (7)\n");
}

BOOST_AUTO_TEST_CASE(scripts_read_the_hosts_input_only_if_it_agrees) {
  std::string typed = "return 'typed'\n";
  std::FILE* const original = std::exchange(stdin, fmemopen(typed.data(), typed.size(), "r"));
  Engine engine({.permissions = {.debug = true}});
  engine.capture_output([](std::string_view) {});
  for (const char* read :
       {"io.read()", "io.read(0)", "io.read('n')", "io.stdin:read('L')", "io.lines()()", "dofile()",
        "loadfile()()", "debug.debug()", "io.stdin:seek('end')"}) {
    BOOST_TEST(engine.fresh().evaluate<bool>(std::string("return ") + read + " == nil"), read);
  }
  BOOST_TEST(engine.evaluate<std::string>("return io.read('a')").empty());
  Engine trusting({.permissions = {.standard_input = true}});
  BOOST_TEST(trusting.fresh().evaluate<std::string>("return dofile()") == "typed");
  std::fclose(std::exchange(stdin, original));
}

BOOST_AUTO_TEST_CASE(a_script_is_compiled_once) {
  on_each_runner([](Engine& engine) {
    const Script script = engine.compile("\xEF\xBB\xBF#!ember\r\nreturn (... or 20) + 1");
    BOOST_TEST(engine.load(script).call<int>(1) == 2);
    BOOST_TEST(engine.fresh().evaluate<int>(script) == 21);
    BOOST_TEST(engine.evaluate<int>(script.bytecode()) == 21);
  });
}

BOOST_AUTO_TEST_CASE(a_fresh_engine_sees_nothing_that_scripts_did) {
  on_each_runner([](Engine& engine) {
    engine.define("settings", Members{{"level", 1}});
    engine.set("secret", 1);
    engine.evaluate("settings.level = 2 string.upper = nil getmetatable('').__index = nil");
    BOOST_TEST(engine.fresh().evaluate<std::string>(
                   "return ('a'):upper() .. settings.level .. tostring(secret)") == "A1nil");
  });
}

BOOST_AUTO_TEST_CASE(handles_keep_values_and_outlive_the_engine) {
  Handle kept;
  bool finalized = false;
  {
    Engine engine;
    engine.set("note", [&] { finalized = true; });
    const Handle first = engine.evaluate<Handle>("return setmetatable({7}, {__gc = note})");
    kept = first;
    engine.evaluate("collectgarbage()");
    kept.set("name", "value");
    BOOST_TEST(first.get<std::string>("name") == "value");
    BOOST_TEST(kept.get<int>(1) == 7);
    BOOST_TEST(!finalized);
    BOOST_TEST((error_of([&] { Engine().set("x", kept); }).kind == ErrorKind::usage));
    engine.set("cycle", [kept] { return kept; });
  }
  BOOST_TEST(finalized);
  BOOST_TEST(!kept.is_valid());
  BOOST_TEST((error_of([&] { kept.get(1); }).kind == ErrorKind::usage));
  BOOST_TEST((error_of([] { Handle().call(); }).kind == ErrorKind::usage));
}

BOOST_AUTO_TEST_CASE(an_engine_may_be_destroyed_from_inside) {
  auto engine = std::make_unique<Engine>();
  engine->set("destroy", [&] { engine.reset(); });
  const Handle script = engine->load("destroy() return ('x'):rep(3)");
  BOOST_TEST(script.call<std::string>() == "xxx");
  BOOST_TEST(!script.is_valid());
}

BOOST_AUTO_TEST_CASE(engines_on_two_threads_share_nothing) {
  const Script script = Engine().compile(R"(
    local words, total = {}, 0
    for i = 1, 20000 do words[i % 100 + 1] = {text = ("%d"):format(i):rep(2)} end
    for word in coroutine.wrap(function() for _, w in ipairs(words) do coroutine.yield(w) end end) do
      total = total + #word.text + math.random(1)
    end
    assert(not pcall(error) and os.date("%Y") and load "return 1")
    return total + offset)");
  std::atomic<int> sum = 0;
  const auto work = [&](int offset) {
    for (const Runner runner : {Runner::vm, Runner::tree_walker}) {
      Engine engine({.runner = runner});
      engine.set("offset", offset);
      sum += engine.evaluate<int>(script);
    }
  };
  {
    const std::jthread first(work, 1);
    const std::jthread second(work, 2);
  }
  BOOST_TEST(sum == 4 * 1100 + 6);
}

BOOST_AUTO_TEST_CASE(idle_time_collects_garbage_and_runs_no_script) {
  using namespace std::chrono_literals;
  Engine engine;
  engine.evaluate(R"(
    world = setmetatable({}, {__gc = function() finalized = true end})
    for i = 1, 30000 do world[i] = {} end
    local co = coroutine.wrap(function(n)
      local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
      coroutine.yield(depth(n))
    end)
    co(20000)
    waiting, world = co, nil)");
  const Counters before = engine.counters();
  BOOST_TEST(!engine.collect_for(0ms));
  BOOST_TEST(engine.collect_for(1h));
  const Counters after = engine.counters();
  BOOST_TEST(after.instructions == before.instructions);
  BOOST_TEST(after.collections > before.collections);
  BOOST_TEST((after.longest_pause > 0s && after.longest_pause < after.total_pause));
  BOOST_TEST((after.pause_counts != before.pause_counts));
  BOOST_TEST(engine.evaluate<bool>("for _ = 1, 10 do end return finalized"));
  BOOST_TEST(engine.collect_for(1h));
  BOOST_TEST(engine.counters().bytes_in_use < 300'000U);
}

BOOST_AUTO_TEST_SUITE_END()

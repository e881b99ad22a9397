// Tasks, promises, coroutines and deadlines. tests/embedding pauses generated programs too.
#include <thread>

#include "host_fixture.h"

using namespace ember;
using namespace ember::testing;
using namespace std::chrono_literals;

namespace {

// Each calls `f` from one sort of place.
constexpr std::array places = {
    "f()",
    "assert(pcall(f))",
    "xpcall(error, f)",
    "local _ = setmetatable({}, {__index = f}).x",
    "local _ = setmetatable({}, {__lt = f}) < {}",
    "local _ = setmetatable({}, {__concat = f}) .. 'a' .. 'b'",
    "pcall(function() local _ <close> = setmetatable({}, {__close = f}) error {} end)",
    "table.sort({1, 2}, function() f() end)",
    "string.gsub('a', '.', function() f() end)",
    "tostring(setmetatable({}, {__tostring = function() f() return '' end}))",
    "load(function() f() end)",
    "for _ in function() f() end do end",
    "coroutine.wrap(function() coroutine.wrap(f)() end)()",
    "coroutine.wrap(table.sort)({1, 2}, function() f() end)",
    "call_back(f)",
    "resume_by_host(f)",
};

void define_callers(Engine& engine) {
  engine.define("call_back", [](const Handle& function) { function.call(); });
  engine.define("resume_by_host", [](const Handle& function) { Coroutine(function).resume(); });
}

// It returns what `body` leaves in `result`.
Handle load_in_place(Engine& engine, const std::string& body, const std::string& place) {
  return engine.load("local result local function f() " + body + " end " + place +
                     " return result");
}

int count_pauses(const Task& task, const Slice& slice) {
  int pauses = 0;
  while (task.run(slice) == TaskStatus::paused) ++pauses;
  return pauses;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tasks)

BOOST_AUTO_TEST_CASE(a_task_pauses_anywhere) {
  on_each_runner([](Engine& engine) {
    define_callers(engine);
    for (const char* place : places) {
      BOOST_TEST_INFO_SCOPE(place);
      const Handle function = load_in_place(
          engine, "local t = {0} for i = 1, 6000 do t = {t[1] + i} end result = t[1]", place);
      const Task straight(function);
      BOOST_TEST(count_pauses(straight, {}) == 0);
      const Task task(function);
      for (int slice = 0; slice < 10; ++slice) {
        const std::uint64_t before = task.instructions();
        BOOST_TEST((task.run({.instructions = 100}) == TaskStatus::paused));
        BOOST_TEST(task.instructions() - before < 300);
        engine.evaluate("collectgarbage() pcall(error, 'between slices')");
      }
      count_pauses(task, {.instructions = 9000});  // Enough for compiled code to run.
      BOOST_TEST(task.result<int>() == 18003000);
      BOOST_TEST(task.instructions() == straight.instructions());
    }
  });
}

BOOST_AUTO_TEST_CASE(a_task_pauses_between_callbacks_that_have_no_loop) {
  on_each_runner([](Engine& engine) {
    engine.evaluate("list = {} for i = 1, 500 do list[i] = -i end");
    for (const char* source : {"table.sort(list, function(a, b) return a < b end)",
                               "string.gsub(('a'):rep(5000), '.', function(c) return c end)",
                               "string.gsub(('a'):rep(5000), '.', string.upper)"}) {
      const Task task(engine.load(source));
      const int pauses = count_pauses(task, {.instructions = 100});
      BOOST_TEST(task.instructions() / (pauses + 1) < 200, source);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_task_waits_anywhere) {
  on_each_runner([](Engine& engine) {
    define_callers(engine);
    Promise promise;
    engine.define("fetch", [&] { return promise = Promise(); });
    for (const char* place : places) {
      BOOST_TEST_INFO_SCOPE(place);
      const Task task(load_in_place(
          engine, "local a, b = fetch() result = a .. b .. select(2, pcall(fetch)).code", place));
      BOOST_TEST((task.run() == TaskStatus::waiting));
      BOOST_TEST((task.run() == TaskStatus::waiting));
      BOOST_TEST((promise.resolve("a", 1) == std::vector{task}));
      BOOST_TEST((task.run() == TaskStatus::waiting));
      promise.reject(Members{{"code", 404}});
      engine.evaluate("collectgarbage()");
      BOOST_TEST((task.run() == TaskStatus::finished));
      BOOST_TEST(task.result<std::string>() == "a1404");
    }
  });
}

BOOST_AUTO_TEST_CASE(a_task_is_cancelled_anywhere) {
  on_each_runner([](Engine& engine) {
    define_callers(engine);
    for (const char* place : places) {
      BOOST_TEST_INFO_SCOPE(place);
      const Handle function =
          load_in_place(engine, "while true do end", std::string(place) + " went_on = true");
      const Task task(function);
      task.run({.instructions = 1000});
      task.cancel();
      BOOST_TEST((task.status() == TaskStatus::cancelled));
      Task(function).run({.instructions = 1000});  // Dropping it cancels it too.
      BOOST_TEST(engine.evaluate<bool>("collectgarbage() return not went_on"));
    }
  });
}

BOOST_AUTO_TEST_CASE(cancelling_unwinds_the_hosts_functions) {
  const auto witness = std::make_shared<int>();
  Task outlives_engine;
  on_each_runner([&](Engine& engine) {
    engine.define("hold", [&](const Handle& function) {
      const auto held = std::shared_ptr(witness);
      function.call();
    });
    const Handle function = engine.load("hold(function() while true do end end)");
    const Task task(function);
    task.run({.instructions = 100});
    BOOST_TEST(witness.use_count() == 2);
    task.cancel();
    BOOST_TEST(witness.use_count() == 1);
    outlives_engine = Task(function);
    outlives_engine.run({.instructions = 100});
  });
  BOOST_TEST(witness.use_count() == 1);
  BOOST_TEST((outlives_engine.status() == TaskStatus::cancelled));
  BOOST_TEST(misuse([&] { outlives_engine.run(); }).ends_with("engine has been destroyed"));
}

BOOST_AUTO_TEST_CASE(a_paused_method_does_not_go_on_without_its_object) {
  struct Counter {
    void count_after(const Handle& function) {
      function.call();
      ++count;
    }
    int count = 0;
  };
  on_each_runner([](Engine& engine) {
    engine.define_class<Counter>("Counter", {{"count_after", &Counter::count_after}});
    auto counter = std::make_unique<Counter>();
    Loan loan = engine.lend(*counter);
    const Task task(engine.load("(...):count_after(function() for i = 1, 999 do end end)"), loan);
    task.run({.instructions = 100});
    loan.end();
    counter.reset();
    BOOST_TEST(error_of([&] { task.run(); }).message ==
               "the loan of the Counter ended while a host function was using it");
  });
}

BOOST_AUTO_TEST_CASE(a_script_cannot_tell) {
  on_each_runner([](Engine& engine) {
    const Task task(engine.load(R"(
      local thread, is_main = coroutine.running()
      assert(is_main and not coroutine.isyieldable() and not pcall(coroutine.yield))
      root, inner = thread, coroutine.create(function() for i = 1, 1000 do end return 5 end)
      return select(2, coroutine.resume(inner)), ...)"),
                    "given");
    task.run({.instructions = 500});
    engine.evaluate(R"(
      assert(not coroutine.resume(inner) and not coroutine.resume(root))
      assert(not pcall(coroutine.close, inner) and not pcall(coroutine.close, root)))");
    task.run();
    BOOST_TEST((task.result<std::tuple<int, std::string>>() == std::tuple(5, "given")));
  });
}

// There are more than keep their pages, so most of their C++ stacks are packed away.
BOOST_AUTO_TEST_CASE(many_tasks_pause_under_library_calls) {
  Engine engine({.limits = {.memory = 4 << 20}});
  const Handle function = engine.load(
      "local n = ... return (('abc'):gsub('.', function(c) for i = 1, 99 do end return c .. n "
      "end))");
  std::vector<Task> tasks;
  tasks.reserve(200);
  for (int number = 0; number < 200; ++number) tasks.emplace_back(function, number);
  while (!tasks[0].is_done()) {
    for (const Task& task : tasks) task.run({.instructions = 70});
    engine.evaluate("collectgarbage()");
  }
  BOOST_TEST(tasks[0].result<std::string>() == "a0b0c0");
  BOOST_TEST(tasks[199].result<std::string>() == "a199b199c199");
}

BOOST_AUTO_TEST_CASE(each_task_has_its_own_budget) {
  const auto test = [](Engine& engine) {
    const Handle work = engine.load("for i = 1, ... do end return true");
    const Task modest(work, 3000);
    const Task greedy(work, 30'000);
    const Task favoured(work, 30'000);
    favoured.set_limits({.instructions = std::nullopt});
    const Error error = error_of([&] { count_pauses(greedy, {.instructions = 100}); });
    BOOST_TEST((error.kind == ErrorKind::instruction_budget));
    BOOST_TEST((greedy.status() == TaskStatus::failed));
    BOOST_TEST(error_of([&] { greedy.result(); }).message == error.message);
    for (const Task& task : {modest, favoured}) {
      count_pauses(task, {.instructions = 1000});
      BOOST_TEST(task.result<bool>());
    }
  };
  on_each_runner(test, {.instructions = 10'000});
}

BOOST_AUTO_TEST_CASE(a_failed_task_has_a_structured_error) {
  on_each_runner([](Engine& engine) {
    const Task task(engine.load(R"(
      local _ <close> = setmetatable({}, {__close = function() for i = 1, 99 do end closed = true end})
      local function fail() error {code = 7} end
      fail())"));
    const Error error = error_of([&] { count_pauses(task, {.instructions = 5}); });
    BOOST_TEST(error.value().get<int>("code") == 7);
    BOOST_TEST(error.place.line == 3);
    BOOST_TEST(error.traceback.back().place.line == 4);
    BOOST_TEST(engine.get<bool>("closed"));
  });
}

BOOST_AUTO_TEST_CASE(a_slice_of_time_ends) {
  const auto test = [](Engine& engine) {
    engine.define("nap", [] { std::this_thread::sleep_for(2ms); });
    const Task spinner(engine.load("while true do end"));
    BOOST_TEST((spinner.run({.time = 1ms}) == TaskStatus::paused));
    const Task napper(engine.load("naps = 0 while true do nap() naps = naps + 1 end"));
    napper.run({.time = 1ms});
    BOOST_TEST(engine.get<int>("naps") <= 1);
  };
  on_each_runner(test, {.instructions = std::nullopt});
}

BOOST_AUTO_TEST_CASE(a_deadline_cannot_be_caught) {
  const auto test = [](Engine& engine) {
    const Promise never;
    engine.define("wait", [&] { return Promise(never); });
    const Handle spin = engine.load("while true do pcall(load 'repeat until false') end");
    const Handle search = engine.load("string.find(('a'):rep(1e4), ('a-'):rep(20) .. 'b')");
    const Task waiter(engine.load("pcall(wait)"));
    waiter.run();
    waiter.set_limits({.timeout = 1ms});
    engine.set_limits({.instructions = std::nullopt, .timeout = 5ms});
    BOOST_TEST(error_of([&] { spin.call(); }).message == "time limit exceeded");
    BOOST_TEST((error_of([&] { search.call(); }).kind == ErrorKind::timeout));
    BOOST_TEST((error_of([&] { Task(spin).run(); }).kind == ErrorKind::timeout));
    BOOST_TEST((error_of([&] { waiter.run(); }).kind == ErrorKind::timeout));
    engine.set_limits({.timeout = 1h});
    BOOST_TEST(engine.evaluate<int>("for i = 1, 1e5 do end return 1") == 1);
  };
  on_each_runner(test);
}

BOOST_AUTO_TEST_CASE(promises_settle_once) {
  on_each_runner([](Engine& engine) {
    std::optional<Promise> promise(std::in_place);
    engine.define("wait", [&] { return *promise; });
    const Handle function = engine.load("return select(2, pcall(wait))");
    BOOST_TEST(function.call<std::string>() == "attempt to wait outside a task");
    for (int count = 0; count < 3; ++count) Task(function).run();
    const std::vector<Task> woken = promise->resolve("done");
    BOOST_TEST_REQUIRE(woken.size() == 3);
    woken[2].run();
    BOOST_TEST(woken[2].result<std::string>() == "done");
    BOOST_TEST(function.call<std::string>() == "done");
    BOOST_TEST(misuse([&] { promise->reject("late"); }).starts_with("the promise has already"));

    promise.emplace();
    const Task abandoned(function);
    abandoned.run();
    promise.reset();
    abandoned.run();
    BOOST_TEST(abandoned.result<std::string>() == "the host dropped the promise");
  });
}

BOOST_AUTO_TEST_CASE(a_task_can_run_another_and_end_itself) {
  on_each_runner([](Engine& engine) {
    engine.define("run_inner", [&](const Handle& function) {
      const Task outer = engine.current_task();
      const Task inner(function);
      count_pauses(inner, {.instructions = 10});
      BOOST_TEST((engine.current_task() == outer));
      return inner.result<int>();
    });
    engine.define("quit", [&] { engine.current_task().cancel(); });
    const Task task(engine.load(
        "seen = run_inner(function() for i = 1, 99 do end return 4 end) pcall(quit) seen = 0"));
    BOOST_TEST((task.run() == TaskStatus::cancelled));
    BOOST_TEST(engine.get<int>("seen") == 4);
    BOOST_TEST(!engine.current_task().is_valid());
    BOOST_TEST(error_of(engine, "local function f() run_inner(f) end f()")
                   .message.ends_with("stack overflow"));
  });
}

BOOST_AUTO_TEST_CASE(misusing_a_task_is_an_error) {
  on_each_runner([](Engine& engine) {
    engine.define("run_again", [&] { engine.current_task().run(); });
    const Task task(engine.load("return select(2, pcall(run_again))"));
    BOOST_TEST(misuse([&] { task.result(); }) == "the task has no result yet");
    task.run();
    BOOST_TEST(task.result<std::string>() == "cannot run a task that is already running");
    BOOST_TEST(misuse([&] { task.run(); }) == "cannot run a task that is done");
    BOOST_TEST(misuse([] { Task().run(); }) == "the task is empty");
    BOOST_TEST(error_of([&] { Task(engine.get("nothing")).run(); }).message ==
               "nothing: function expected, got nil");
    BOOST_TEST(misuse([&] {
                 Task(engine.get("print"), Engine().globals()).run();
               }).ends_with("does not belong to this engine"));
    const Task cancelled(engine.get("print"));
    cancelled.cancel();
    BOOST_TEST(misuse([&] { cancelled.result(); }).ends_with("it was cancelled"));
  });
}

BOOST_AUTO_TEST_CASE(the_collector_may_drop_tasks_and_promises) {
  struct Request {
    Promise promise;
  };
  on_each_runner([](Engine& engine) {
    engine.define_class<Task>("Task", {});
    engine.define_class<Request>(
        "Request", {{"new", constructors<Request()>()},
                    {"wait", [](const Request& request) { return request.promise; }}});
    engine.define("start", [](const Handle& function) {
      Task task(function);
      task.run({.instructions = 100});
      return task;
    });
    BOOST_TEST(engine.evaluate<bool>(R"(
      for i = 1, 5 do
        start(function() table.sort({1, 2}, function() while true do end end) end)
        start(function() pcall(Request().wait, Request()) went_on = true end)
        collectgarbage()
      end
      return not went_on)"));
  });
}

BOOST_AUTO_TEST_CASE(a_task_cannot_outgrow_its_stack_or_the_heap) {
  const auto test = [](Engine& engine) {
    const Task nested(
        engine.load("local function f() string.gsub('a', '.', f) end return select(2, pcall(f))"));
    count_pauses(nested, {.instructions = 50});
    BOOST_TEST(nested.result<std::string>().ends_with("stack overflow"));
    const Task hoarder(engine.load("local list while true do list = {list, ('x'):rep(999)} end"));
    const Error error = error_of([&] { count_pauses(hoarder, {.instructions = 1000}); });
    BOOST_TEST((error.kind == ErrorKind::memory_budget));
    BOOST_TEST(engine.evaluate<int>("return #('x'):rep(2e6)") == 2'000'000);
  };
  on_each_runner(test, {.memory = 8 << 20});
}

BOOST_AUTO_TEST_CASE(all_that_a_dead_engine_leaves_is_safe) {
  Engine engine;
  const Promise promise;
  engine.define("wait", [&] { return Promise(promise); });
  const Task waiting(engine.load("string.gsub('a', '.', wait)"));
  const Task finished(engine.load("return 1"));
  waiting.run();
  finished.run();
  const Coroutine coroutine(engine.get("print"));
  Handle::Iterator position = engine.globals().begin();
  {
    const Engine taken = std::move(engine);
  }

  BOOST_TEST(promise.resolve(1).empty());
  waiting.cancel();
  for (const std::function<void()>& use : std::initializer_list<std::function<void()>>{
           [&] { waiting.run(); }, [&] { waiting.set_limits({}); }, [&] { finished.result<int>(); },
           [&] { coroutine.resume(); }, [&] { coroutine.status(); }, [&] { ++position; }}) {
    BOOST_TEST(misuse(use) == "the handle's engine has been destroyed");
  }
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the misuse.
  BOOST_TEST(misuse([&] { engine.evaluate(""); }) == "the handle or engine is empty");
}

BOOST_AUTO_TEST_CASE(a_task_may_destroy_its_engine) {
  auto engine = std::make_unique<Engine>();
  engine->set("destroy", [&] { engine.reset(); });
  const Task task(engine->load("table.sort({1, 2}, function() destroy() while true do end end)"));
  task.run({.instructions = 1000});
  BOOST_TEST((task.status() == TaskStatus::cancelled));
}

BOOST_AUTO_TEST_CASE(coroutines_are_resumed_from_the_host) {
  on_each_runner(
      [](Engine& engine) {
        const Coroutine coroutine(engine.load(R"(
      local doubled = 2 * coroutine.yield(... + 1, "more")
      coroutine.yield(doubled)
      error {code = 7})"));
        BOOST_TEST((coroutine.resume<std::tuple<int, std::string>>(1) == std::tuple(2, "more")));
        BOOST_TEST(coroutine.resume<int>(21) == 42);
        const Error error = error_of([&] { coroutine.resume(); });
        BOOST_TEST(error.place.line == 4);
        BOOST_TEST(error.value().get<int>("code") == 7);
        BOOST_TEST(coroutine.is_done());
        BOOST_TEST(misuse([&] { coroutine.resume(); }) == "cannot resume a coroutine that is dead");
        coroutine.close();

        engine.define("resume", [](const Coroutine& running) { running.resume(); });
        const auto made = engine.evaluate<Coroutine>(R"(return coroutine.create(function()
      local _ <close> = setmetatable({}, {__close = function() error("closing", 0) end})
      coroutine.yield(select(2, pcall(resume, (coroutine.running()))))
    end))");
        BOOST_TEST(made.resume<std::string>() == "cannot resume a coroutine that is running");
        BOOST_TEST(error_of([&] { made.close(); }).message == "closing");

        const Coroutine endless(engine.load("while true do end"));
        BOOST_TEST((error_of([&] { endless.resume(); }).kind == ErrorKind::instruction_budget));
        BOOST_TEST(endless.is_done());
      },
      {.instructions = 10'000});
}

BOOST_AUTO_TEST_SUITE_END()

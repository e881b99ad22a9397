// Profiles and coverage, as a host gets them.
#include <filesystem>
#include <thread>

#include "host_fixture.h"

namespace ember::testing {
namespace {

constexpr std::string_view spinning = R"(
  function spin() local finish = os.clock() + 0.05 repeat until os.clock() > finish end
)";

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(measuring)

BOOST_AUTO_TEST_CASE(a_profile_follows_its_engine_to_another_thread_and_starts_none) {
  const std::ptrdiff_t threads = thread_count();
  Engine engine({.limits = {.instructions = {}}, .profile = true});
  engine.evaluate(spinning, "spinning");
  BOOST_TEST(thread_count() == threads);
  std::thread([&] { engine.evaluate("spin() return", "elsewhere"); }).join();
  engine.evaluate("spin() return", "here");
  const Measurement profile = engine.profile();
  BOOST_TEST(has(profile.data, "main (elsewhere);spin (spinning:2)"), profile.data);
  BOOST_TEST(has(profile.data, "main (here);spin (spinning:2)"), profile.data);
  BOOST_TEST(has(profile.report, "spinning:2  function spin()"), profile.report);
}

BOOST_AUTO_TEST_CASE(a_profile_leaves_out_the_time_between_calls) {
  Engine idle({.profile = true});
  const std::string before = idle.profile().data;
  Engine busy({.limits = {.instructions = {}}});
  busy.evaluate(spinning);
  busy.evaluate("spin()");
  BOOST_TEST(idle.profile().data == before);
}

BOOST_AUTO_TEST_CASE(allocations_are_profiled) {
  Engine engine({.profile_heap = true});
  engine.evaluate("local text = ('x'):rep(5000000)", "large");
  BOOST_TEST(has(engine.heap_profile().data, "main (large);rep (native) 50"),
             engine.heap_profile().data);
}

BOOST_AUTO_TEST_CASE(coverage_adds_up_over_calls_and_engines) {
  Engine engine({.jit_threshold = 2, .coverage = true});
  const Script script = engine.compile("for i = 1, 100 do\nx = i\ny = i\nend", "loop.lua");
  engine.evaluate(script);
  BOOST_TEST(has(engine.coverage().data, "SF:loop.lua\n"));
  BOOST_TEST(has(engine.coverage().data, "DA:3,100\n"));
  engine.evaluate(script);
  Engine other = engine.fresh();
  other.evaluate(script);
  const Measurement both = other.coverage(engine.coverage().data);
  BOOST_TEST(has(both.data, "DA:3,300\n"), both.data);
  BOOST_TEST(has(both.report, "4/4 100%"), both.report);
}

BOOST_AUTO_TEST_CASE(counters_are_within_the_memory_budget) {
  Engine engine({.limits = {.instructions = {}, .memory = 2 << 20}, .coverage = true});
  const Error error =
      error_of([&] { engine.evaluate("for i = 1, 1e5 do load('return', '=' .. i) end"); });
  BOOST_TEST((error.kind == ErrorKind::memory_budget));
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  BOOST_TEST(has(misuse([] { Engine().profile(); }), "without the option `profile`"));
  BOOST_TEST(has(misuse([] { Engine({.coverage = true}).coverage("text"); }), "line 1"));
  BOOST_TEST(has(misuse([] { Engine({.runner = Runner::tree_walker, .coverage = true}); }),
                 "need the VM"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ember::testing

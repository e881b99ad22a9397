// The JIT, as a host meets it. Compiled code shows as executable memory that no file backs.
#include <boost/test/unit_test.hpp>
#include <chrono>
#include <fstream>
#include <thread>

#include "ember/engine.h"
#include "runtime/error.h"
#include "runtime/meter.h"
#include "snippet.h"

using namespace ember;

namespace {

bool has_compiled_code() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(" r-xp 00000000 00:00 0 ")) return true;
  }
  return false;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(compiled_code, *boost::unit_test::precondition(jit::testing::has_jit))

BOOST_AUTO_TEST_CASE(the_switch_changes_only_whether_there_is_any) {
  const auto count_instructions = [](bool jit) {
    Engine engine({.jit = jit});
    BOOST_TEST(engine.evaluate<int>("local n = 0 for i = 1, 50000 do n = n + i end return n") ==
               1'250'025'000);
    BOOST_TEST(has_compiled_code() == jit);
    return engine.counters().instructions;
  };
  const std::uint64_t interpreted = count_instructions(false);
  BOOST_TEST(count_instructions(true) == interpreted);
  BOOST_TEST(!has_compiled_code());
}

BOOST_AUTO_TEST_CASE(another_thread_can_interrupt_it) {
  Engine engine({.limits = {.instructions = std::nullopt}});
  bool was_compiled = false;
  std::jthread interrupter([&] {
    for (int tries = 0; tries < 6000 && !was_compiled; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      was_compiled = has_compiled_code();
    }
    engine.interrupt();
  });
  BOOST_CHECK_EXCEPTION(engine.evaluate("local n = 0 while true do n = n + 1 end"), Error,
                        [](const Error& error) { return error.kind == ErrorKind::interrupted; });
  interrupter.join();
  BOOST_TEST(was_compiled);
  BOOST_TEST(engine.evaluate<int>("return 6 * 7") == 42);
}

// Compiled code has no frames that an exception could unwind.
BOOST_AUTO_TEST_CASE(it_can_refuel_without_an_exception) {
  Meter meter;
  meter.reset(100);
  BOOST_TEST(meter.try_refill(0));
  BOOST_TEST(meter.fuel == 100);
  meter.interrupt();
  BOOST_TEST(!meter.try_refill(0));
  BOOST_CHECK_EXCEPTION(meter.refill(), Halt,
                        [](const Halt& halt) { return halt.kind == DiagnosticKind::interrupted; });
}

BOOST_AUTO_TEST_SUITE_END()

// What the tests of the embedding API share.
#pragma once

#include <boost/test/unit_test.hpp>

#include "ember/engine.h"

namespace ember::testing {

inline Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("no error was thrown");
}

// The engine must still work afterwards.
inline Error error_of(Engine& engine, std::string_view source) {
  Error error = error_of([&] { engine.evaluate(source); });
  BOOST_TEST(engine.evaluate<int>("return 6 * 7") == 42);
  return error;
}

// The message of an error that must be the host's own mistake.
inline std::string misuse(const std::function<void()>& action) {
  const Error error = error_of(action);
  BOOST_TEST((error.kind == ErrorKind::usage), error.message);
  return error.message;
}

// The VM twice: as it comes, and compiling whatever runs.
inline void on_each_runner(const std::function<void(Engine&)>& test, Limits limits = {}) {
  for (const auto& [name, options] :
       {std::pair("on the VM", EngineOptions{.limits = limits}),
        std::pair("on the JIT", EngineOptions{.limits = limits, .jit_threshold = 2}),
        std::pair("on the walker",
                  EngineOptions{.limits = limits, .runner = Runner::tree_walker})}) {
    BOOST_TEST_CONTEXT(name) {
      Engine engine(options);
      test(engine);
    }
  }
}

}  // namespace ember::testing

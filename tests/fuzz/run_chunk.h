// Runs a fuzzer's chunk under small budgets, with the JIT compiling almost at once.
#pragma once

#include <cstdio>
#include <string_view>

#include "ember/engine.h"

namespace ember {

inline void run_chunk(std::string_view chunk, Runner runner) {
  [[maybe_unused]] static const auto* no_input = std::freopen("/dev/null", "r", stdin);
  EngineOptions options;
  options.limits = {.instructions = 50'000, .memory = 8 << 20, .depth = 300};
  options.runner = runner;
  // At 0 all code is compiled. At 5 it is compiled with feedback, so more is optimised.
  options.jit_threshold = chunk.size() % 2 == 0 ? 0 : 5;
  options.seed = 1;
  Engine engine(options);
  engine.capture_output([](std::string_view) {});
  try {
    engine.evaluate(chunk);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    error.render();
  }
}

}  // namespace ember

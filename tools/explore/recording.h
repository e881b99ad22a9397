// Runs a program for the page: its steps, its output, how it ended, and what the JIT made of it.
#pragma once

#include <cstdint>
#include <string>

#include "bytecode/prototype.h"
#include "engine/run.h"

namespace ember::tools {

inline constexpr std::uint64_t default_max_steps = 100'000;

struct Recording {
  RunResult result;
  std::string run;           // As JSON.
  std::string machine_code;  // As JSON.
};

Recording record(const Program& program, const RunOptions& options, std::uint64_t max_steps);

}  // namespace ember::tools

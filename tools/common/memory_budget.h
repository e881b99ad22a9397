// --max-memory for the work that comes before a script runs, which has no heap to count it.
#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <new>
#include <optional>

#include "common/command_line.h"
#include "support/limit.h"

namespace ember::tools {

// Nothing if the flag was not given, or is `none`.
std::optional<std::uint64_t> given_memory_budget(const CommandLine& line);

// While it lives, the system refuses this process more memory than the budget and a fixed allowance
// for Ember itself. So every allocation of every reader and writer is covered.
class ProcessMemoryLimit {
public:
  explicit ProcessMemoryLimit(std::uint64_t budget);
  ProcessMemoryLimit(const ProcessMemoryLimit&) = delete;
  ProcessMemoryLimit& operator=(const ProcessMemoryLimit&) = delete;
  ~ProcessMemoryLimit();

private:
  rlimit previous_{};
};

// Returns what `work` does, or throws the budget's error. `work` must start no process, which would
// inherit the limit.
auto within_memory_budget(const CommandLine& line, auto work) {
  const auto budget = given_memory_budget(line);
  if (!budget) return work();
  try {
    const ProcessMemoryLimit limit(*budget);
    return work();
  } catch (const std::bad_alloc&) {
    throw memory_budget_error();
  }
}

// The most text that is worth reading under this budget.
std::optional<std::uint64_t> with_allowance(std::optional<std::uint64_t> budget);

}  // namespace ember::tools

// Holds a process to a budget through RLIMIT_DATA.
#include "common/memory_budget.h"

#include <malloc.h>

#include <algorithm>

namespace ember::tools {
namespace {

// For Ember's own data and buffers, so that a small script loads under any budget that it can run
// in.
constexpr std::uint64_t allowance = std::uint64_t{8} << 20;

// A sanitizer has reserved terabytes, so any limit would refuse it everything.
#ifdef EMBER_SANITIZED
constexpr bool can_limit = false;
#else
constexpr bool can_limit = true;
#endif

}  // namespace

std::optional<std::uint64_t> given_memory_budget(const CommandLine& line) {
  const auto text = line.value(Flag::max_memory);
  return text ? parse_limit(spelling(Flag::max_memory), *text, LimitUnit::bytes) : std::nullopt;
}

std::optional<std::uint64_t> with_allowance(std::optional<std::uint64_t> budget) {
  return budget ? std::optional(*budget + allowance) : std::nullopt;
}

ProcessMemoryLimit::ProcessMemoryLimit(std::uint64_t budget) {
  getrlimit(RLIMIT_DATA, &previous_);
  const rlimit lower{std::min<rlim_t>(previous_.rlim_cur, budget + allowance), previous_.rlim_max};
  if (can_limit) setrlimit(RLIMIT_DATA, &lower);
}

ProcessMemoryLimit::~ProcessMemoryLimit() {
  setrlimit(RLIMIT_DATA, &previous_);
  malloc_trim(0);  // What the work freed must not stay resident beside the script's heap.
}

}  // namespace ember::tools

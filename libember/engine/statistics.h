// The counters that `--stats` and `.stats` show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/heap/pauses.h"

namespace ember {

struct RunStatistics {
  std::uint64_t instructions = 0;  // Since the budgets were last reset.
  std::optional<std::uint64_t> instruction_limit;
  std::uint64_t allocations = 0;
  std::uint64_t live_objects = 0;
  std::uint64_t collections = 0;
  std::size_t bytes_in_use = 0;
  std::size_t peak_bytes = 0;
  Pauses pauses;
};

// Whole lines.
std::string format_statistics(const RunStatistics& statistics);

}  // namespace ember

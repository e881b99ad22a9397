// The text of `--stats`.
#include "engine/statistics.h"

#include "support/format.h"
#include "support/text.h"

namespace ember {

std::string format_statistics(const RunStatistics& statistics) {
  const auto& limit = statistics.instruction_limit;
  return formatted(
      "instructions: {} / {}  allocations: {}  live: {}  gc runs: {}\n"
      "peak memory: {} bytes  gc pauses: {:.3f} ms in all, {:.3f} ms at most\n"
      "gc pauses of {}\n",
      grouped_digits(statistics.instructions), limit ? grouped_digits(*limit) : "unlimited",
      grouped_digits(statistics.allocations), grouped_digits(statistics.live_objects),
      grouped_digits(statistics.collections), grouped_digits(statistics.peak_bytes),
      statistics.pauses.total_seconds * 1000, statistics.pauses.longest_seconds * 1000,
      statistics.pauses.distribution());
}

}  // namespace ember

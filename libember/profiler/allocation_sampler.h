// Chooses which allocations to sample. Only the allocator's grants are seen, so that allocating
// stays a bump of a cursor. Each grant has a random length, which makes the allocation that needs
// the next one a fair choice among those of its size, and that one answers for the grant before it.
#pragma once

#include <algorithm>
#include <random>
#include <utility>

#include "runtime/heap/allocator.h"

namespace ember::profiler {

class AllocationSampler {
public:
  std::size_t next_grant_cells(std::size_t size_class) {
    return 1 + random_() %
                   (1 + std::min(interval(), longest_grant) / Allocator::cell_sizes[size_class]);
  }
  void count_grant(std::size_t size_class, std::ptrdiff_t bytes) { granted_[size_class] += bytes; }
  // Cells that were granted before the profiler began may be taken back too.
  std::size_t take_used_bytes(std::size_t size_class) {
    return std::max<std::ptrdiff_t>(std::exchange(granted_[size_class], 0), 0);
  }

  // How many bytes a sample here should stand for, or 0 for no sample. On average it is `bytes`.
  std::size_t weigh(std::size_t bytes) {
    total_ += bytes;
    const std::size_t least = interval();
    if (bytes >= least) return bytes;
    return random_() % least < bytes ? least : 0;
  }

private:
  static constexpr std::size_t longest_grant = 8192;

  // Samples are dense at first, so that a short run has enough, and then thin out.
  std::size_t interval() const { return std::clamp<std::size_t>(total_ / 1024, 64, 256 << 10); }

  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): a run should be repeatable.
  std::array<std::ptrdiff_t, Allocator::class_count> granted_{};
  std::size_t total_ = 0;
};

}  // namespace ember::profiler

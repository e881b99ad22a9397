// Measuring and releasing malloc's holes.
#include "runtime/heap/malloc_holes.h"

#include <malloc.h>

#include <algorithm>

namespace ember {

std::size_t bytes_pinned_by(std::vector<MallocBlock> blocks) {
  // Not the system's own figure, so that a script has the same room on every machine.
  constexpr std::size_t page_size = 4096;
  std::ranges::sort(blocks, {}, &MallocBlock::address);
  std::size_t block_bytes = 0;
  std::size_t pages = 0;
  std::uintptr_t first_uncounted = 0;
  for (const auto& [address, size] : blocks) {
    const std::uintptr_t first = std::max(first_uncounted, address / page_size);
    first_uncounted = std::max(first, (address + size + page_size - 1) / page_size);
    pages += first_uncounted - first;
    block_bytes += size;
  }
  return pages * page_size - std::min(block_bytes, pages * page_size);
}

void release_malloc_holes() { malloc_trim(0); }

}  // namespace ember

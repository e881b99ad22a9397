// Growing an arena.
#include "syntax/arena.h"

#include <sys/mman.h>

#include <algorithm>

namespace ember {

// Blocks double, so that a one-line chunk is cheap. A large tree gets huge pages, without which
// page faults would take a third of the time spent parsing it.
void Arena::grow(std::size_t needed) {
  constexpr std::size_t smallest_block = 2048;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  std::size_t size = std::max(needed, std::clamp(size_, smallest_block, 4 * huge_page));
  const bool is_huge = size >= huge_page;
  if (is_huge) size = (size + huge_page - 1) / huge_page * huge_page;

  std::unique_ptr<std::byte, Free> block(
      static_cast<std::byte*>(is_huge ? std::aligned_alloc(huge_page, size) : std::malloc(size)));
  if (block == nullptr) throw std::bad_alloc();
  if (is_huge) madvise(block.get(), size, MADV_HUGEPAGE);
  next_ = blocks_.emplace_back(std::move(block)).get();
  room_ = size;
  size_ += size;
}

}  // namespace ember

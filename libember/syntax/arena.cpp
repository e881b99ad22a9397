// Growing an arena.
#include "syntax/arena.h"

#include <sys/mman.h>

#include <algorithm>

namespace ember {

// Blocks double, so that a one-line chunk is cheap. A large tree asks for each block's pages in one
// go, which costs far less than a fault on each.
void Arena::grow(std::size_t needed) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t smallest_block = 1024;  // The most that malloc keeps at hand.
  constexpr std::size_t largest_block = std::size_t{1} << 19;
  std::size_t size = std::max(needed, std::clamp(size_, smallest_block, largest_block));
  const bool is_large = size >= largest_block;
  if (is_large) size = (size + page - 1) / page * page;

  std::unique_ptr<std::byte, Free> block(
      static_cast<std::byte*>(is_large ? std::aligned_alloc(page, size) : std::malloc(size)));
  if (block == nullptr) throw std::bad_alloc();
  if (is_large) madvise(block.get(), size, MADV_POPULATE_WRITE);
  next_ = blocks_.emplace_back(std::move(block)).get();
  room_ = size;
  size_ += size;
}

}  // namespace ember

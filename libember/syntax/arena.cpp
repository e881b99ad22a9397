// Growing an arena.
#include "syntax/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace ember {

// Blocks double, so that a one-line chunk is cheap. A large tree asks for each block's pages in one
// go, which costs far less than a fault on each.
Arena::Block Arena::new_block(std::size_t needed) const {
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
  return {std::move(block), size};
}

void Arena::grow(std::size_t needed) {
  const auto spare = blocks_.begin() + static_cast<std::ptrdiff_t>(blocks_in_use_);
  if (spare == blocks_.end()) {
    size_ += blocks_.emplace_back(new_block(needed)).size;
  } else if (spare->size < needed) {
    const std::size_t replaced = std::exchange(*spare, new_block(needed)).size;
    size_ += spare->size - replaced;
  }
  const Block& block = blocks_[blocks_in_use_++];
  next_ = block.bytes.get();
  room_ = block.size;
}

}  // namespace ember

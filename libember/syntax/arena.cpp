// Growing an arena.
#include "syntax/arena.h"

#include <algorithm>

namespace ember {

void Arena::grow(std::size_t needed) {
  // Blocks double, so that a one-line chunk is cheap and a large one takes few allocations.
  constexpr std::size_t smallest_block = 2048;
  constexpr std::size_t largest_block = std::size_t{1} << 20;
  room_ = std::max(needed, std::clamp(size_, smallest_block, largest_block));
  next_ = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room_)).get();
  size_ += room_;
}

}  // namespace ember

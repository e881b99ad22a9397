// Growing a container when the system may refuse.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <vector>

namespace ember {

// False if the system had no memory for `work`, which must then have changed nothing.
template <typename Work>
bool try_allocating(Work work) {
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// Unlike `reserve`, it takes linear time in all when the size creeps up.
template <typename Item>
void reserve_at_least(std::vector<Item>& items, std::size_t size) {
  if (size > items.capacity()) items.reserve(std::max(size, 2 * items.capacity()));
}

}  // namespace ember

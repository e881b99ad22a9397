// What malloc keeps resident beyond the blocks that the heap has from it.
//
// A freed block leaves a hole, whose pages stay resident until malloc is told to release them. Even
// then, a page stays if any block has a byte on it. A script that keeps a few blocks of one size
// and goes on to a larger size could hold several times its budget in such holes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ember {

struct MallocBlock {
  std::uintptr_t address;
  std::size_t size;
};

// The bytes that share a page with one of the blocks, and belong to none.
std::size_t bytes_pinned_by(std::vector<MallocBlock> blocks);

// Gives the whole pages in holes back to the system.
void release_malloc_holes();

}  // namespace ember

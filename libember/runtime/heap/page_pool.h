// The pages that hold no cells: getting them from the system, and giving them back.
//
// Pages are numbered in the order they were obtained, and the lowest free one is used first. So
// short-lived objects come back to memory that is still in the cache, and after a peak the free
// pages lie together. Nothing here throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/heap/work.h"

namespace ember {

class PagePool {
public:
  static constexpr std::size_t page_size = 16384;
  struct Page {
    void* memory;  // Aligned to its size; null if the system has none left.
    std::uint32_t number;
  };

  PagePool() = default;
  PagePool(const PagePool&) = delete;
  PagePool& operator=(const PagePool&) = delete;
  ~PagePool();

  Page take();
  void put_back(std::uint32_t number) { resident_.add(number); }
  // Gives free pages to the system, all but `kept_bytes` of them. True once that is done.
  bool release(std::size_t kept_bytes, Work& budget);

  std::size_t used_bytes() const {
    return (addresses_.size() - resident_.count - untouched_.count) * page_size;
  }
  // Of the free pages that still take memory.
  std::size_t idle_bytes() const { return resident_.count * page_size; }

private:
  struct PageSet {
    void add(std::uint32_t number);
    // The set must not be empty.
    std::uint32_t take_lowest();
    std::uint32_t take_highest();

    std::vector<std::uint64_t> words;
    std::size_t count = 0;
    // No word outside these two has a bit set.
    std::size_t first_word = 0;
    std::size_t last_word = 0;
  };

  bool add_chunk();

  std::vector<void*> chunks_;
  std::vector<char*> addresses_;  // By page number.
  PageSet resident_;
  PageSet untouched_;  // Never used, or released.
};

}  // namespace ember

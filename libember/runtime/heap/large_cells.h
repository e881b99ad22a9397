// Cells that are too large for a page. Each is a block from malloc, with a header before it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ember {

class LargeCells {
public:
  LargeCells() = default;
  LargeCells(const LargeCells&) = delete;
  LargeCells& operator=(const LargeCells&) = delete;
  ~LargeCells();

  // These two give null, and change nothing, if the system has no memory left.
  void* allocate(std::size_t size);
  void* resize(void* cell, std::size_t size);
  void free(void* cell);

  static void mark(const void* cell) { header_of(cell)->marked = true; }
  static bool is_marked(const void* cell) { return header_of(cell)->marked; }
  static std::size_t size_of(const void* cell) { return header_of(cell)->size; }
  void clear_marks();
  // Frees the unmarked cells.
  void sweep();

  std::size_t count() const { return count_; }
  std::size_t bytes() const { return bytes_; }
  // Totals over all time.
  std::uint64_t cells_allocated() const { return cells_allocated_; }
  std::uint64_t bytes_freed() const { return bytes_freed_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Header* header : cells_) {
      if (header != nullptr) visit(header + 1, header->size);
    }
  }

private:
  struct alignas(16) Header {
    std::size_t size;
    std::uint32_t index;  // In `cells_`.
    bool marked;
  };
  static Header* header_of(const void* cell) {
    return static_cast<Header*>(const_cast<void*>(cell)) - 1;
  }

  std::vector<Header*> cells_;  // The old ones come first. Null where one was freed early.
  std::size_t old_count_ = 0;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t cells_allocated_ = 0;
  std::uint64_t bytes_freed_ = 0;
};

}  // namespace ember

// Cells that are too large for a page. Each is a block with a header before it: from malloc, or
// past two megabytes a mapping of its own, which has huge pages and grows without being copied.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap/work.h"

namespace ember {

class LargeCells {
public:
  LargeCells() = default;
  LargeCells(const LargeCells&) = delete;
  LargeCells& operator=(const LargeCells&) = delete;
  ~LargeCells();

  // These two give null, and change nothing, if the system has no memory left. A cell keeps its
  // marks when it is resized.
  void* allocate(std::size_t size);
  void* resize(void* cell, std::size_t size);
  void free(void* cell);

  // These mean what they do in Allocator.
  static void mark(const void* cell, bool in_cycle) {
    header_of(cell)->is_taken = true;
    header_of(cell)->is_live |= in_cycle;
  }
  static bool is_taken(const void* cell) { return header_of(cell)->is_taken; }
  static bool is_live(const void* cell) { return header_of(cell)->is_live; }
  static std::size_t size_of(const void* cell) { return header_of(cell)->size; }
  void sweep_young();
  void forget_cycle();
  void begin_sweep();
  bool sweep(Work& budget);

  std::size_t count() const { return count_; }
  std::size_t bytes() const { return bytes_; }
  // Totals over all time.
  std::uint64_t cells_allocated() const { return cells_allocated_; }
  std::uint64_t bytes_freed_to_malloc() const { return bytes_freed_to_malloc_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Header* list : {&young_, &old_, &unswept_}) {
      for (Header* header = list->next; header != list; header = header->next) {
        visit(header + 1, header->size);
      }
    }
  }

private:
  // Each is in a circular list, whose head is a header with no cell.
  struct alignas(16) Header {
    bool is_alone() const { return next == this; }
    void unlink() const;
    void add(Header* header);
    void take_all_of(Header& list);

    Header* previous = this;
    Header* next = this;
    std::size_t size = 0;
    bool is_taken = false;
    bool is_live = false;
  };
  static Header* header_of(const void* cell) {
    return static_cast<Header*>(const_cast<void*>(cell)) - 1;
  }
  void keep_or_free(Header* header, bool keep);

  Header young_;
  Header old_;
  Header unswept_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t cells_allocated_ = 0;
  std::uint64_t bytes_freed_to_malloc_ = 0;
};

}  // namespace ember

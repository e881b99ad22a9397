// Memory for the heap. Small cells come from pages that each hold one size; allocating bumps a
// cursor through a run of free cells. A page's mark bits say which cells are taken, so nothing is
// ever done to free a small cell. Large cells come from malloc.
//
// Nothing here throws: the lists of pages get their room when the pages are first obtained.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/heap/large_cells.h"

namespace ember {

class Allocator {
public:
  static constexpr std::size_t granule = 16;
  static constexpr std::size_t page_size = 16384;
  static constexpr auto cell_sizes = std::to_array<std::uint16_t>(
      {16,  32,  48,  64,  80,  96,  112, 128, 144, 160,  176,  192,  208,  224,
       240, 256, 320, 384, 448, 512, 640, 768, 896, 1024, 1344, 1616, 2016, 2304});
  static constexpr std::size_t class_count = cell_sizes.size();
  static constexpr std::size_t max_small_size = cell_sizes.back();

  static constexpr std::size_t size_class(std::size_t size) {
    if (size <= 256) return (size - 1) / granule;
    std::size_t index = 256 / granule;
    while (cell_sizes[index] < size) ++index;
    return index;
  }

  struct Run {
    char* cursor = nullptr;
    char* limit = nullptr;
  };

  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  ~Allocator();

  // Null when the current run is used up.
  [[gnu::always_inline]] void* try_allocate(std::size_t size) {
    const std::size_t index = size_class(size);
    Run& run = runs[index];
    char* cell = run.cursor;
    if (cell == run.limit) [[unlikely]]
      return nullptr;
    run.cursor = cell + (size <= 256 ? (index + 1) * granule : cell_sizes[index]);
    return cell;
  }
  // Moves on to the next run among the cells that were granted. False if there are no more.
  bool next_run(std::size_t size_class);
  // Grants up to `max_cells` more from one page, which count as used from now on, and starts a run.
  // False if the system has no memory left.
  bool grant(std::size_t size_class, std::size_t max_cells);

  // For tests of the collector. Every grant is one cell, so that each allocation is seen, even
  // compiled code's. Cells are taken in rotation, so that a freed one stays poisoned for a while.
  void grant_singly(bool singly);

  [[gnu::always_inline]] static void mark(const void* cell, std::size_t size) {
    if (size > max_small_size) [[unlikely]]
      return LargeCells::mark(cell);
    const std::size_t bit = reinterpret_cast<std::uintptr_t>(cell) % page_size / granule;
    page_of(cell)->marks[bit / 64] |= 1ULL << (bit % 64);
  }
  static bool is_marked(const void* cell, std::size_t size);
  // Whether allocating `size` bytes could have given this cell.
  static bool has_size(const void* cell, std::size_t size);
  // Until the next sweep, cells come only from pages that are wholly free.
  void clear_marks();
  // After marking: every unmarked cell is free.
  void sweep();
  // Gives free pages back to the system, all but `kept_bytes` of them.
  void release_free_pages(std::size_t kept_bytes);

  // Both include cells that are granted but not yet used.
  std::size_t cell_bytes() const { return small_bytes_ + large.bytes(); }
  std::size_t footprint() const { return pages_in_use_ * page_size + large.bytes(); }
  std::size_t free_page_bytes() const { return free_.size() * page_size; }
  std::size_t unused_run_bytes() const;
  std::uint64_t cells_granted() const { return small_cells_granted_ + large.cells_allocated(); }
  std::uint64_t cells_allocated() const { return cells_granted() - unused_run_cells(); }
  std::uint64_t cells_in_use() const { return small_cells_ + large.count() - unused_run_cells(); }

  std::array<Run, class_count> runs;
  LargeCells large;

private:
  struct alignas(granule) Page {
    // The offset of the first marked cell from `offset` on, or the page's size.
    std::size_t next_marked(std::size_t offset) const;
    char* at(std::size_t offset) { return reinterpret_cast<char*>(this) + offset; }

    std::array<std::uint64_t, page_size / granule / 64> marks;
    std::uint32_t size_class;
    std::uint32_t marked_cells;  // As of the last sweep.
    Page* next_with_room;
  };
  // Where one size's cells are coming from.
  struct Supply {
    Page* page = nullptr;
    std::uint32_t search_offset = 0;  // Where the search for the next run resumes.
    std::uint32_t granted_bytes = 0;  // Beyond the current run.
    std::uint32_t spare_cells = 0;    // Free in the page, and not granted.
  };

  [[gnu::always_inline]] static Page* page_of(const void* cell) {
    return reinterpret_cast<Page*>(reinterpret_cast<std::uintptr_t>(cell) & ~(page_size - 1));
  }
  std::size_t unused_bytes(std::size_t size_class) const {
    return runs[size_class].limit - runs[size_class].cursor + supplies_[size_class].granted_bytes;
  }
  std::size_t next_single_cell(std::size_t size_class);
  Page* take_free_page();
  bool add_chunk();
  void end_runs();
  void sweep_page(Page& page);
  static void poison_free_cells(Page& page);
  std::uint64_t unused_run_cells() const;

  std::array<Supply, class_count> supplies_;
  std::array<Page*, class_count> with_room_{};  // Linked lists.
  std::vector<Page*> full_;
  std::vector<Page*> touched_;  // Allocated from since the last sweep.
  std::vector<Page*> free_;
  std::vector<Page*> released_;
  std::vector<void*> chunks_;
  std::size_t page_count_ = 0;  // In all chunks.
  char* fresh_ = nullptr;       // The part of the newest chunk that was never used.
  char* fresh_end_ = nullptr;
  bool grants_singly_ = false;
  std::array<std::uint16_t, class_count> rotation_{};  // Then, the last cell taken from a page.

  std::size_t pages_in_use_ = 0;
  // These count small cells only.
  std::size_t small_bytes_ = 0;
  std::size_t marked_bytes_ = 0;
  std::uint64_t small_cells_ = 0;
  std::uint64_t marked_cells_ = 0;
  std::uint64_t small_cells_granted_ = 0;
};

}  // namespace ember

// Memory for the heap. Small cells come from pages that each hold one size; allocating bumps a
// cursor through a run of free cells. Nothing is ever done to free a small cell: a page has two
// bits for each. `taken` is set when the cell survives a collection, and allocation goes round it.
// `live` is set when a full cycle reaches the cell, and replaces `taken` when that cycle sweeps.
//
// Nothing here throws.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/heap/large_cells.h"
#include "runtime/heap/page_pool.h"

namespace ember {

class Allocator {
public:
  static constexpr std::size_t granule = 16;
  static constexpr std::size_t page_size = PagePool::page_size;
  // The larger sizes fit what arrays, dictionaries and stacks ask for as they double.
  static constexpr auto cell_sizes = std::to_array<std::uint16_t>(
      {16,  32,  48,  64,  80,  96,  112, 128, 144, 160, 176,  192,  208,  224,  240,
       256, 304, 384, 448, 480, 512, 592, 688, 800, 944, 1072, 1232, 1600, 2000, 2288});
  static constexpr std::size_t class_count = cell_sizes.size();
  static constexpr std::size_t max_small_size = cell_sizes.back();

  static constexpr auto classes_by_granules = [] {
    std::array<std::uint8_t, max_small_size / granule> classes{};
    for (std::size_t index = 1; index < classes.size(); ++index)
      classes[index] =
          classes[index - 1] + (cell_sizes[classes[index - 1]] <= index * granule ? 1 : 0);
    return classes;
  }();

  static constexpr std::size_t size_class(std::size_t size) {
    return size <= 256 ? (size - 1) / granule : classes_by_granules[(size - 1) / granule];
  }

  struct Run {
    char* cursor = nullptr;
    char* limit = nullptr;
  };

  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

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

  // `in_cycle` is whether a full cycle is marking.
  [[gnu::always_inline]] static void mark(const void* cell, std::size_t size, bool in_cycle) {
    if (size > max_small_size) [[unlikely]]
      return LargeCells::mark(cell, in_cycle);
    Bits& bits = bits_of(cell);
    bits.taken |= bit_of(cell);
    if (in_cycle) bits.live |= bit_of(cell);
  }
  static bool is_taken(const void* cell, std::size_t size);
  static bool is_live(const void* cell, std::size_t size);
  // Whether allocating `size` bytes could have given this cell.
  static bool has_size(const void* cell, std::size_t size);

  // After a minor collection's marking: every cell that is not taken is free.
  void sweep_young();
  // After a cycle's marking: every cell that is not live will be free once `sweep` gives true. No
  // cell comes from a page until it has been swept.
  void begin_sweep();
  bool sweep(Work& budget);
  // For a marking that is given up: no cell is live.
  void forget_cycle();

  // Both include cells that are granted but not yet used.
  std::size_t cell_bytes() const { return small_bytes_ + large.bytes(); }
  std::size_t footprint() const { return pages.used_bytes() + large.bytes(); }
  std::size_t unused_run_bytes() const;
  std::uint64_t cells_granted() const { return small_cells_granted_ + large.cells_allocated(); }
  std::uint64_t cells_allocated() const { return cells_granted() - unused_run_cells(); }
  std::uint64_t cells_in_use() const { return small_cells_ + large.count() - unused_run_cells(); }

  std::array<Run, class_count> runs;
  LargeCells large;
  PagePool pages;

private:
  // For 64 granules. A cell's bit is that of its first granule.
  struct Bits {
    std::uint64_t taken;
    std::uint64_t live;
  };
  struct alignas(granule) Page {
    // The offset of the first taken cell from `offset` on, or the page's size.
    std::size_t next_taken(std::size_t offset) const;
    char* at(std::size_t offset) { return reinterpret_cast<char*>(this) + offset; }

    std::array<Bits, page_size / granule / 64> bits;
    Page* next;  // In whichever list it is.
    std::uint32_t number;
    std::uint16_t size_class;
    std::uint16_t held_cells;  // Those that its last sweep kept, and those granted since.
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
  [[gnu::always_inline]] static Bits& bits_of(const void* cell) {
    return page_of(cell)->bits[reinterpret_cast<std::uintptr_t>(cell) % page_size / granule / 64];
  }
  [[gnu::always_inline]] static std::uint64_t bit_of(const void* cell) {
    return std::uint64_t{1} << reinterpret_cast<std::uintptr_t>(cell) / granule % 64;
  }
  std::size_t unused_bytes(std::size_t size_class) const {
    return runs[size_class].limit - runs[size_class].cursor + supplies_[size_class].granted_bytes;
  }
  std::size_t next_single_cell(std::size_t size_class);
  Page* take_page(std::size_t size_class);
  void end_runs();
  void sweep_page(Page& page);
  static void poison_free_cells(Page& page);
  std::uint64_t unused_run_cells() const;

  std::array<Supply, class_count> supplies_;
  // Every page in use is in one of these linked lists. The first `class_count` have the pages of
  // each size that have room.
  static constexpr std::size_t full = class_count;
  static constexpr std::size_t young = class_count + 1;  // Allocated from since they were swept.
  std::array<Page*, class_count + 2> lists_{};
  std::array<Page*, class_count + 2> unswept_{};
  bool grants_singly_ = false;
  std::array<std::uint16_t, class_count> rotation_{};  // Then, the last cell taken from a page.

  // These count small cells only.
  std::size_t small_bytes_ = 0;
  std::uint64_t small_cells_ = 0;
  std::uint64_t small_cells_granted_ = 0;
};

}  // namespace ember

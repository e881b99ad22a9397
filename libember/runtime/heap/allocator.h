// Memory for the heap. Small cells come from pages that each hold one size; allocating bumps a
// cursor through a run of free cells. A page's mark bits say which cells are taken, so nothing is
// ever done to free a small cell. Large cells come from malloc.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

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

  // These give null if the system has no memory left.
  void* allocate_large(std::size_t size);
  void* resize_large(void* cell, std::size_t size);
  void free_large(void* cell);

  [[gnu::always_inline]] static void mark(const void* cell, std::size_t size) {
    const auto address = reinterpret_cast<std::uintptr_t>(cell);
    if (size > max_small_size) [[unlikely]] {
      (reinterpret_cast<LargeCell*>(address) - 1)->marked = true;
      return;
    }
    const std::size_t bit = address % page_size / granule;
    reinterpret_cast<Page*>(address & ~(page_size - 1))->marks[bit / 64] |= 1ULL << (bit % 64);
  }
  void clear_marks();
  // After marking: every unmarked cell is free.
  void sweep();
  // Gives free pages back to the system, all but `kept_bytes` of them.
  void release_free_pages(std::size_t kept_bytes);

  // Both include cells that are granted but not yet used.
  std::size_t cell_bytes() const { return cell_bytes_; }
  std::size_t footprint() const { return pages_in_use_ * page_size + large_bytes_; }
  std::size_t unused_run_bytes() const;
  std::uint64_t cells_allocated() const { return cells_allocated_ - unused_run_cells(); }
  std::uint64_t cells_in_use() const { return cells_in_use_ - unused_run_cells(); }

  std::array<Run, class_count> runs;

private:
  struct alignas(granule) Page {
    std::array<std::uint64_t, page_size / granule / 64> marks;
    std::uint32_t size_class;
    std::uint32_t marked_cells;  // As of the last sweep.
  };
  // Where one size's cells are coming from.
  struct Supply {
    Page* page = nullptr;
    std::uint32_t search_offset = 0;  // Where the search for the next run resumes.
    std::uint32_t granted_bytes = 0;  // Beyond the current run.
    std::uint32_t spare_cells = 0;    // Free in the page, and not granted.
  };
  struct alignas(granule) LargeCell {
    std::size_t size;
    std::uint32_t index;  // In `large_cells_`.
    bool marked;
  };
  struct Chunk {
    void* memory;
    std::size_t size;
  };

  std::size_t unused_bytes(std::size_t size_class) const {
    return runs[size_class].limit - runs[size_class].cursor + supplies_[size_class].granted_bytes;
  }
  Page* take_free_page();
  void sweep_page(Page& page);
  std::uint64_t unused_run_cells() const;

  std::array<Supply, class_count> supplies_;
  std::array<std::vector<Page*>, class_count> with_room_;
  std::vector<Page*> full_;
  std::vector<Page*> touched_;  // Allocated from since the last sweep.
  std::vector<Page*> free_;
  std::vector<Page*> released_;
  std::vector<Chunk> chunks_;
  char* fresh_ = nullptr;  // The part of the newest chunk that was never used.
  char* fresh_end_ = nullptr;
  std::vector<LargeCell*> large_cells_;
  std::size_t old_large_count_ = 0;

  std::size_t pages_in_use_ = 0;
  std::size_t large_bytes_ = 0;
  std::size_t cell_bytes_ = 0;
  std::size_t marked_bytes_ = 0;  // Of small cells.
  std::uint64_t marked_cells_ = 0;
  std::uint64_t cells_allocated_ = 0;
  std::uint64_t cells_in_use_ = 0;
};

}  // namespace ember

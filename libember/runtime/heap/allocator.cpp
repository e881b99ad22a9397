// Pages, their runs of free cells, and large cells.
#include "runtime/heap/allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

namespace ember {
namespace {

constexpr std::size_t first_chunk_size = std::size_t{256} << 10;
constexpr std::size_t ordinary_chunks = 6;  // Each is twice the size of the one before.
constexpr std::size_t huge_page_size = std::size_t{2} << 20;

}  // namespace

Allocator::~Allocator() {
  for (LargeCell* cell : large_cells_) std::free(cell);
  for (const Chunk& chunk : chunks_) std::free(chunk.memory);
}

bool Allocator::grant(std::size_t size_class, std::size_t max_cells) {
  Supply& supply = supplies_[size_class];
  const std::uint32_t cell_size = cell_sizes[size_class];
  if (supply.spare_cells == 0) {
    std::vector<Page*>& candidates = with_room_[size_class];
    Page* page = candidates.empty() ? take_free_page() : candidates.back();
    if (page == nullptr) return false;
    if (candidates.empty()) {
      *page = {{}, static_cast<std::uint32_t>(size_class), 0};
      ++pages_in_use_;
    } else {
      candidates.pop_back();
    }
    touched_.push_back(page);
    constexpr std::uint32_t room = page_size - sizeof(Page);
    supply = {page, sizeof(Page), 0, room / cell_size - page->marked_cells};
  }
  const auto cells =
      static_cast<std::uint32_t>(std::min<std::size_t>(supply.spare_cells, max_cells));
  supply.spare_cells -= cells;
  supply.granted_bytes = cells * cell_size;
  cell_bytes_ += supply.granted_bytes;
  cells_allocated_ += cells;
  cells_in_use_ += cells;
  return next_run(size_class);
}

bool Allocator::next_run(std::size_t size_class) {
  Supply& supply = supplies_[size_class];
  if (supply.granted_bytes == 0) return false;
  const auto& marks = supply.page->marks;
  std::size_t begin = supply.search_offset;
  const auto marks_from = [&](std::size_t offset) {
    return marks[offset / granule / 64] >> (offset / granule % 64);
  };
  while ((marks_from(begin) & 1) != 0) begin += cell_sizes[size_class];

  std::size_t end = begin;
  std::uint64_t later = marks_from(begin);
  for (std::size_t word = begin / granule / 64; later == 0 && ++word < marks.size();) {
    later = marks[word];
    end = word * 64 * granule;
  }
  end = later != 0 ? end + std::countr_zero(later) * granule : page_size;
  // The grant is a whole number of cells, so it also cuts off what is left over at a page's end.
  const auto bytes =
      static_cast<std::uint32_t>(std::min<std::size_t>(end - begin, supply.granted_bytes));
  char* first = reinterpret_cast<char*>(supply.page) + begin;
  runs[size_class] = {first, first + bytes};
  supply.search_offset = static_cast<std::uint32_t>(begin + bytes);
  supply.granted_bytes -= bytes;
  return true;
}

Allocator::Page* Allocator::take_free_page() {
  for (std::vector<Page*>* list : {&free_, &released_}) {
    if (list->empty()) continue;
    Page* page = list->back();
    list->pop_back();
    return page;
  }
  if (fresh_ == fresh_end_) {
    // A heap of up to 16 MB stays on ordinary pages, which cost only what is touched. A larger one
    // saves most of its page faults and TLB misses with huge ones.
    const bool huge = chunks_.size() >= ordinary_chunks;
    const std::size_t size = huge ? 4 * huge_page_size : first_chunk_size << chunks_.size();
    // Plain malloc hands a small chunk on from one short-lived state to the next, where
    // aligned_alloc would map and fault in a new one each time.
    std::size_t room = size + page_size;
    void* memory = huge ? std::aligned_alloc(huge_page_size, size) : std::malloc(room);
    if (memory == nullptr) return nullptr;
    if (huge) madvise(memory, size, MADV_HUGEPAGE);
    chunks_.push_back({memory, size});
    fresh_ = static_cast<char*>(std::align(page_size, size, memory, room));
    fresh_end_ = fresh_ + size;
  }
  fresh_ += page_size;
  return reinterpret_cast<Page*>(fresh_ - page_size);
}

void* Allocator::allocate_large(std::size_t size) {
  auto* cell = static_cast<LargeCell*>(std::malloc(sizeof(LargeCell) + size));
  if (cell == nullptr) return nullptr;
  *cell = {size, static_cast<std::uint32_t>(large_cells_.size()), false};
  large_cells_.push_back(cell);
  large_bytes_ += size;
  cell_bytes_ += size;
  ++cells_allocated_;
  ++cells_in_use_;
  return cell + 1;
}

void* Allocator::resize_large(void* cell, std::size_t size) {
  void* moved = std::realloc(static_cast<LargeCell*>(cell) - 1, sizeof(LargeCell) + size);
  if (moved == nullptr) return nullptr;
  auto* header = static_cast<LargeCell*>(moved);
  large_cells_[header->index] = header;
  large_bytes_ += size - header->size;
  cell_bytes_ += size - header->size;
  header->size = size;
  return header + 1;
}

void Allocator::free_large(void* cell) {
  LargeCell* header = static_cast<LargeCell*>(cell) - 1;
  large_cells_[header->index] = nullptr;
  large_bytes_ -= header->size;
  cell_bytes_ -= header->size;
  --cells_in_use_;
  std::free(header);
}

void Allocator::clear_marks() {
  for (std::vector<Page*>& pages : with_room_) {
    touched_.insert(touched_.end(), pages.begin(), pages.end());
    pages.clear();
  }
  touched_.insert(touched_.end(), full_.begin(), full_.end());
  full_.clear();
  for (Page* page : touched_) page->marks = {};
  for (LargeCell* cell : large_cells_) {
    if (cell != nullptr) cell->marked = false;
  }
  old_large_count_ = 0;
}

void Allocator::sweep_page(Page& page) {
  std::uint32_t marked = 0;
  for (const std::uint64_t word : page.marks) {
    if (word != 0) marked += std::popcount(word);
  }
  const std::size_t cell_size = cell_sizes[page.size_class];
  const std::int64_t gained = std::int64_t{marked} - page.marked_cells;
  marked_cells_ += gained;
  marked_bytes_ += gained * cell_size;
  page.marked_cells = marked;
  if (marked == 0) {
    free_.push_back(&page);
    --pages_in_use_;
  } else if ((marked + 1) * cell_size > page_size - page_size / 8) {
    full_.push_back(&page);  // Its few scattered cells are not worth the search.
  } else {
    with_room_[page.size_class].push_back(&page);
  }
}

void Allocator::sweep() {
  cells_allocated_ -= unused_run_cells();
  runs = {};
  supplies_ = {};
  // Backwards, so that pages are next handed out in the order they were before.
  std::for_each(touched_.rbegin(), touched_.rend(), [&](Page* page) { sweep_page(*page); });
  touched_.clear();

  std::size_t kept = old_large_count_;
  for (std::size_t index = kept; index < large_cells_.size(); ++index) {
    LargeCell* cell = large_cells_[index];
    if (cell == nullptr) continue;
    if (!cell->marked) {
      free_large(cell + 1);
      continue;
    }
    cell->index = static_cast<std::uint32_t>(kept);
    large_cells_[kept++] = cell;
  }
  large_cells_.resize(kept);
  old_large_count_ = kept;
  cell_bytes_ = marked_bytes_ + large_bytes_;
  cells_in_use_ = marked_cells_ + kept;
}

void Allocator::release_free_pages(std::size_t kept_bytes) {
  const std::size_t kept = kept_bytes / page_size;
  if (free_.size() <= kept) return;
  std::sort(free_.begin(), free_.end());
  for (std::size_t first = kept, last = kept; first < free_.size(); first = ++last) {
    const auto end_of = [&](std::size_t index) {
      return reinterpret_cast<char*>(free_[index]) + page_size;
    };
    while (last + 1 < free_.size() && end_of(last) + page_size == end_of(last + 1)) ++last;
    madvise(free_[first], (last - first + 1) * page_size, MADV_DONTNEED);
  }
  released_.insert(released_.end(), free_.begin() + static_cast<std::ptrdiff_t>(kept), free_.end());
  free_.resize(kept);
}

std::size_t Allocator::unused_run_bytes() const {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < class_count; ++index) bytes += unused_bytes(index);
  return bytes;
}

std::uint64_t Allocator::unused_run_cells() const {
  std::uint64_t cells = 0;
  for (std::size_t index = 0; index < class_count; ++index) {
    cells += unused_bytes(index) / cell_sizes[index];
  }
  return cells;
}

}  // namespace ember

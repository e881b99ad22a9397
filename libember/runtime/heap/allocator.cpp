// Pages, and their runs of free cells.
#include "runtime/heap/allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdlib>
#include <memory>
#include <utility>

#include "runtime/heap/growth.h"
#include "runtime/heap/poison.h"

namespace ember {
namespace {

constexpr std::size_t first_chunk_size = std::size_t{256} << 10;
constexpr std::size_t ordinary_chunks = 6;  // Each is twice the size of the one before.
constexpr std::size_t huge_page_size = std::size_t{2} << 20;

}  // namespace

Allocator::~Allocator() {
  for (void* chunk : chunks_) std::free(chunk);
}

inline std::size_t Allocator::Page::next_marked(std::size_t offset) const {
  std::size_t word = offset / granule / 64;
  if (word == marks.size()) return page_size;
  std::uint64_t later = marks[word] >> (offset / granule % 64);
  while (later == 0 && ++word < marks.size()) {
    later = marks[word];
    offset = word * 64 * granule;
  }
  return later != 0 ? offset + std::countr_zero(later) * granule : page_size;
}

bool Allocator::grant(std::size_t size_class, std::size_t max_cells) {
  assert(unused_bytes(size_class) == 0);
  Supply& supply = supplies_[size_class];
  const std::uint32_t cell_size = cell_sizes[size_class];
  if (supply.spare_cells == 0) {
    Page* page = with_room_[size_class];
    if (page != nullptr) {
      with_room_[size_class] = page->next_with_room;
    } else {
      page = take_free_page();
      if (page == nullptr) return false;
      *page = {{}, static_cast<std::uint32_t>(size_class), 0, nullptr};
      ++pages_in_use_;
    }
    touched_.push_back(page);
    constexpr std::uint32_t room = page_size - sizeof(Page);
    supply = {page, sizeof(Page), 0, room / cell_size - page->marked_cells};
  }
  if (grants_singly_) {
    max_cells = 1;
    supply.search_offset = static_cast<std::uint32_t>(next_single_cell(size_class));
  }
  const auto cells =
      static_cast<std::uint32_t>(std::min<std::size_t>(supply.spare_cells, max_cells));
  supply.spare_cells -= cells;
  supply.granted_bytes = cells * cell_size;
  small_bytes_ += supply.granted_bytes;
  small_cells_granted_ += cells;
  small_cells_ += cells;
  return next_run(size_class);
}

void Allocator::grant_singly(bool singly) {
  if (std::exchange(grants_singly_, singly) != singly) end_runs();
}

// The page runs out of spare cells before the rotation comes back to one that it gave.
std::size_t Allocator::next_single_cell(std::size_t size_class) {
  const std::size_t cell_size = cell_sizes[size_class];
  std::uint16_t& index = rotation_[size_class];
  for (;;) {
    index = (index + 1) % ((page_size - sizeof(Page)) / cell_size);
    const std::size_t offset = sizeof(Page) + index * cell_size;
    if (!is_marked(supplies_[size_class].page->at(offset), cell_size)) return offset;
  }
}

bool Allocator::next_run(std::size_t size_class) {
  Supply& supply = supplies_[size_class];
  if (supply.granted_bytes == 0) return false;
  Page& page = *supply.page;
  std::size_t begin = supply.search_offset;
  while ((page.marks[begin / granule / 64] >> (begin / granule % 64) & 1) != 0) {
    begin += cell_sizes[size_class];
  }
  // The grant is a whole number of cells, so it also cuts off what is left over at a page's end.
  const auto bytes = static_cast<std::uint32_t>(
      std::min<std::size_t>(page.next_marked(begin) - begin, supply.granted_bytes));
  assert(bytes > 0 && bytes % cell_sizes[size_class] == 0);
  // Compiled code takes cells from a run without telling anyone, so the whole run is made usable.
  unpoison(page.at(begin), bytes);
  runs[size_class] = {page.at(begin), page.at(begin + bytes)};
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
  if (fresh_ == fresh_end_ && !add_chunk()) return nullptr;
  auto* page = reinterpret_cast<Page*>(std::exchange(fresh_, fresh_ + page_size));
  poison(page + 1, page_size - sizeof(Page));
  return page;
}

bool Allocator::add_chunk() {
  // A heap of up to 16 MB stays on ordinary pages, which cost only what is touched. A larger one
  // saves most of its page faults and TLB misses with huge ones.
  const bool huge = chunks_.size() >= ordinary_chunks;
  const std::size_t size = huge ? 4 * huge_page_size : first_chunk_size << chunks_.size();
  const std::size_t page_count = page_count_ + size / page_size;
  const bool has_lists = try_allocating([&] {
    reserve_at_least(chunks_, chunks_.size() + 1);
    for (auto* list : {&full_, &touched_, &free_, &released_}) reserve_at_least(*list, page_count);
  });
  if (!has_lists) return false;
  // Plain malloc hands a small chunk on from one short-lived state to the next, where
  // aligned_alloc would map and fault in a new one each time.
  std::size_t room = size + page_size;
  void* memory = huge ? std::aligned_alloc(huge_page_size, size) : std::malloc(room);
  if (memory == nullptr) return false;
  if (huge) madvise(memory, size, MADV_HUGEPAGE);
  chunks_.push_back(memory);
  page_count_ = page_count;
  fresh_ = static_cast<char*>(std::align(page_size, size, memory, room));
  fresh_end_ = fresh_ + size;
  return true;
}

bool Allocator::is_marked(const void* cell, std::size_t size) {
  if (size > max_small_size) return LargeCells::is_marked(cell);
  const std::size_t bit = reinterpret_cast<std::uintptr_t>(cell) % page_size / granule;
  return (page_of(cell)->marks[bit / 64] >> (bit % 64) & 1) != 0;
}

bool Allocator::has_size(const void* cell, std::size_t size) {
  if (size > max_small_size) return LargeCells::size_of(cell) == size;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(cell) % page_size - sizeof(Page);
  return page_of(cell)->size_class == size_class(size) &&
         offset % cell_sizes[size_class(size)] == 0;
}

// Takes back the cells that were granted and not used. They are free again after the next sweep.
void Allocator::end_runs() {
  const std::uint64_t unused = unused_run_cells();
  small_cells_granted_ -= unused;
  small_cells_ -= unused;
  small_bytes_ -= unused_run_bytes();
  runs = {};
  supplies_ = {};
}

void Allocator::clear_marks() {
  end_runs();
  for (Page*& first : with_room_) {
    const auto count_before = static_cast<std::ptrdiff_t>(touched_.size());
    for (; first != nullptr; first = first->next_with_room) touched_.push_back(first);
    std::reverse(touched_.begin() + count_before, touched_.end());
  }
  touched_.insert(touched_.end(), full_.begin(), full_.end());
  full_.clear();
  for (Page* page : touched_) page->marks = {};
  large.clear_marks();
}

void Allocator::poison_free_cells(Page& page) {
  for (std::size_t begin = sizeof(Page); begin < page_size;) {
    const std::size_t end = page.next_marked(begin);
    if (end > begin) poison(page.at(begin), end - begin);
    begin = end + cell_sizes[page.size_class];
  }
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
  if (checks_heap) poison_free_cells(page);
  if (marked == 0) {
    free_.push_back(&page);
    --pages_in_use_;
  } else if ((marked + 1) * cell_size > page_size - page_size / 8) {
    full_.push_back(&page);  // Its few scattered cells are not worth the search.
  } else {
    page.next_with_room = std::exchange(with_room_[page.size_class], &page);
  }
}

void Allocator::sweep() {
  end_runs();
  // Backwards, so that pages are next handed out in the order they were before.
  std::for_each(touched_.rbegin(), touched_.rend(), [&](Page* page) { sweep_page(*page); });
  touched_.clear();
  small_bytes_ = marked_bytes_;
  small_cells_ = marked_cells_;
  large.sweep();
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

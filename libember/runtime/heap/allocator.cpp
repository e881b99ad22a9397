// Pages, and their runs of free cells.
#include "runtime/heap/allocator.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <new>
#include <utility>

#include "runtime/heap/poison.h"
#include "runtime/monitor.h"

namespace ember {
namespace {

constexpr Work work_to_sweep_page = 512;

}  // namespace

inline std::size_t Allocator::Page::next_taken(std::size_t offset) const {
  std::size_t word = offset / granule / 64;
  if (word == bits.size()) return page_size;
  std::uint64_t later = bits[word].taken >> (offset / granule % 64);
  while (later == 0 && ++word < bits.size()) {
    later = bits[word].taken;
    offset = word * 64 * granule;
  }
  return later != 0 ? offset + std::countr_zero(later) * granule : page_size;
}

Allocator::Page* Allocator::take_page(std::size_t size_class) {
  if (Page* page = lists_[size_class]) return std::exchange(lists_[size_class], page->next);
  const auto [memory, number] = pages.take();
  if (memory == nullptr) return nullptr;
  unpoison(memory, sizeof(Page));
  return new (memory) Page{{}, nullptr, number, static_cast<std::uint16_t>(size_class), 0};
}

bool Allocator::grant(std::size_t size_class, std::size_t max_cells) {
  assert(unused_bytes(size_class) == 0);
  Monitor* const monitor = Monitor::active;
  if (monitor != nullptr) max_cells = std::min(max_cells, monitor->before_grant(size_class));
  Supply& supply = supplies_[size_class];
  const std::uint32_t cell_size = cell_sizes[size_class];
  if (supply.spare_cells == 0) {
    Page* page = take_page(size_class);
    if (page == nullptr) return false;
    page->next = std::exchange(lists_[young], page);
    constexpr std::uint32_t room = page_size - sizeof(Page);
    supply = {page, sizeof(Page), 0, room / cell_size - page->held_cells};
  }
  if (grants_singly_) {
    max_cells = 1;
    supply.search_offset = static_cast<std::uint32_t>(next_single_cell(size_class));
  }
  const auto cells =
      static_cast<std::uint32_t>(std::min<std::size_t>(supply.spare_cells, max_cells));
  supply.spare_cells -= cells;
  supply.page->held_cells += cells;
  supply.granted_bytes = cells * cell_size;
  small_bytes_ += supply.granted_bytes;
  if (monitor != nullptr) monitor->granted(size_class, supply.granted_bytes);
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
    if (!is_taken(supplies_[size_class].page->at(offset), cell_size)) return offset;
  }
}

bool Allocator::next_run(std::size_t size_class) {
  Supply& supply = supplies_[size_class];
  if (supply.granted_bytes == 0) return false;
  Page& page = *supply.page;
  std::size_t begin = supply.search_offset;
  while ((bits_of(page.at(begin)).taken & bit_of(page.at(begin))) != 0) {
    begin += cell_sizes[size_class];
  }
  // The grant is a whole number of cells, so it also cuts off what is left over at a page's end.
  const auto bytes = static_cast<std::uint32_t>(
      std::min<std::size_t>(page.next_taken(begin) - begin, supply.granted_bytes));
  assert(bytes > 0 && bytes % cell_sizes[size_class] == 0);
  // Compiled code takes cells from a run without telling anyone, so the whole run is made usable.
  unpoison(page.at(begin), bytes);
  runs[size_class] = {page.at(begin), page.at(begin + bytes)};
  supply.search_offset = static_cast<std::uint32_t>(begin + bytes);
  supply.granted_bytes -= bytes;
  return true;
}

bool Allocator::is_taken(const void* cell, std::size_t size) {
  if (size > max_small_size) return LargeCells::is_taken(cell);
  return (bits_of(cell).taken & bit_of(cell)) != 0;
}

bool Allocator::is_live(const void* cell, std::size_t size) {
  if (size > max_small_size) return LargeCells::is_live(cell);
  return (bits_of(cell).live & bit_of(cell)) != 0;
}

bool Allocator::has_size(const void* cell, std::size_t size) {
  if (size > max_small_size) return LargeCells::size_of(cell) == size;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(cell) % page_size - sizeof(Page);
  return page_of(cell)->size_class == size_class(size) &&
         offset % cell_sizes[size_class(size)] == 0;
}

// Takes back the cells that were granted and not used. They are free again after the next sweep.
void Allocator::end_runs() {
  for (std::size_t index = 0; index < class_count; ++index) {
    if (supplies_[index].page == nullptr) continue;
    if (Monitor::active != nullptr)
      Monitor::active->granted(index, -static_cast<std::ptrdiff_t>(unused_bytes(index)));
    const std::size_t cells = unused_bytes(index) / cell_sizes[index];
    supplies_[index].page->held_cells -= cells;
    small_cells_granted_ -= cells;
    small_cells_ -= cells;
    small_bytes_ -= unused_bytes(index);
    runs[index] = {};
    supplies_[index] = {};
  }
}

void Allocator::poison_free_cells(Page& page) {
  for (std::size_t begin = sizeof(Page); begin < page_size;) {
    const std::size_t end = page.next_taken(begin);
    if (end > begin) poison(page.at(begin), end - begin);
    begin = end + cell_sizes[page.size_class];
  }
}

void Allocator::sweep_page(Page& page) {
  std::uint16_t kept = 0;
  for (const Bits& bits : page.bits) {
    if (bits.taken != 0) kept += std::popcount(bits.taken);
  }
  const std::size_t cell_size = cell_sizes[page.size_class];
  const std::size_t freed = std::exchange(page.held_cells, kept) - kept;
  small_cells_ -= freed;
  small_bytes_ -= freed * cell_size;
  if (checks_heap) poison_free_cells(page);
  if (kept == 0) return pages.put_back(page.number);
  // A few scattered cells are not worth the search.
  const bool is_full = (kept + 1) * cell_size > page_size - page_size / 8;
  page.next = std::exchange(lists_[is_full ? full : page.size_class], &page);
}

// The list has the newest first, so pages are next handed out in the order they were before.
void Allocator::sweep_young() {
  end_runs();
  while (Page* page = lists_[young]) {
    lists_[young] = page->next;
    sweep_page(*page);
  }
  large.sweep_young();
}

void Allocator::begin_sweep() {
  assert(unswept_ == decltype(unswept_){});
  end_runs();
  unswept_ = std::exchange(lists_, {});
  large.begin_sweep();
}

bool Allocator::sweep(Work& budget) {
  for (Page*& list : unswept_) {
    for (; list != nullptr; budget -= work_to_sweep_page) {
      if (budget <= 0) return false;
      Page& page = *std::exchange(list, list->next);
      for (Bits& bits : page.bits) bits = {.taken = bits.live, .live = 0};
      sweep_page(page);
    }
  }
  return large.sweep(budget);
}

void Allocator::forget_cycle() {
  for (Page* page : lists_) {
    for (; page != nullptr; page = page->next) {
      for (Bits& bits : page->bits) bits.live = 0;
    }
  }
  large.forget_cycle();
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

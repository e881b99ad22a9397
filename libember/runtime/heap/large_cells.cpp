// Allocating and sweeping large cells.
#include "runtime/heap/large_cells.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace ember {
namespace {

constexpr std::size_t huge_page_size = std::size_t{2} << 20;
constexpr Work work_to_sweep_cell = 512;
constexpr std::size_t bytes_freed_per_work = 16;

bool is_mapped(std::size_t block_size) { return block_size >= huge_page_size; }

// Linux aligns a mapping for huge pages only if its length is a multiple of theirs. So that is
// asked for, and then the excess is cut off, or the last huge page would be mostly waste.
template <typename Map>
void* map_aligned(std::size_t size, Map map) {
  const std::size_t rounded = (size + huge_page_size - 1) & ~(huge_page_size - 1);
  void* block = map(rounded);
  if (block == MAP_FAILED) return nullptr;
  mremap(block, rounded, size, 0);
  madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void* allocate_block(std::size_t size) {
  if (!is_mapped(size)) return std::malloc(size);
  return map_aligned(size, [](std::size_t length) {
    return mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  });
}

void free_block(void* block, std::size_t size) {
  is_mapped(size) ? static_cast<void>(munmap(block, size)) : std::free(block);
}

void* resize_block(void* block, std::size_t old_size, std::size_t size) {
  if (!is_mapped(old_size) && !is_mapped(size)) return std::realloc(block, size);
  if (is_mapped(old_size) && is_mapped(size)) {
    return map_aligned(
        size, [&](std::size_t length) { return mremap(block, old_size, length, MREMAP_MAYMOVE); });
  }
  void* moved = allocate_block(size);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, block, std::min(old_size, size));
  free_block(block, old_size);
  return moved;
}

}  // namespace

void LargeCells::Header::unlink() const {
  previous->next = next;
  next->previous = previous;
}

void LargeCells::Header::add(Header* header) {
  header->previous = previous;
  header->next = this;
  previous = previous->next = header;
}

void LargeCells::Header::take_all_of(Header& list) {
  if (list.is_alone()) return;
  list.next->previous = previous;
  previous->next = list.next;
  previous = list.previous;
  previous->next = this;
  list.previous = list.next = &list;
}

LargeCells::~LargeCells() {
  begin_sweep();
  while (!unswept_.is_alone()) free(unswept_.next + 1);
}

void* LargeCells::allocate(std::size_t size) {
  void* block = allocate_block(sizeof(Header) + size);
  if (block == nullptr) return nullptr;
  auto* header = new (block) Header{.size = size};
  young_.add(header);
  bytes_ += size;
  ++count_;
  ++cells_allocated_;
  return header + 1;
}

void* LargeCells::resize(void* cell, std::size_t size) {
  const std::size_t old_size = size_of(cell);
  auto* header = static_cast<Header*>(
      resize_block(header_of(cell), sizeof(Header) + old_size, sizeof(Header) + size));
  if (header == nullptr) return nullptr;
  header->previous->next = header->next->previous = header;
  header->size = size;
  bytes_ += size - old_size;
  if (!is_mapped(sizeof(Header) + old_size)) bytes_freed_to_malloc_ += old_size;  // If it moved.
  return header + 1;
}

void LargeCells::free(void* cell) {
  Header* header = header_of(cell);
  header->unlink();
  bytes_ -= header->size;
  --count_;
  if (!is_mapped(sizeof(Header) + header->size)) bytes_freed_to_malloc_ += header->size;
  free_block(header, sizeof(Header) + header->size);
}

void LargeCells::keep_or_free(Header* header, bool keep) {
  if (!keep) return free(header + 1);
  header->unlink();
  old_.add(header);
}

void LargeCells::sweep_young() {
  while (!young_.is_alone()) keep_or_free(young_.next, young_.next->is_taken);
}

void LargeCells::forget_cycle() {
  for_each([](const void* cell, std::size_t) { header_of(cell)->is_live = false; });
}

void LargeCells::begin_sweep() {
  unswept_.take_all_of(old_);
  unswept_.take_all_of(young_);
}

bool LargeCells::sweep(Work& budget) {
  while (!unswept_.is_alone() && budget > 0) {
    Header* header = unswept_.next;
    const bool keep = std::exchange(header->is_live, false);
    budget -=
        work_to_sweep_cell + static_cast<Work>(keep ? 0 : header->size / bytes_freed_per_work);
    keep_or_free(header, keep);
  }
  return unswept_.is_alone();
}

}  // namespace ember

// Allocating and sweeping large cells.
#include "runtime/heap/large_cells.h"

#include <cassert>
#include <cstdlib>

#include "runtime/heap/growth.h"

namespace ember {

LargeCells::~LargeCells() {
  for (Header* header : cells_) std::free(header);
}

void* LargeCells::allocate(std::size_t size) {
  if (!try_allocating([&] { reserve_at_least(cells_, cells_.size() + 1); })) return nullptr;
  auto* header = static_cast<Header*>(std::malloc(sizeof(Header) + size));
  if (header == nullptr) return nullptr;
  *header = {size, static_cast<std::uint32_t>(cells_.size()), false};
  cells_.push_back(header);
  bytes_ += size;
  ++count_;
  ++cells_allocated_;
  return header + 1;
}

void* LargeCells::resize(void* cell, std::size_t size) {
  assert(cells_[header_of(cell)->index] == header_of(cell));
  auto* header = static_cast<Header*>(std::realloc(header_of(cell), sizeof(Header) + size));
  if (header == nullptr) return nullptr;
  cells_[header->index] = header;
  bytes_ += size - header->size;
  bytes_freed_ += header->size;  // It may have moved.
  header->size = size;
  return header + 1;
}

void LargeCells::free(void* cell) {
  Header* header = header_of(cell);
  assert(cells_[header->index] == header);
  cells_[header->index] = nullptr;
  bytes_ -= header->size;
  bytes_freed_ += header->size;
  --count_;
  std::free(header);
}

void LargeCells::clear_marks() {
  for (Header* header : cells_) {
    if (header != nullptr) header->marked = false;
  }
  old_count_ = 0;
}

void LargeCells::sweep() {
  std::size_t kept = old_count_;
  for (std::size_t index = kept; index < cells_.size(); ++index) {
    Header* header = cells_[index];
    if (header == nullptr) continue;
    if (!header->marked) {
      free(header + 1);
      continue;
    }
    header->index = static_cast<std::uint32_t>(kept);
    cells_[kept++] = header;
  }
  cells_.resize(kept);
  old_count_ = kept;
}

}  // namespace ember

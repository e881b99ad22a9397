// Mapping and protecting pages.
#include "jit/code_pages.h"

#include <sys/mman.h>

#include <cassert>
#include <cstring>
#include <new>

namespace ember::jit {

CodePages::~CodePages() {
  if (memory_ != nullptr) munmap(memory_, size_);
}

bool CodePages::install(std::span<const std::uint8_t> code, std::size_t offset) {
  assert(memory_ == nullptr && offset < page_size);
  void* memory = mmap(nullptr, offset + code.size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  memory_ = memory;
  start_ = offset;
  size_ = offset + code.size();
  std::memcpy(static_cast<char*>(memory_) + offset, code.data(), code.size());
  return mprotect(memory_, size_, PROT_READ | PROT_EXEC) == 0;
}

}  // namespace ember::jit

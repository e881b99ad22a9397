// Machine code in pages of its own, which are writable until it is copied in, and then executable.
#pragma once

#include <span>

#include "vm/instruction.h"

namespace ember::jit {

class CodePages {
public:
  static constexpr std::size_t page_size = 4096;

  CodePages() = default;
  CodePages(const CodePages&) = delete;
  CodePages& operator=(const CodePages&) = delete;
  ~CodePages();

  // The code starts `offset` bytes into the first page. False if the system forbids executable
  // memory; std::bad_alloc if it only has none to spare.
  bool install(std::span<const std::uint8_t> code, std::size_t offset);
  Handler handler_at(std::size_t offset) const {
    return reinterpret_cast<Handler>(static_cast<char*>(memory_) + start_ + offset);
  }
  std::span<const std::uint8_t> bytes() const {
    return {static_cast<std::uint8_t*>(memory_) + start_, size_ - start_};
  }

private:
  void* memory_ = nullptr;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
};

}  // namespace ember::jit

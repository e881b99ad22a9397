// Memory for the nodes of one tree, all freed together.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ember {

class Arena {
public:
  template <typename T>
  T* make() {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    return new (allocate(sizeof(T))) T;
  }

  std::string_view copy(std::string_view text) {
    if (text.empty()) return "";
    auto* bytes = static_cast<char*>(allocate(text.size()));
    std::memcpy(bytes, text.data(), text.size());
    return {bytes, text.size()};
  }

  void* allocate(std::size_t size) {
    size = (size + alignment - 1) & ~(alignment - 1);
    if (size > room_) grow(size);
    void* memory = next_;
    next_ += size;
    room_ -= size;
    return memory;
  }

  // Rewinding to a mark frees whatever was allocated since, and keeps the memory for reuse.
  struct Mark {
    std::size_t blocks_in_use;
    std::byte* next;
    std::size_t room;
  };
  Mark mark() const { return {blocks_in_use_, next_, room_}; }
  void rewind(const Mark& mark) {
    blocks_in_use_ = mark.blocks_in_use;
    next_ = mark.next;
    room_ = mark.room;
  }

  // All the bytes held, for whoever charges a tree to a memory budget.
  std::size_t size() const { return size_; }

private:
  static constexpr std::size_t alignment = 8;

  struct Free {
    void operator()(std::byte* block) const { std::free(block); }
  };
  struct Block {
    std::unique_ptr<std::byte, Free> bytes;
    std::size_t size;
  };

  void grow(std::size_t needed);
  Block new_block(std::size_t needed) const;

  std::vector<Block> blocks_;
  std::size_t blocks_in_use_ = 0;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t size_ = 0;
};

}  // namespace ember

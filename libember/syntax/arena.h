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

  // All the bytes held, for whoever charges a tree to a memory budget.
  std::size_t size() const { return size_; }

private:
  static constexpr std::size_t alignment = 8;

  struct Free {
    void operator()(std::byte* block) const { std::free(block); }
  };

  void grow(std::size_t needed);

  std::vector<std::unique_ptr<std::byte, Free>> blocks_;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t size_ = 0;
};

}  // namespace ember

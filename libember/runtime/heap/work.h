// The measure of the collector's work, and a stack for what is left to do.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

namespace ember {

// In bytes traced, or whatever takes about as long: a quarter of a nanosecond each. It is counted
// and not timed, so that a program collects at the same points on every run.
using Work = std::int64_t;
inline constexpr Work unlimited_work = std::numeric_limits<Work>::max() / 4;

// It grows by blocks, since a vector would now and then pause to copy millions of items.
template <typename Item>
class WorkStack {
public:
  WorkStack() = default;
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;
  ~WorkStack() { clear(); }

  bool empty() const { return top_ == bottom_ && lower_blocks_ == 0; }
  std::size_t size() const { return lower_blocks_ * block_length + (top_ - bottom_); }
  // If it throws, nothing has changed.
  [[gnu::always_inline]] void push(const Item& item) {
    if (top_ == limit_) [[unlikely]]
      add_block();
    *top_++ = item;
  }
  [[gnu::always_inline]] Item pop() {
    assert(!empty());
    if (top_ == bottom_) [[unlikely]]
      drop_block();
    return *--top_;
  }
  // Null if there is none, or if it is in a lower block.
  Item* newest() { return top_ != bottom_ ? top_ - 1 : nullptr; }
  void clear() {
    while (block_ != nullptr) delete std::exchange(block_, block_->below);
    delete std::exchange(spare_, nullptr);
    bottom_ = top_ = limit_ = nullptr;
    lower_blocks_ = 0;
  }
  // Newest first.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Block* block = block_; block != nullptr; block = block->below) {
      const Item* item = block == block_ ? top_ : block->items.data() + block_length;
      while (item != block->items.data()) visit(*--item);
    }
  }

private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): an item may well be a pointer.
  static constexpr std::size_t block_length = 8176 / sizeof(Item);
  struct Block {
    Block* below;
    std::array<Item, block_length> items;
  };

  void enter(Block* block) {
    block_ = block;
    bottom_ = block->items.data();
    limit_ = bottom_ + block_length;
  }
  [[gnu::noinline]] void add_block() {
    Block* block = spare_ != nullptr ? std::exchange(spare_, nullptr) : new Block;
    block->below = block_;
    if (block_ != nullptr) ++lower_blocks_;
    enter(block);
    top_ = bottom_;
  }
  [[gnu::noinline]] void drop_block() {
    delete std::exchange(spare_, block_);
    enter(spare_->below);
    top_ = limit_;
    --lower_blocks_;
  }

  Item* bottom_ = nullptr;  // These three are in `block_`.
  Item* top_ = nullptr;
  Item* limit_ = nullptr;
  Block* block_ = nullptr;
  Block* spare_ = nullptr;  // So that going to and fro over a block's edge costs no malloc.
  std::size_t lower_blocks_ = 0;
};

}  // namespace ember

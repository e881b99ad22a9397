// A list of things that belong to objects, oldest first. A minor collection sweeps its young end,
// and a full one sweeps all of it in slices. Each takes `drop`, which is given an item and says
// whether it is to go.
#pragma once

#include <algorithm>
#include <deque>
#include <ranges>

#include "runtime/heap/work.h"

namespace ember {

template <typename Item>
class SweptList {
public:
  void push(Item item) { items_.push_back(std::move(item)); }
  std::size_t size() const { return items_.size() - (read_ - write_); }
  auto young() const { return std::ranges::subrange(at(items_, old_count_), items_.end()); }

  template <typename Visit>
  void for_each(Visit visit) const {
    std::for_each(items_.begin(), at(items_, write_), visit);
    std::for_each(at(items_, read_), items_.end(), visit);
  }
  void clear() {
    items_.clear();
    old_count_ = write_ = read_ = end_ = 0;
  }

  // `drop` must not throw. What stays becomes old.
  template <typename Drop>
  void sweep_young(Drop drop) {
    items_.erase(std::remove_if(at(items_, old_count_), items_.end(), drop), items_.end());
    old_count_ = items_.size();
  }

  // The sweep covers what the list holds now. One that was under way is given up.
  void begin_sweep() {
    close_gap();
    end_ = old_count_ = items_.size();
  }
  // True once it is over. If `drop` throws, its item stays.
  template <typename Drop>
  bool sweep(Work& budget, Work cost_of_each, Drop drop) {
    for (; read_ < end_; ++read_, budget -= cost_of_each) {
      if (budget <= 0) return false;
      if (!drop(items_[read_])) std::swap(items_[write_++], items_[read_]);
    }
    close_gap();
    return true;
  }

private:
  static auto at(auto& items, std::size_t index) {
    return items.begin() + static_cast<std::ptrdiff_t>(index);
  }
  void close_gap() {
    items_.erase(at(items_, write_), at(items_, read_));
    old_count_ -= read_ - write_;
    write_ = read_ = end_ = 0;
  }

  std::deque<Item> items_;
  std::size_t old_count_ = 0;
  // A full sweep has kept the items before `write_`, and has yet to see those from `read_` to
  // `end_`. Between the first two is a gap.
  std::size_t write_ = 0;
  std::size_t read_ = 0;
  std::size_t end_ = 0;
};

}  // namespace ember

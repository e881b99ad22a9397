// The one bound on what a compilation may cost, in work and in memory.
//
// No pass has to remember it. Every look at a node or a block counts as work, and so does every
// allocation by the containers below, which are the only ones that the compiler uses. Past either
// limit OverBudget is thrown, and the code stays interpreted.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace ember::jit {

struct OverBudget {};

// Limits the compilation on this thread for as long as it lives.
class Budget {
public:
  struct Allowance {
    std::int64_t work;  // A unit is one look at a node: a nanosecond or two.
    std::int64_t bytes;
  };
  static constexpr Allowance unlimited = {std::numeric_limits<std::int64_t>::max() / 2,
                                          std::numeric_limits<std::int64_t>::max() / 2};

  // At its end it adds the work that was done to `total`, if that is not null.
  explicit Budget(Allowance allowance, std::int64_t* total = nullptr)
      : work_(allowance.work), total_(total), outer_(left_) {
    left_ = allowance;
  }
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() {
    if (total_ != nullptr) *total_ += work_ - left_.work;
    left_ = outer_;
  }

  static void spend(std::size_t work) {
    left_.work -= static_cast<std::int64_t>(work);
    if (left_.work < 0) [[unlikely]]
      give_up();
  }
  static void take_memory(std::size_t bytes) {
    spend(work_per_allocation + bytes / bytes_per_work);
    left_.bytes -= static_cast<std::int64_t>(bytes);
    if (left_.bytes < 0) [[unlikely]]
      give_up();
  }
  static void return_memory(std::size_t bytes) { left_.bytes += static_cast<std::int64_t>(bytes); }

private:
  static constexpr std::size_t work_per_allocation = 16;
  static constexpr std::size_t bytes_per_work = 16;

  [[noreturn, gnu::cold, gnu::noinline]] static void give_up() { throw OverBudget{}; }

  // This model makes an access one instruction, in a shared library too.
  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local Allowance left_ =
      unlimited;
  std::int64_t work_;
  std::int64_t* total_;
  Allowance outer_;
};

template <typename Item>
struct BudgetAllocator {
  using value_type = Item;

  BudgetAllocator() = default;
  template <typename Other>
  BudgetAllocator(const BudgetAllocator<Other>& /*other*/) {}
  friend bool operator==(BudgetAllocator, BudgetAllocator) { return true; }

  // NOLINTBEGIN(bugprone-sizeof-expression): an item may well be a pointer.
  Item* allocate(std::size_t count) {
    Budget::take_memory(count * sizeof(Item));
    return std::allocator<Item>().allocate(count);
  }
  void deallocate(Item* items, std::size_t count) {
    Budget::return_memory(count * sizeof(Item));
    std::allocator<Item>().deallocate(items, count);
  }
  // NOLINTEND(bugprone-sizeof-expression)
};

template <typename Item>
using Vector = std::vector<Item, BudgetAllocator<Item>>;
// For lists that are mostly so short that allocating them would take much of a compilation.
template <typename Item, std::size_t Usual = 4>
using List = boost::container::small_vector<Item, Usual, BudgetAllocator<Item>>;
template <typename Item>
using Deque = std::deque<Item, BudgetAllocator<Item>>;
template <typename Key, typename Item>
using SortedMap = std::map<Key, Item, std::less<>, BudgetAllocator<std::pair<const Key, Item>>>;
template <typename Key, typename Item>
using Map = std::unordered_map<Key, Item, std::hash<Key>, std::equal_to<>,
                               BudgetAllocator<std::pair<const Key, Item>>>;
template <typename Key>
using Set = std::unordered_set<Key, std::hash<Key>, std::equal_to<>, BudgetAllocator<Key>>;

}  // namespace ember::jit

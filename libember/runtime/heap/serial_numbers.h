// The numbers that `tostring` and `%p` show in place of addresses.
#pragma once

#include <unordered_map>

#include "runtime/heap/liveness.h"
#include "runtime/heap/swept_list.h"

namespace ember {

class SerialNumbers {
public:
  std::uint64_t of(const Object* object) {
    if (const auto found = numbers_.find(object); found != numbers_.end()) return found->second;
    objects_.push(object);  // First, so that a failure leaves no number that is never swept.
    return numbers_[object] = ++last_;
  }
  std::size_t bytes() const { return numbers_.size() * bytes_for_each; }

  // As in SweptList.
  void sweep_young(Liveness liveness) {
    objects_.sweep_young([&](const Object* object) { return drop_if_dead(object, liveness); });
  }
  void begin_sweep() { objects_.begin_sweep(); }
  bool sweep(Liveness liveness, Work& budget) {
    return objects_.sweep(budget, work_for_each,
                          [&](const Object* object) { return drop_if_dead(object, liveness); });
  }

private:
  static constexpr std::size_t bytes_for_each = 48;
  static constexpr Work work_for_each = 256;

  bool drop_if_dead(const Object* object, Liveness liveness) {
    if (!liveness.is_dead(object)) return false;
    numbers_.erase(object);
    return true;
  }

  std::unordered_map<const Object*, std::uint64_t> numbers_;
  SweptList<const Object*> objects_;
  std::uint64_t last_ = 0;
};

}  // namespace ember

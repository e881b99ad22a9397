// Finding the objects to finalize. If the system refuses memory, each stays in just one list.
#include "runtime/heap/finalizers.h"

#include <algorithm>

#include "runtime/heap/marker.h"

namespace ember {
namespace {

constexpr std::size_t least_released = 256;
constexpr std::size_t most_released = 8192;
constexpr Work work_per_object = 64;

}  // namespace

void Finalizers::add(Object* object) {
  registered_.push(object);
  object->flags |= Object::finalizable;
  if (are_held_back()) ++added_since_release_;
}

Object* Finalizers::take_due() {
  assert(are_due());
  Object* object = queue_.front();
  queue_.pop_front();
  --due_count_;
  object->flags &= ~Object::finalizable;
  return object;
}

// A queue that is waiting shrinks faster than the script can refill it.
void Finalizers::release_some() {
  const std::size_t matched = std::min(added_since_release_, most_released / 2);
  due_count_ = std::min(due_count_ + least_released + 2 * matched, queue_.size());
  added_since_release_ = are_held_back() ? added_since_release_ - matched : 0;
}

void Finalizers::release_reachable_too() {
  queue_.resize(queue_.size() + separated_.size() + registered_.size());
  auto place = queue_.rbegin();
  registered_.for_each([&](Object* object) { *place++ = object; });
  auto forward = place.base() - static_cast<std::ptrdiff_t>(separated_.size());
  separated_.for_each([&](Object* object) { *forward++ = object; });
  registered_.clear();
  separated_.clear();
  release_all();
}

void Finalizers::revive_young(Marker& marker, Liveness liveness) {
  const auto is_dead = [&](const Object* object) { return liveness.is_dead(object); };
  const std::size_t first = queue_.size();
  queue_.resize(first + std::ranges::count_if(registered_.young(), is_dead));
  std::ranges::copy_if(registered_.young(), queue_.rbegin(), is_dead);
  registered_.sweep_young(is_dead);
  for (std::size_t index = first; index < queue_.size(); ++index) marker.mark_object(queue_[index]);
}

bool Finalizers::separate(Liveness liveness, Work& budget) {
  return registered_.sweep(budget, work_per_object, [&](Object* object) {
    if (!liveness.is_dead(object)) return false;
    separated_.push(object);
    return true;
  });
}

bool Finalizers::revive(Marker& marker, Work& budget) {
  for (; !separated_.empty() && budget > 0; budget -= work_per_object) {
    Object*& place = queue_.emplace_back();
    place = separated_.pop();
    marker.mark_object(place);
  }
  return separated_.empty();
}

void Finalizers::mark_queue(Marker& marker) const {
  for (Object* object : queue_) marker.mark_object(object);
}

}  // namespace ember

// The objects that have a `__gc`, from when they get it until it is called.
#pragma once

#include <deque>

#include "runtime/heap/liveness.h"
#include "runtime/heap/swept_list.h"

namespace ember {

class Marker;

class Finalizers {
public:
  void add(Object* object);

  // An unreachable object waits in a queue, and its finalizer is due once it has been released.
  bool are_due() const { return due_count_ > 0; }
  bool are_held_back() const { return due_count_ < queue_.size(); }
  Object* take_due();
  // Releases a slice of the queue: enough to keep up with the script.
  void release_some();
  void release_all() { due_count_ = queue_.size(); }
  // For a state that is closing.
  void release_reachable_too();

  // For a minor collection: queues the young ones that are dead, and marks them.
  void revive_young(Marker& marker, Liveness liveness);
  // A cycle does that in two passes, each in slices, since one object may keep another alive and
  // both are to be finalized. Each pass gives true once it is over.
  void begin_separating() { registered_.begin_sweep(); }
  bool separate(Liveness liveness, Work& budget);
  bool revive(Marker& marker, Work& budget);
  void mark_queue(Marker& marker) const;

  template <typename Visit>
  void for_each(Visit visit) const {
    registered_.for_each(visit);
    separated_.for_each(visit);
    for (Object* object : queue_) visit(object);
  }

private:
  // Finalizers run in the reverse of the order in which the objects were added.
  SweptList<Object*> registered_;
  WorkStack<Object*> separated_;
  std::deque<Object*> queue_;
  std::size_t due_count_ = 0;
  std::size_t added_since_release_ = 0;
};

}  // namespace ember

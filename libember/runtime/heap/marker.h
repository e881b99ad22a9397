// The marking half of a collection: finds everything reachable, then clears what weak tables lost.
#pragma once

#include <array>
#include <vector>

#include "runtime/heap/heap.h"
#include "runtime/heap/waiting_values.h"

namespace ember {

class Marker {
public:
  Marker(State& state, bool full, Census* census);
  // For the verifier: one that marks nothing, and adds to `listed` whatever it is asked to mark.
  Marker(State& state, std::vector<Object*>& listed);

  void mark(const Value& value) {
    if (value.is_object()) mark_object(value.as_object());
  }
  // Takes null too.
  void mark_object(Object* object) {
    if (object == nullptr || object->mark == live_mark_) return;
    if (!only_lists_) object->mark = live_mark_;
    gray_.push_back(object);
  }
  // For a resource that lives in a cell, or keeps its data in one.
  void mark_storage(const void* cell, std::size_t size) const {
    if (!only_lists_) Allocator::mark(cell, size);
  }
  bool is_dead(const Object* object) const {
    return object != nullptr && object->mark != live_mark_;
  }
  bool is_dead(const Value& value) const { return value.is_object() && is_dead(value.as_object()); }
  // Asks for Resource::forget_dead once marking is over.
  void holds_weak_pointers(Resource& resource) { weak_resources_.push_back(&resource); }

  // Does the whole job, and returns roughly how many bytes it looked through. If the system has no
  // memory for its lists it throws std::bad_alloc, having freed nothing.
  std::size_t run();
  void mark_roots();

private:
  // A large table is traced a piece at a time, so that what one piece leads to is still in the
  // cache when its turn comes, and the gray stack stays short.
  struct Unfinished {
    Table* table;
    std::size_t next;  // Counts through the items, and then through the dictionary's entries.
    bool has_cleared_keys;
  };

  // `mark_object` for the hottest paths, where the object is not null.
  void shade(Object* object) {
    if (object->mark == live_mark_) return;
    object->mark = live_mark_;
    gray_.push_back(object);
  }
  void mark_soon(const Value& value);
  void drain();
  void trace_gray();
  bool trace_piece(Unfinished& work);
  std::size_t trace(Object& object);
  std::size_t trace_table(Table& table);
  std::size_t trace_thread(Thread& thread);
  void trace_weak_table(Table& table, bool weak_keys, bool weak_values);
  void mark_if_string(const Value& value);
  void wake_ephemerons(Object& key);
  void queue_finalizers();
  void clear_weak_values();
  void clear_dead_keys();

  State& state_;
  Heap& heap_;
  std::uint8_t live_mark_;
  bool full_;
  bool only_lists_ = false;
  Census* census_;
  std::vector<Object*>& gray_;
  // Objects wait here while the processor fetches them, so that cache misses overlap.
  std::array<Object*, 16> fetching_;
  std::size_t fetches_begun_ = 0;
  std::size_t fetches_ended_ = 0;
  std::vector<Unfinished> unfinished_;
  std::size_t traced_bytes_ = 0;
  std::vector<Table*> weak_value_tables_;
  std::vector<Table*> tables_with_unmarked_keys_;
  std::vector<Resource*> weak_resources_;
  WaitingValues ephemerons_;
};

}  // namespace ember

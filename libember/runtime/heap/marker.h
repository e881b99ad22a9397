// Finds what is reachable, a slice at a time.
//
// An object's mark is zero while it is young, and the live mark once the marker has reached it. A
// full cycle takes a new live mark, which leaves every old object unmarked. A marked object waits
// in a worklist until it is traced: in the young one if a minor collection must see it, and
// otherwise in the old one. The write barrier adds to the same lists, so the script may run between
// any two slices. Marking is over when the lists run empty in a slice that began at the roots.
//
// Whatever adds to a list throws std::bad_alloc if the system has no memory for it.
#pragma once

#include <array>
#include <vector>

#include "runtime/heap/heap.h"
#include "runtime/heap/section.h"
#include "runtime/heap/weak_tables.h"

namespace ember {

class Marker {
public:
  static constexpr std::uint8_t last_mark = 126;

  explicit Marker(State& state) : weak_tables(state, *this), state_(state) {}
  // For the verifier: one that marks nothing, and adds to `listed` whatever it is asked to mark.
  Marker(State& state, std::vector<Object*>& listed);

  // For Resource::trace and Resource::forget_dead.
  void mark(const Value& value) {
    if (value.is_object()) mark_object(value.as_object());
  }
  // Takes null too.
  void mark_object(Object* object) {
    if (object != nullptr && object->mark != live_mark_) mark_slowly(object);
  }
  // For a resource that lives in a cell, or keeps its data in one.
  void mark_storage(const void* cell, std::size_t size) const {
    if (listed_ == nullptr) Allocator::mark(cell, size, in_cycle_);
  }
  // Asks for Resource::forget_dead once marking is over.
  void holds_weak_pointers(Resource& resource);
  bool is_dead(const Object* object) const { return liveness_.is_dead(object); }
  bool is_dead(const Value& value) const { return liveness_.is_dead(value); }

  std::uint8_t live_mark() const { return live_mark_; }
  bool is_unmarked(const Value& value) const {
    return value.is_object() && value.as_object()->mark != live_mark_;
  }
  // Whether a minor collection decides the fate of this unmarked object, or else the cycle.
  bool is_young(const Object* object) const { return object->mark == young_mark_; }

  // For the write barrier. Each has the owner, or a part of it, traced again.
  void remember(Object* owner);
  void remember(const Section& written);
  std::size_t remembered_section_count() const { return young_.sections.size(); }

  // Forgets all that was left to do. `with_minors` is whether minor collections go on during the
  // cycle; it then must begin right after one. Otherwise the cycle judges young objects too.
  void begin_cycle(std::uint8_t live_mark, bool with_minors);
  void end_cycle();
  void mark_roots();
  // Each traces until the budget is spent, and gives true if its list is empty.
  bool trace_young(Work& budget) { return drain(young_, budget); }
  bool trace_old(Work& budget) { return drain(old_, budget); }
  bool has_young_work() const { return !young_.objects.empty() || !young_.sections.empty(); }
  bool has_old_work() const {
    return !old_.objects.empty() || !old_.sections.empty() || !weak_sections_.empty();
  }
  // Calls Resource::forget_dead for those that asked in this minor collection or cycle.
  void clear_weak_pointers(Liveness liveness);

  WeakTables weak_tables;
  // Coroutines that are not running and have outsize stacks. They stay valid until the next cycle.
  WorkStack<Thread*> idle_threads;
  Census* census = nullptr;
  // A table with more places than this is large. Tests lower both.
  std::size_t large_length = 256;
  std::uint32_t piece_length = 64;  // How many places of a section are traced at once.

private:
  friend class HeapVerifier;

  struct Worklist {
    WorkStack<Object*> objects;
    WorkStack<Section> sections;
  };

  void mark_slowly(Object* object);
  void shade(Object* object);
  void mark_soon(const Value& value);
  std::size_t mark_cell(const void* cell, std::size_t size) const;
  bool drain(Worklist& list, Work& budget);
  Work trace(Object& object, Worklist& list);
  Work trace_table(Table& table, Worklist& list);
  Work trace_thread(Thread& thread, Worklist& list);
  Work trace_changed_frames(Thread& thread);
  Work trace_piece(WorkStack<Section>& sections);
  void trace_section(const Section& section);
  void trace_entries(const Section& section);
  void count(const Object& object, std::size_t bytes) const;

  State& state_;
  std::uint8_t live_mark_ = 1;
  std::uint8_t young_mark_ = 0;  // One that no object has, during a cycle without minors.
  bool in_cycle_ = false;
  Worklist young_;
  Worklist old_;
  // Those of weak tables come last, when most of what they point to is known to be alive.
  WorkStack<Section> weak_sections_;
  // Objects wait here while the processor fetches them, so that cache misses overlap.
  std::array<Object*, 16> fetching_{};
  std::size_t fetches_begun_ = 0;
  std::size_t fetches_ended_ = 0;
  std::vector<Resource*> young_weak_resources_;
  std::vector<Resource*> old_weak_resources_;
  Liveness liveness_{};
  std::vector<Object*>* listed_ = nullptr;
};

}  // namespace ember

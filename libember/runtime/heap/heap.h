// The collected heap: allocation, the write barrier, and the memory budget.
//
// The collector is precise, generational and incremental, and never moves an object. A survivor
// keeps its mark, so a minor collection traces only young objects, from the roots and from what the
// write barrier remembered. A full cycle runs in slices between them. Any allocation may collect:
// an object that only a C++ variable points to must be on a thread's stack, or pinned, across one.
//
// The system may refuse memory at any point. Whatever fails leaves the heap sound: a barrier that
// cannot remember, or a collection that cannot finish marking, makes the next collection a full
// one, done at once.
//
// Read on in marker.h, collector.h and pacer.h.
#pragma once

#include <array>
#include <cassert>
#include <chrono>
#include <limits>
#include <memory>

#include "runtime/heap/allocator.h"
#include "runtime/heap/finalizers.h"
#include "runtime/heap/pauses.h"
#include "runtime/resource.h"

namespace ember {

class Collector;
class Pacer;
class Pin;
class State;
struct Section;

struct HeapStatistics {
  std::uint64_t allocations = 0;
  std::uint64_t live = 0;  // Survivors of the last collection, and everything allocated since.
  std::uint64_t collections = 0;  // Minor and full ones that have ended.
  std::size_t peak_bytes = 0;
  Pauses pauses;
};

// The parameters of `collectgarbage`, as the Lua manual defines them.
struct CollectorTuning {
  std::uint16_t pause = 200;
  std::uint16_t step_multiplier = 100;
  std::uint8_t step_size = 0;  // A power of two; zero for the collector's own choice.
};

struct KindCensus {
  std::size_t objects = 0;
  std::size_t bytes = 0;
};
using Census = std::array<KindCensus, object_kind_count>;

class Heap {
public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max() / 4;

  explicit Heap(State& state);
  ~Heap();

  // Uninitialised memory, which lives as long as something marks it.
  [[gnu::always_inline]] void* allocate(std::size_t size) {
    void* cell = size <= Allocator::max_small_size ? allocator.try_allocate(size) : nullptr;
    return cell != nullptr ? cell : allocate_slowly(size);
  }
  // Moves an object's private storage to a cell of another size, keeping `kept` bytes. The
  // owner is to be remembered afterwards, unless both sizes are past Allocator::max_small_size.
  void* reallocate(void* storage, std::size_t old_size, std::size_t new_size, std::size_t kept);
  // Frees private storage early, if it is large enough for that to matter.
  void discard(void* storage, std::size_t size);

  // `extra_bytes` is what the object holds besides itself. It may collect before constructing.
  template <typename Type, typename... Arguments>
  Type* make_resource(std::size_t extra_bytes, Arguments&&... arguments) {
    make_room(sizeof(Type) + extra_bytes);
    auto resource = std::make_unique<Type>(std::forward<Arguments>(arguments)...);
    Type* result = resource.get();
    adopt(std::move(resource), sizeof(Type) + extra_bytes);
    return result;
  }
  // Takes over a resource without collecting, or checking the budget. If it throws, the resource is
  // destroyed, so store no pointer to it until afterwards.
  void adopt(std::unique_ptr<Resource> resource, std::size_t bytes);
  // May collect when it grows.
  void resize_resource(Resource& resource, std::size_t bytes);
  // Counts memory that is held for a script outside the heap, such as a buffer. Adding may collect.
  void add_external(std::size_t bytes);
  // The same in two steps, around an allocation that may fail: call `make_room` first.
  void count_external(std::size_t bytes);
  void remove_external(std::size_t bytes) {
    assert(bytes <= external_bytes_);
    external_bytes_ -= bytes;
    external_bytes_freed_ += bytes;
  }
  // Collects if it is time to; halts unless `bytes` more fit in the budget.
  void make_room(std::size_t bytes);
  // Whether that would do anything.
  bool is_due(std::size_t bytes) const;
  // Brings the next collection nearer, as allocating would have. Scripts wait for finalizers by
  // making garbage in a loop, and compiled code may have optimised the garbage away.
  void count_avoided(std::size_t bytes);

  // Whether storing `value` in `owner` could hide an unmarked object behind one that was traced.
  static bool needs_barrier(const Object* owner, const Value& value) {
    return value.is_object() && owner->needs_barrier && value.as_object()->mark != owner->mark;
  }
  // The write barrier: call it after storing `value` in `owner`. None of its forms throws. A large
  // table is not traced again for one store: the value is kept alive instead.
  void barrier(Object* owner, const Value& value) {
    if (value.is_object()) pointer_barrier(owner, value.as_object());
  }
  void pointer_barrier(Object* owner, Object* stored) {
    if (owner->needs_barrier && stored->mark != owner->mark) [[unlikely]]
      remember_value(owner, stored);
  }
  // The better forms for a table. Given the place, they keep only what is still there later. The
  // second takes the address of a slot or an entry.
  void item_barrier(Object* table, std::size_t index, const Value& value) {
    if (needs_barrier(table, value)) [[unlikely]]
      remember_items_slowly(table, index, index + 1);
  }
  void barrier_at(Object* table, const void* place, const Value& value) {
    if (needs_barrier(table, value)) [[unlikely]]
      remember_place(table, place);
  }
  void remember_place(Object* owner, const void* place) noexcept;
  // For any number of stores, and for moves from one place of a table to another.
  void remember(Object* owner) {
    if (owner->needs_barrier) remember_slowly(owner);
  }
  // The same, for the places from `first` up to `end`.
  void remember_items(Object* table, std::size_t first, std::size_t end) {
    if (table->needs_barrier) remember_items_slowly(table, first, end);
  }
  void remember_entries(Table* table, std::size_t first, std::size_t end) noexcept;
  // Whether `remember` would be wasteful for one store.
  bool is_large(const Table& table) const;
  // The barrier for a place that will not be traced again: the object survives the next minor
  // collection, and the cycle if one is marking.
  void keep_alive(Object* object) noexcept;

  // Collections on request. None charges fuel or runs finalizers.
  enum class Scope : std::uint8_t { minor, full };
  // All at once. Gives roughly how many bytes it looked through.
  std::size_t collect(Scope scope, Census* census = nullptr);
  // Works as if that many bytes had been allocated, or for zero does one slice. True if a cycle
  // ended, and one that began since the first step after the last such.
  bool step(std::size_t bytes);
  // Takes steps of one slice until the time is up, or until one gives true.
  bool collect_for(std::chrono::nanoseconds duration);
  // The most that a step looks through, on average.
  std::size_t work_of_step(std::size_t bytes) const;

  // Collections leave two things for State::poll: finalizers, and stacks to shrink.
  bool needs_poll() const { return finalizers.are_due() || has_idle_stacks_; }
  bool has_pending_finalizers() const { return finalizers.are_due(); }
  void mark_for_finalization(Object* object);
  // Takes a slice's time, unless it is to do `all`. The stacks of waiting coroutines move.
  void shrink_idle_stacks(bool all = false);

  // The number that `tostring` and `%p` show in place of an address.
  std::uint64_t serial_number(const Object* object);

  std::size_t bytes_in_use() const { return held_bytes() - allocator.unused_run_bytes(); }
  // With the free cells in pages that are in use, and the holes that malloc cannot give back.
  std::size_t footprint() const { return allocator.footprint() + outside_bytes() + pinned_bytes_; }
  std::size_t limit() const { return limit_; }
  void set_limit(std::size_t bytes);
  // Collects at every allocation, to expose missing roots and barriers.
  void set_stress(bool stress);
  // Collects after every `interval` allocations, or never for 0. Compiled code goes on allocating
  // in between, which under stress it cannot.
  void set_collection_interval(std::uint32_t interval);
  // Makes each of those a slice, as small as can be. Cycles follow each other, and nearly every
  // table counts as large.
  void use_smallest_slices();
  HeapStatistics statistics() const;

  Allocator allocator;
  Finalizers finalizers;
  CollectorTuning tuning;
  // `collectgarbage("stop")` clears it; the budget still forces collections.
  bool automatic = true;
  // `collectgarbage("incremental")` clears it. Then there are no minor collections, so a script
  // that waits for one object to go finds all of its earlier garbage gone.
  bool generational = true;
  // Whether a build that checks runs the verifier before collections.
  bool verifies = true;
  // For tests: the allocation that counts this down to zero exhausts the budget. Needs stress.
  std::uint64_t allocations_until_failure = 0;

private:
  friend class HeapVerifier;
  friend class Marker;
  friend class Pacer;
  friend class Pin;

  void* allocate_slowly(std::size_t size);
  void remember_slowly(Object* owner) noexcept;
  void remember_value(Object* owner, Object* value) noexcept;
  void remember_items_slowly(Object* table, std::size_t first, std::size_t end) noexcept;
  void remember_section(const Section& written) noexcept;
  void make_room(std::size_t bytes, std::size_t new_object_bytes);
  template <typename Collect>
  void pause(Collect collect);
  void collect_for_test();
  std::size_t outside_bytes() const;
  std::size_t held_bytes() const { return allocator.cell_bytes() + outside_bytes(); }
  std::uint64_t allocations() const { return allocator.cells_granted() + statistics_.allocations; }
  bool is_forced() const { return stress_ || allocations() >= next_forced_collection_; }
  void note_peak();
  bool fits(std::size_t bytes) const;
  bool is_thrashing_after(Scope scope);
  bool holds_idle_memory(std::size_t bytes) const;
  void release_idle_memory();
  void measure_pinned_bytes();
  void verify_if_affordable();
  bool trim_malloc();
  void trace_pause(std::uint64_t minors_before, std::uint64_t cycles_before,
                   std::size_t bytes_before, double seconds);
  [[noreturn]] void exhaust();

  State& state_;
  std::unique_ptr<Collector> collector_;
  std::unique_ptr<Pacer> pacer_;
  bool has_idle_stacks_ = false;
  bool forces_slices_ = false;
  bool stress_ = false;
  std::uint32_t collection_interval_ = 0;
  std::uint64_t next_forced_collection_ = std::numeric_limits<std::uint64_t>::max();
  std::int64_t verification_credit_ = 1 << 16;
  Pin* pins_ = nullptr;
  // How many places of a few large tables have been remembered one by one, and in which minor
  // collection's time.
  struct WriteCount {
    const Object* table;
    std::uint32_t minor;
    std::uint32_t count;
  };
  std::array<WriteCount, 32> write_counts_{};

  std::size_t limit_ = unlimited;
  std::size_t external_bytes_ = 0;
  // For malloc_holes.h. The first two are totals over all time.
  std::uint64_t external_bytes_freed_ = 0;
  std::uint64_t bytes_freed_at_release_ = 0;
  std::size_t pinned_bytes_ = 0;
  int tight_collections_ = 0;
  std::uint64_t unpaid_traced_bytes_ = 0;  // See is_thrashing_after.
  std::uint64_t paid_until_ = 0;           // A count of instructions.
  HeapStatistics statistics_;
};

// Keeps an object alive for one C++ scope. No yield may cross that scope, since it would tangle the
// list: across calls, use the thread's stack.
class Pin {
public:
  Pin(Heap& heap, Object* object) : heap_(heap), object_(object), previous_(heap.pins_) {
    heap.pins_ = this;
  }
  Pin(Heap& heap, const Value& value)
      : Pin(heap, value.is_object() ? value.as_object() : nullptr) {}
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin() {
    assert(heap_.pins_ == this);
    heap_.pins_ = previous_;
  }

private:
  friend class Marker;
  Heap& heap_;
  Object* object_;
  Pin* previous_;
};

}  // namespace ember

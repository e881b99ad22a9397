// The collected heap: when to collect, and the memory budget.
//
// The collector is precise, generational and never moves an object. A survivor keeps its mark, so a
// minor collection traces only young objects, from the roots and from the old objects that the
// write barrier remembered. Any allocation may collect: an object that only a C++ variable points
// to must be on a thread's stack, or pinned, across one.
//
// The system may refuse memory at any point. Whatever fails leaves the heap sound: a barrier that
// cannot remember, or a collection that cannot finish marking, makes the next collection a full
// one.
#pragma once

#include <array>
#include <cassert>
#include <deque>
#include <limits>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/heap/allocator.h"
#include "runtime/resource.h"

namespace ember {

class Pin;
class State;

struct HeapStatistics {
  std::uint64_t allocations = 0;
  std::uint64_t live = 0;  // Survivors of the last collection, and everything allocated since.
  std::uint64_t collections = 0;
  std::size_t peak_bytes = 0;
  double total_pause_seconds = 0;
  double longest_pause_seconds = 0;
};

struct KindCensus {
  std::size_t objects = 0;
  std::size_t bytes = 0;
};
using Census = std::array<KindCensus, object_kind_count>;

class Heap {
public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max() / 4;

  explicit Heap(State& state) : state_(state) {}
  ~Heap();

  // Uninitialised memory, which lives as long as something marks it.
  [[gnu::always_inline]] void* allocate(std::size_t size) {
    void* cell = size <= Allocator::max_small_size ? allocator.try_allocate(size) : nullptr;
    return cell != nullptr ? cell : allocate_slowly(size);
  }
  // Moves an object's private storage to a cell of another size, keeping `kept` bytes.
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

  // Whether storing `value` in `owner` would hide a young object from a minor collection.
  static bool needs_barrier(const Object* owner, const Value& value) {
    return value.is_object() && owner->needs_barrier && value.as_object()->mark == 0;
  }
  // The write barrier: call it after storing `value` in `owner`. It never throws.
  void barrier(Object* owner, const Value& value) {
    if (needs_barrier(owner, value)) [[unlikely]]
      remember_slowly(owner);
  }
  // The same, for any number of stores.
  void remember(Object* owner) {
    if (owner->needs_barrier) remember_slowly(owner);
  }

  enum class Scope : std::uint8_t { minor, full };
  // Neither charges fuel nor runs finalizers. Gives roughly how many bytes it looked through.
  std::size_t collect(Scope scope, Census* census = nullptr);

  // Finalizers. An unreachable object waits in a queue until State::run_finalizers takes it.
  void mark_for_finalization(Object* object);
  bool has_pending_finalizers() const { return !to_finalize_.empty(); }
  Object* take_object_to_finalize();
  void queue_all_finalizers();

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
  HeapStatistics statistics() const;

  Allocator allocator;
  bool automatic =
      true;  // `collectgarbage("stop")` clears it; the budget still forces collections.
  // `collectgarbage("incremental")` clears it. Then every automatic collection is a full one, so a
  // script that waits for one finds all of its garbage gone.
  bool generational = true;
  // Whether a build that checks runs the verifier before collections.
  bool verifies = true;
  // For tests: the allocation that counts this down to zero exhausts the budget. Needs stress.
  std::uint64_t allocations_until_failure = 0;

private:
  friend class HeapVerifier;
  friend class Marker;
  friend class Pin;

  static constexpr std::uint8_t last_mark = 126;

  void* allocate_slowly(std::size_t size);
  void remember_slowly(Object* owner) noexcept;
  std::size_t outside_bytes() const;
  std::size_t held_bytes() const { return allocator.cell_bytes() + outside_bytes(); }
  std::uint64_t allocations() const { return allocator.cells_granted() + statistics_.allocations; }
  bool is_forced() const { return stress_ || allocations() >= next_forced_collection_; }
  bool fits(std::size_t bytes) const;
  bool is_thrashing_after(Scope scope);
  bool holds_idle_memory(std::size_t bytes) const;
  void release_idle_memory();
  void measure_pinned_bytes();
  void verify_if_affordable();
  std::size_t mark(bool full, Census* census);
  void sweep(bool full);
  void plan_next_collection(bool full, std::size_t bytes_before, std::size_t traced_bytes);
  [[noreturn]] void exhaust();

  State& state_;
  // Each full collection takes the next number, up to `last_mark` and round again, which unmarks
  // all.
  std::uint8_t live_mark_ = 1;
  std::uint8_t swept_mark_ = 1;  // That of the last collection that finished.
  bool needs_full_collection_ = false;
  bool stress_ = false;
  std::uint32_t collection_interval_ = 0;
  std::uint64_t next_forced_collection_ = std::numeric_limits<std::uint64_t>::max();
  std::int64_t verification_credit_ = 1 << 16;
  Pin* pins_ = nullptr;
  std::vector<Object*> remembered_;
  std::vector<Object*> gray_;
  // In both lists the old ones come first.
  std::vector<std::unique_ptr<Resource>> resources_;
  std::size_t old_resource_count_ = 0;
  std::vector<Object*> finalizable_;
  std::size_t old_finalizable_count_ = 0;
  std::deque<Object*> to_finalize_;
  std::unordered_map<const Object*, std::uint64_t> serial_numbers_;
  std::vector<const Object*> young_serials_;
  std::uint64_t last_serial_ = 0;

  std::size_t limit_ = unlimited;
  std::size_t external_bytes_ = 0;
  // For malloc_holes.h. The first two are totals over all time.
  std::uint64_t external_bytes_freed_ = 0;
  std::uint64_t bytes_freed_at_release_ = 0;
  std::size_t pinned_bytes_ = 0;
  std::size_t next_collection_ = std::size_t{1} << 20;
  std::size_t next_full_collection_ = std::size_t{4} << 20;
  std::size_t old_bytes_ = 0;
  std::size_t nursery_bytes_ = 0;
  std::size_t allocated_since_full_ = 0;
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

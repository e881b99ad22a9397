// Segments, and switching between them.
#include "walker/native_stack.h"

#include <sys/mman.h>

#include <cassert>
#include <memory>
#include <utility>

#include "runtime/heap/heap.h"

namespace ember {
namespace {

constexpr std::size_t small_size = NativeStack::walker_room + NativeStack::frame_growth * 12 * 1024;
constexpr std::size_t large_size =
    NativeStack::native_room + NativeStack::frame_growth * 128 * 1024;
// Below a large segment's floor. A C module may take more stack than Ember's own functions do.
constexpr std::size_t large_overflow = std::size_t{1} << 20;
// The pages kept in reserve are almost never touched, so they take no memory.
constexpr std::size_t small_charge = std::size_t{16} * 1024;
constexpr std::size_t large_charge = large_size / NativeStack::frame_growth;
constexpr std::size_t small_segments_per_thread = 8;
constexpr std::size_t max_spare_small = 32;
constexpr std::size_t max_spare_large = 2;

constexpr std::size_t size_of(bool large) {
  return large ? large_size + large_overflow : small_size;
}

// Memory that malloc reuses is still resident, even the part of a stack that is never reached.
void release_pages(void* memory, std::size_t size) {
  constexpr std::size_t alignment = 4096;
  std::align(alignment, 0, memory, size);
  madvise(memory, size / alignment * alignment, MADV_DONTNEED);
}

}  // namespace

// Sits at the high end of its own memory.
struct NativeStack::Segment {
  char* memory;
  Segment* previous;  // Null for the first one of a thread.
  std::size_t depth;
  std::size_t charged_bytes;
  bool is_large;
};

NativeStack::~NativeStack() {
  for (Spares& spares : spares_) {
    while (spares.first != nullptr)
      delete[] std::exchange(spares.first, spares.first->previous)->memory;
  }
}

void NativeStack::extend(std::size_t bytes, void (*function)(void*), void* argument) {
  if (place_.floor != outside) {
    Segment* current = place_.segment;
    const bool large =
        bytes > walker_room || current == nullptr || current->depth >= small_segments_per_thread;
    Fiber(*this, acquire(large, current), function, argument).resume();
    return;
  }
  // The walker is being entered. Like the VM, it trusts its caller to have a modest stack.
  struct Leave {
    ~Leave() { place.floor = outside; }
    Place& place;
  } const leave{place_};
  place_.floor = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - large_size;
  function(argument);
}

NativeStack::Segment* NativeStack::acquire(bool large, Segment* previous) {
  // One large segment is a fixed cost, like the caller's own stack.
  const std::size_t charge = !large ? small_charge : large_in_use_ > 0 ? large_charge : 0;
  if (charge > 0) heap_.make_room(charge);

  const std::size_t size = size_of(large);
  Spares& spares = spares_[large ? 1 : 0];
  char* memory = nullptr;
  if (spares.first != nullptr) {
    memory = std::exchange(spares.first, spares.first->previous)->memory;
    --spares.count;
  } else {
    memory = new char[size];
    if (uncharged_bytes_ > heap_.limit() / 8)
      release_pages(memory, size - (large ? large_charge : small_charge));
  }
  unpoison(memory, size);
  if (charge > 0) heap_.count_external(charge);
  uncharged_bytes_ += size - charge;
  large_in_use_ += large ? 1 : 0;
  return new (memory + size - sizeof(Segment))
      Segment{memory, previous, previous != nullptr ? previous->depth + 1 : 1, charge, large};
}

// The collector calls this, so it must not allocate.
void NativeStack::release(Segment* segment) {
  heap_.remove_external(segment->charged_bytes);
  uncharged_bytes_ -= size_of(segment->is_large) - segment->charged_bytes;
  large_in_use_ -= segment->is_large ? 1 : 0;
  Spares& spares = spares_[segment->is_large ? 1 : 0];
  if (spares.count < (segment->is_large ? max_spare_large : max_spare_small)) {
    segment->previous = std::exchange(spares.first, segment);
    ++spares.count;
  } else {
    delete[] segment->memory;
  }
}

Fiber::Fiber(NativeStack& stack, NativeStack::Segment* first, void (*function)(void*),
             void* argument)
    : stack_(stack),
      first_(first),
      place_{
          reinterpret_cast<std::uintptr_t>(first->memory) + (first->is_large ? large_overflow : 0),
          first},
      switch_({first->memory, reinterpret_cast<char*>(first)}, function, argument) {}

Fiber::~Fiber() {
  while (place_.segment != first_) {
    stack_.release(std::exchange(place_.segment, place_.segment->previous));
  }
  stack_.release(first_);
}

void Fiber::resume() {
  stack_.exchange(place_);
  const std::exception_ptr exception = switch_.resume();
  stack_.exchange(place_);
  if (exception) std::rethrow_exception(exception);
}

}  // namespace ember

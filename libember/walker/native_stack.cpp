// Segments, and switching between them with Boost.Context.
#include "walker/native_stack.h"

#include <sys/mman.h>

#include <cassert>
#include <memory>
#include <utility>

#include "runtime/heap/heap.h"

namespace ember {
namespace {

namespace context = boost::context;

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

// A fiber's memory is its segment's, which NativeStack::release frees.
struct BorrowedStack {
  void deallocate(context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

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
      function_(function),
      argument_(argument) {
  inside_.bottom = first->memory;
  inside_.size = static_cast<std::size_t>(reinterpret_cast<char*>(first) - first->memory);
}

Fiber::~Fiber() {
  while (place_.segment != first_) {
    stack_.release(std::exchange(place_.segment, place_.segment->previous));
  }
  stack_.release(first_);
}

void Fiber::resume() {
  std::swap(place_, stack_.place_);
  jump(inside_, false);
  std::swap(place_, stack_.place_);
  if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
}

void Fiber::suspend() { jump(outside_, false); }

// It never returns, so Boost has nothing to tidy up, and the sanitizer hears of every switch.
context::fiber Fiber::start(context::fiber&& resumer) {
  outside_.handle = std::move(resumer);
#ifdef EMBER_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(nullptr, &outside_.bottom, &outside_.size);
#endif
  try {
    function_(argument_);
  } catch (...) {
    exception_ = std::current_exception();
  }
  jump(outside_, true);
  __builtin_unreachable();
}

// Not instrumented, or its variables would be on the shadow stack that the last jump destroys.
[[gnu::no_sanitize_address]] void Fiber::jump(Context& target, [[maybe_unused]] bool for_good) {
#ifdef EMBER_ADDRESS_SANITIZER
  void* sanitizer_state = nullptr;
  __sanitizer_start_switch_fiber(for_good ? nullptr : &sanitizer_state, target.bottom, target.size);
#endif
  if (!target.handle) {
    assert(&target == &inside_);
    context::stack_context stack;
    stack.sp = first_;
    stack.size = inside_.size;
    target.handle = context::fiber(
        std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), BorrowedStack(),
        [this](context::fiber&& resumer) { return start(std::move(resumer)); });
  }
  // Whoever jumps back is the one that was jumped to, stopped at a new place.
  target.handle = std::move(target.handle).resume();
#ifdef EMBER_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(sanitizer_state, &target.bottom, &target.size);
#endif
}

}  // namespace ember

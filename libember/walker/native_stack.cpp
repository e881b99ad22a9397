// Segments, and switching between them. This uses the lowest level of Boost.Context, because its
// `fiber` class unwinds a stack to destroy it, which the collector cannot allow.
#include "walker/native_stack.h"

#include <boost/context/detail/fcontext.hpp>
#include <utility>

#include "runtime/heap/heap.h"

#ifdef EMBER_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace ember {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t small_size = NativeStack::walker_room + NativeStack::frame_growth * 12 * 1024;
constexpr std::size_t large_size =
    NativeStack::native_room + NativeStack::frame_growth * 128 * 1024;
// The pages kept in reserve are almost never touched, so they take no memory.
constexpr std::size_t small_charge = std::size_t{16} * 1024;
constexpr std::size_t large_charge = large_size / NativeStack::frame_growth;
constexpr std::size_t small_segments_per_thread = 8;
constexpr std::size_t max_spare_small = 32;
constexpr std::size_t max_spare_large = 2;

}  // namespace

NativeStack::~NativeStack() {
  for (char* memory : spare_small_) delete[] memory;
  for (char* memory : spare_large_) delete[] memory;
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
  if (charge > 0) heap_.add_external(charge);

  const std::size_t size = large ? large_size : small_size;
  std::vector<char*>& spares = large ? spare_large_ : spare_small_;
  if (spares.empty()) spares.push_back(new char[size]);
  char* memory = spares.back();
  spares.pop_back();
#ifdef EMBER_ADDRESS_SANITIZER
  __asan_unpoison_memory_region(memory, size);
#endif
  large_in_use_ += large ? 1 : 0;
  return new (memory + size - sizeof(Segment))
      Segment{memory, previous, previous != nullptr ? previous->depth + 1 : 1, charge, large};
}

void NativeStack::release(Segment* segment) {
  heap_.remove_external(segment->charged_bytes);
  large_in_use_ -= segment->is_large ? 1 : 0;
  std::vector<char*>& spares = segment->is_large ? spare_large_ : spare_small_;
  if (spares.size() < (segment->is_large ? max_spare_large : max_spare_small)) {
    spares.push_back(segment->memory);
  } else {
    delete[] segment->memory;
  }
}

struct FiberEntry {
  // Remembers how to get back to where the jump came from.
  static void arrive(Fiber::Context& origin, context::transfer_t transfer,
                     [[maybe_unused]] void* sanitizer_state) {
    origin.registers = transfer.fctx;
#ifdef EMBER_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(sanitizer_state, &origin.bottom, &origin.size);
#endif
  }

  static void start(context::transfer_t transfer) {
    Fiber& fiber = *static_cast<Fiber*>(transfer.data);
    arrive(fiber.outside_, transfer, nullptr);
    try {
      fiber.function_(fiber.argument_);
    } catch (...) {
      fiber.exception_ = std::current_exception();
    }
    fiber.jump(fiber.outside_, true);
  }
};

Fiber::Fiber(NativeStack& stack, NativeStack::Segment* first, void (*function)(void*),
             void* argument)
    : stack_(stack),
      first_(first),
      place_{reinterpret_cast<std::uintptr_t>(first->memory), first},
      function_(function),
      argument_(argument) {
  inside_.bottom = first->memory;
  inside_.size = static_cast<std::size_t>(reinterpret_cast<char*>(first) - first->memory);
  inside_.registers = context::make_fcontext(first, inside_.size, FiberEntry::start);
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

// Not instrumented, or its variables would be on the shadow stack that the last jump destroys.
[[gnu::no_sanitize_address]] void Fiber::jump(Context& target, [[maybe_unused]] bool for_good) {
  void* sanitizer_state = nullptr;
#ifdef EMBER_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(for_good ? nullptr : &sanitizer_state, target.bottom, target.size);
#endif
  FiberEntry::arrive(target, context::jump_fcontext(target.registers, this), sanitizer_state);
}

}  // namespace ember

// The C++ stacks that the tree walker recurses on.
//
// The walker starts on its caller's stack. Whenever too little is left, it goes on in a new
// segment, which is charged to the memory budget. So recursion is bounded by the budgets alone, and
// a coroutine needs only one small segment. Native functions need more room than the walker does,
// so they borrow a large segment and give it straight back. Only a C function with a continuation
// keeps one across a yield.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "runtime/heap/poison.h"
#include "runtime/stack_switch.h"

namespace ember {

class Heap;
struct Catcher;

class NativeStack {
public:
#if defined(EMBER_ADDRESS_SANITIZER) || !defined(__OPTIMIZE__)
  static constexpr std::size_t frame_growth = 4;  // Such builds have much larger frames.
#else
  static constexpr std::size_t frame_growth = 1;
#endif
  // Enough for a collection, an error or a signal handler.
  static constexpr std::size_t walker_room = frame_growth * 48 * 1024;
  // Enough for the parser, the pattern matcher or a host's function.
  static constexpr std::size_t native_room = frame_growth * 384 * 1024;

  struct Segment;
  // Where one flow of control has got to. A new one is outside the walker.
  struct Place {
    std::uintptr_t floor = outside;
    Segment* segment = nullptr;  // Null on the caller's stack.
    Catcher* catcher = nullptr;
  };

  explicit NativeStack(Heap& heap) : heap_(heap) {}
  NativeStack(const NativeStack&) = delete;
  NativeStack& operator=(const NativeStack&) = delete;
  ~NativeStack();

  [[gnu::always_inline]] bool has_room(std::size_t bytes) const {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - bytes > place_.floor;
  }
  // Runs `work` on a stack with that much room. It may collect first.
  template <typename Work>
  [[gnu::noinline]] void extend(std::size_t bytes, Work work) {
    extend(bytes, [](void* erased) { (*static_cast<Work*>(erased))(); }, &work);
  }
  template <typename Work>
  void with_native_room(Work work) {
    has_room(native_room) ? work() : extend(native_room, work);
  }
  // The innermost `pcall` on the segment in use; see protection.h.
  Catcher*& catcher() { return place_.catcher; }
  // For whoever switches to a stack of its own, and again on coming back.
  void exchange(Place& other) { std::swap(place_, other); }

private:
  friend class Fiber;
  static constexpr std::uintptr_t outside = std::numeric_limits<std::uintptr_t>::max();

  // The memory of segments that are not in use, linked through their high ends.
  struct Spares {
    Segment* first = nullptr;
    std::size_t count = 0;
  };

  void extend(std::size_t bytes, void (*function)(void*), void* argument);
  Segment* acquire(bool large, Segment* previous);
  void release(Segment* segment);

  Heap& heap_;
  Place place_;
  std::size_t large_in_use_ = 0;
  std::size_t uncharged_bytes_ = 0;  // Of the segments in use.
  std::array<Spares, 2> spares_;     // Small, then large.
};

// A function running on segments of its own, which may stop part way.
//
// Destroying a stopped fiber frees its segments and runs no destructors. Nothing that a yield can
// cross may own a resource.
class Fiber {
public:
  // Starts a new chain of segments. It may collect.
  Fiber(NativeStack& stack, void (*function)(void*), void* argument)
      : Fiber(stack, stack.acquire(false, nullptr), function, argument) {}
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Runs until the function calls `suspend` or ends. What it throws comes out of here.
  void resume();
  void suspend() { switch_.suspend(); }

private:
  friend class NativeStack;

  Fiber(NativeStack& stack, NativeStack::Segment* first, void (*function)(void*), void* argument);

  NativeStack& stack_;
  NativeStack::Segment* first_;
  NativeStack::Place place_;  // The fiber's own while it is stopped; its resumer's while it runs.
  StackSwitch switch_;
};

}  // namespace ember

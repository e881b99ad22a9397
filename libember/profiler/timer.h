// The clock that asks for samples: a signal to a thread, as that thread uses the processor. So it
// needs no thread of its own, and never interrupts a wait.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <memory>

namespace ember::profiler {

// Where a thread was when the signal came.
struct Interruption {
  std::uintptr_t address = 0;
  // The general ones. The first is that of a function's first argument.
  std::array<std::uintptr_t, 32> registers{};
};

class ThreadTimer {
public:
  // Runs in the signal handler. The milliseconds are those used since its last call.
  using Receiver = void (*)(const Interruption& where, std::uint64_t milliseconds) noexcept;

  // The calling thread's timer, which runs while anyone holds it. All must give one receiver.
  // It is a usage error if the system has no timer to give.
  static std::shared_ptr<ThreadTimer> of_this_thread(Receiver receiver);

  ThreadTimer();
  ThreadTimer(const ThreadTimer&) = delete;
  ThreadTimer& operator=(const ThreadTimer&) = delete;
  ~ThreadTimer() { timer_delete(timer_); }

private:
  timer_t timer_{};
};

}  // namespace ember::profiler

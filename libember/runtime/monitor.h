// What the runtime tells a profiler; see profiler/profiler.h. A signal can find a profiler only
// through its thread, so the runtime finds it the same way.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ember {

class Monitor {
public:
  enum class Phase : std::uint8_t {
    running,
    collecting,
    compiling,
    unreadable,  // A stack, or something else that a sample reads, is half changed.
  };

  virtual ~Monitor() = default;

  // Each is called while the stacks are whole.
  //
  // Before the allocator grants cells of one size. Gives the most that it may.
  virtual std::size_t before_grant(std::size_t size_class) noexcept = 0;
  // The bytes were granted, or if negative were taken back unused.
  virtual void granted(std::size_t size_class, std::ptrdiff_t bytes) noexcept = 0;
  virtual void before_large_allocation(std::size_t bytes) noexcept = 0;

  // Null unless a profiled session is running on this thread. A signal handler may read a variable
  // of this model, even in a shared library.
  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local Monitor* active = nullptr;

  std::atomic<Phase> phase = Phase::running;
};

// Sets the phase for one C++ scope.
class MonitoredPhase {
public:
  explicit MonitoredPhase(Monitor::Phase phase, Monitor* monitor = Monitor::active)
      : monitor_(monitor) {
    if (monitor_ != nullptr) [[unlikely]]
      outer_ = monitor_->phase.exchange(phase);
  }
  MonitoredPhase(const MonitoredPhase&) = delete;
  MonitoredPhase& operator=(const MonitoredPhase&) = delete;
  ~MonitoredPhase() {
    if (monitor_ != nullptr) [[unlikely]]
      monitor_->phase = outer_;
  }

private:
  Monitor* const monitor_;
  Monitor::Phase outer_ = Monitor::Phase::running;
};

}  // namespace ember

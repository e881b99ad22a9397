// The sampling profiler of one session. Start here to read this folder.
//
// A timer's signal interrupts the script wherever it is, so no code polls for it, and the JIT
// compiles as it always does. The handler reads the stack (stack_sample.h) and adds it to a tree
// (call_tree.h). Allocations are sampled into the same tree.
#pragma once

#include "profiler/allocation_sampler.h"
#include "profiler/code_index.h"
#include "profiler/report.h"
#include "profiler/timer.h"
#include "runtime/monitor.h"

namespace ember {
class State;
}

namespace ember::profiler {

class Profiler final : public Monitor, public CodeMonitor {
public:
  struct Options {
    bool time = false;
    bool allocations = false;
    bool perf_map = false;  // Names compiled code in /tmp/perf-PID.map.
  };

  // For one C++ scope, this thread is running the profiler's session.
  class Activation {
  public:
    explicit Activation(Profiler* profiler) : outer_(profiler->activate()) {}
    Activation(const Activation&) = delete;
    Activation& operator=(const Activation&) = delete;
    ~Activation() { active = outer_; }

  private:
    Monitor* const outer_;
  };

  explicit Profiler(Options options);
  ~Profiler() override;

  // Samples are taken only while there is a state. What they found outlasts it.
  void set_state(const State* state) { state_ = state; }

  std::string report(Quantity quantity);
  std::string folded_stacks(Quantity quantity);

  const Options options;

private:
  // Gives the monitor that was active.
  Monitor* activate();
  static void on_timer(const Interruption& where, std::uint64_t milliseconds) noexcept;
  void sample_time(const Interruption& where, std::uint64_t milliseconds) noexcept;
  void sample_allocation(std::size_t bytes) noexcept;
  std::uintptr_t calling_address() const { return helper_caller != nullptr ? *helper_caller : 0; }

  std::size_t before_grant(std::size_t size_class) noexcept override;
  void granted(std::size_t size_class, std::ptrdiff_t bytes) noexcept override;
  void before_large_allocation(std::size_t bytes) noexcept override;

  void linked(const Function& function, std::span<const VmInstruction> code) override;
  void destroyed(const Function& function) noexcept override;
  void compiled(const Function& function, std::string_view title,
                std::span<const std::uint8_t> code, MachineCodeMap map) override;
  void freed(const std::uint8_t* code) noexcept override;
  void note(Setback setback, const Function& function, const VmInstruction* position,
            std::string_view reason) noexcept override;

  std::atomic<const State*> state_ = nullptr;
  // The signal handler uses the next three, so all else does so only in the unreadable phase.
  CallTree tree_;
  CodeIndex index_{tree_};
  std::uint64_t postponed_milliseconds_ = 0;  // From that phase. They go to the next sample.
  Setbacks setbacks_;
  AllocationSampler allocations_;
  std::vector<std::shared_ptr<ThreadTimer>> timers_;  // Of the latest threads, the oldest first.
  int perf_map_ = -1;
};

}  // namespace ember::profiler

// Reads the script's stack at an arbitrary moment, inlined calls included.
//
// The running frame may be half pushed or half popped, so nothing in it is followed until the
// CodeIndex has vouched for it. The worst that comes of a bad moment is one misplaced sample.
#pragma once

#include "profiler/code_index.h"
#include "profiler/timer.h"
#include "runtime/state.h"

namespace ember::profiler {

class StackSample {
public:
  // `helper_caller` is as in CodeMonitor. `where` is empty unless a handler may be running.
  StackSample(const State& state, CodeIndex& index, const Interruption& where,
              std::uintptr_t helper_caller) noexcept;

  // Compiled, interpreted or native.
  Measure activity() const { return activity_; }
  void add_to(CallTree& tree, Measure measure, std::uint64_t amount) const noexcept;

private:
  // A native function has neither, and a function that has only begun has no position.
  struct Call {
    CodeIndex::Entry* entry;
    const VmInstruction* position;
  };

  void add(Call call);
  void add_position(const void* position);
  // Both give how many of the thread's frames are still to be read.
  std::ptrdiff_t read_compiled(const Thread& thread, CodeIndex::MachinePlace place,
                               bool is_in_helper);
  std::ptrdiff_t read_running_frame(const Thread& thread, const Interruption& where);
  void read_waiting_frames(const Thread& current, std::ptrdiff_t depth);

  CodeIndex& index_;
  Measure activity_ = Measure::interpreted;
  std::array<Call, CallTree::max_depth> calls_;  // The innermost first.
  std::size_t count_ = 0;
  std::size_t gap_ = 0;  // If not zero, frames are left out just before this one.
};

}  // namespace ember::profiler

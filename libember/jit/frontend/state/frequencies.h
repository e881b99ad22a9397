// How often each instruction of one activation is expected to run, for each time that the code is
// entered. It follows from the interpreter's counts of which way the conditional jumps went.
//
// Only choices depend on it, such as what to inline and how to lay out blocks. No result does.
#pragma once

#include <algorithm>
#include <utility>

#include "jit/ir/budget.h"
#include "vm/instruction.h"

namespace ember::jit {

class Frequencies {
public:
  // The interpreter does not count these.
  static constexpr float passes_per_loop = 8;

  // `reference` is the frequency of the loop or function around the call that is inlined.
  Frequencies(float at_entry, float reference) : current_(at_entry), reference_(reference) {}

  float current() const { return current_; }
  // The share of the innermost loop's passes, or else of all entries, that come this way.
  float share() const { return current_ / reference_; }
  Frequencies for_callee() const { return {current_, reference_}; }

  // Control comes to an instruction, from the one before it or by the jumps so far.
  void arrive_at(int offset) {
    if (const auto jumps = arriving_.extract(offset)) current_ += jumps.mapped();
  }
  // So much of what reaches the current instruction goes on at `target`.
  void jump(int target, float probability) {
    arriving_[target] += current_ * probability;
    current_ *= 1 - probability;
  }
  void end_path() { current_ = 0; }

  // Calls `walk_passes`, which calls `begin_pass` before each walk over the loop's body. All that
  // enters a loop is taken to come out at its end.
  template <typename WalkPasses>
  void through_loop(int header, int last, WalkPasses walk_passes) {
    const float entering = current_ + take_jumps_to(header, last);
    const float leaving = entering + take_jumps_to(last + 1, last + 1);
    const float outer = std::exchange(reference_, std::max(entering, least) * passes_per_loop);
    walk_passes();
    take_jumps_to(header, last + 1);
    current_ = leaving;
    reference_ = outer;
  }
  void begin_pass() { current_ = reference_; }

private:
  static constexpr float least = 1e-6F;

  float take_jumps_to(int first, int last) {
    float sum = 0;
    for (auto each = arriving_.lower_bound(first); each != arriving_.end() && each->first <= last;
         each = arriving_.erase(each))
      sum += each->second;
    return sum;
  }

  float current_;
  float reference_;
  SortedMap<int, float> arriving_;  // By target.
};

// For a conditional jump. A way that was never taken is not impossible.
inline float probability_of_jumping(const VmInstruction& jump) {
  const auto [taken, not_taken] = jump.branch.outcomes;
  return (static_cast<float>(taken) + 0.5F) / static_cast<float>(taken + not_taken + 1);
}

}  // namespace ember::jit

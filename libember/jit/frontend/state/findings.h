// What earlier walks over the same code found out.
//
// Where a walk needs to know something about code that it has not reached, such as what a loop
// writes, it assumes the best. If that proves wrong it records the truth here and is invalid, and
// the code is walked again. Findings only ever get worse, so this ends.
#pragma once

#include "bytecode/flow.h"
#include "jit/frontend/state/memory_kinds.h"

namespace ember::jit {

// Names an instruction within one chain of inlined calls, the same in every walk.
using SiteId = std::uint64_t;

struct LoopFindings {
  bool has_call = false;      // A path goes round by way of a call that is not inlined.
  bool mostly_calls = false;  // So many passes make one that registers are of no use.
  bool was_walked = false;    // So `written` is probably complete.
  bool stays_mixed = false;   // A copy of the loop for floats is of no use.
  MemorySet written = 0;
  MemorySet not_carried = 0;  // Where a fact that the header assumed did not hold at a back edge.
  RegisterSet changes_type;
  RegisterSet becomes_float;  // Those that are always numbers, and sometimes floats.
};

class Findings {
public:
  // In a pessimistic walk every loop writes everything, and changes every type.
  void begin_walk(bool pessimistic) {
    pessimistic_ = pessimistic;
    walk_is_valid_ = true;
  }
  void invalidate_walk() { walk_is_valid_ = false; }
  bool walk_is_valid() const { return walk_is_valid_; }

  LoopFindings& loop(SiteId header) {
    LoopFindings& loop = loops_[header];
    if (pessimistic_) {
      loop.written = loop.not_carried = ~MemorySet{0};
      loop.changes_type.set();
      loop.stays_mixed = true;
    }
    return loop;
  }

  bool may_inline(SiteId call) const { return !not_inlined_.contains(call); }
  // For a call that this walk has inlined.
  void forbid_inlining(SiteId call) {
    if (not_inlined_.insert(call).second) invalidate_walk();
  }

  FieldClasses field_classes;
  bool is_too_large_with_inlining = false;

private:
  Map<SiteId, LoopFindings> loops_;
  Set<SiteId> not_inlined_;
  bool pessimistic_ = false;
  bool walk_is_valid_ = true;
};

}  // namespace ember::jit

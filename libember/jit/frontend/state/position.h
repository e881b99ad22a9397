// Where the walk is: at which instruction of which function, within which inlined calls.
#pragma once

#include <utility>

#include "jit/frontend/state/control_flow.h"
#include "jit/frontend/state/findings.h"
#include "jit/frontend/state/frequencies.h"
#include "jit/profile.h"

namespace ember::jit {

// Where an inlined call's results go, and the paths that have returned them so far.
struct ReturnTarget {
  int slot;
  int wanted;
  bool is_pcall;
  Paths paths{};
};

// One function that is being walked: the one being compiled, or one that is inlined in it.
struct Activation {
  const OpenRegisters& open_registers() const { return profile.analysis.open_at(offset); }

  Function& function;
  const Profile& profile;
  Frequencies frequencies;
  Activation* caller = nullptr;      // Whose frame is below this one.
  Activation* inlined_by = nullptr;  // The same, unless this was a tail call.
  SiteId call_site = 1;
  int frame = 0;                    // In Graph::frames.
  int base = 0;                     // The slot of register 0.
  ReturnTarget* returns = nullptr;  // Null where a return leaves the compiled code.
  int offset = 0;
  SortedMap<int, Paths> jumps{};  // By target, waiting for the walk to get there.
};

class Position {
public:
  explicit Position(Activation& root) : current_(&root) {}

  Activation& activation() const { return *current_; }
  // Calls `action` with another activation as the current one.
  template <typename Action>
  void within(Activation& activation, Action action) {
    Activation* outer = std::exchange(current_, &activation);
    action();
    current_ = outer;
  }

  Function& function() const { return current_->function; }
  const FunctionAnalysis& analysis() const { return current_->profile.analysis; }
  Frequencies& frequencies() const { return current_->frequencies; }
  bool returns_to_compiled_code() const { return current_->returns != nullptr; }
  int slot_of(int register_index) const { return current_->base + register_index; }
  // The first slot above the function's registers.
  int frame_end() const { return slot_of(function().prototype.register_count); }

  int offset() const { return current_->offset; }
  const Instruction& instruction() const { return function().prototype.code[offset()]; }
  // The same instruction in the VM, with what the interpreter has seen there.
  VmInstruction& feedback() const { return function().code[offset()]; }
  bool has_failed(Speculation speculation) const {
    return current_->profile.has_failed(offset(), speculation);
  }

  SiteId site(int offset) const {
    const SiteId mixed = (current_->call_site + offset + 1) * 0x9e37'79b9'7f4a'7c15;
    return mixed ^ mixed >> 29;
  }
  // For the current instruction's call of this function.
  SiteId call_site(const Function& callee) const { return site(offset()) + callee.ordinal; }

private:
  Activation* current_;
};

}  // namespace ember::jit

// Calls. In order of preference, one is an intrinsic, is inlined, is made in place, or is made out
// of line: with a frame of its own, and with everything on the stack.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

struct Call {
  int argument_slot(int number) const { return slot + number; }  // From 1.

  int slot;    // The callee's, and the first result's.
  int count;   // Of arguments; all_values if only Thread::top knows.
  int wanted;  // Or all_results.
  bool is_tail;
  const VmInstruction* return_to;  // Where the interpreter would go on.
  std::uint16_t frame_flags = 0;
};

// A loop does without a call that fewer of its passes make.
inline constexpr float max_rare_share = 0.01F;

// calls.cpp.
// Whether it is the work of a `call` or a `tail_call` that has changed nothing yet, so that a guard
// may still come.
bool is_plain_call(const Walk& walk, const Call& call);
void call_value(Walk& walk, const Call& call);
// The callee is known to be a closure of this function.
void call_closure(Walk& walk, const Call& call, Function& function);
// Null unless the code is bytecode that has run.
Function* function_with_feedback(Code* code);
// Null unless the value is known, or can be expected, to be a closure of one function.
Function* expect_function(Walk& walk, Tagged callee, bool trusts_feedback);
Ref intrinsic_of(Walk& walk, Ref native);
// How many values the current instruction takes from a register up; all_values if only Thread::top
// knows. It may add a guard.
int count_values(Walk& walk, int first_register);
// Whether the interpreter charges for moving so many values, which compiled code leaves to it.
inline bool is_charged_for(int count) {
  return count >= static_cast<int>(State::values_per_instruction);
}
// The ranges may overlap.
void copy_slots(Walk& walk, int to, int from, int count);
// The stack must reach to `slots`, and have room for `frames` above the current activation's.
void need_room(Walk& walk, int slots, int frames);

// inlining.cpp.
bool should_inline(Walk& walk, const Call& call, Function& function);
// Whether it is short, and has called no other function of a script.
bool is_small_leaf(const Function& function);
// For a call that should be inlined. True if that can wait until the call has proved very hot,
// which the code then finds out by counting. It adds a guard.
bool put_off_inlining(Walk& walk, const Call& call, const Function& function);
void inline_call(Walk& walk, const Call& call, Function& function);
// For a call of `pcall` or `xpcall`. False if it has to be made after all.
bool inline_protected_call(Walk& walk, const Call& call, bool has_handler);

// in_place_calls.cpp. The native is null if it is not known. False if it cannot be called so.
bool call_in_place(Walk& walk, const Call& call, const Native* native);

// out_of_line_calls.cpp. The function is null if it is not known.
void call_out_of_line(Walk& walk, const Call& call, Function* function);
// Runs a handler with the whole stack and all frames in place. Its `pc` is a continuation that
// comes back to compiled code, or else goes to `fallback`, with results from the frame's end up.
void call_handler(Walk& walk, Handler handler, const VmInstruction* fallback);
void mark_root_frame_tail_called(Walk& walk);

// returns.cpp. The frame has nothing left to close.
void return_values(Walk& walk, int first_slot, int count);

}  // namespace ember::jit

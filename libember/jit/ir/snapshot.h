// Deoptimisation: what an exit from compiled code needs in order to hand over to the interpreter,
// and what it says about the guard that failed.
#pragma once

#include <optional>

#include "jit/ir/node.h"

namespace ember {
class Function;
class ProbeRun;
struct VmInstruction;
}  // namespace ember

namespace ember::jit {

// What a guard speculates on. If the guard keeps failing, the next compilation does not speculate
// on that at that instruction.
enum class Speculation : std::uint8_t {
  // The exit is for a collection, for fuel or for a hook. It counts toward no recompilation.
  none,
  stack_room,        // The stacks are large enough. They grow, and the code is entered again.
  not_hot,           // The calls that were not worth inlining yet have seldom been made.
  rare_call,         // A loop does without a call that it seldom makes.
  hoisting,          // What every pass of a loop would check holds on the way into the loop.
  feedback,          // The operands are of the kinds and shapes that the interpreter has seen.
  fast_path,         // The instruction's quickest form applies, such as an intrinsic.
  loaded_type,       // A loaded value has the type that its user demands.
  predicted_type,    // A variable has the type that a later instruction has met.
  entry_state,       // The closure and the variables' types are as when the code was compiled.
  value_count,       // A call gives one result, or there are as many varargs as before.
  same_upvalue,      // Every closure of the function has this upvalue in common.
  no_metatable,      // The table that is written has no metatable that could interfere.
  item_types,        // The array holds only the types that the interpreter has seen there.
  plain_entry,       // The dictionary has the key already, and nothing watches it.
  own_field,         // Before trying a metamethod, the table can be searched inline.
  slot_room,         // The table has room for another field.
  usual_range,       // A position is inside its string, or a number is small.
  raw_equality,      // No `__eq` takes part.
  same_metamethod,   // The operand has the metatable that the instruction met first.
  inlined_pcall,     // The thread is in the state that the inlined `pcall` would record.
  sampled_callee,    // The callee is one of the few that the interpreter met at this call.
  closure_callee,    // A tail call calls a closure.
  in_place_call,     // The library function only reads, and needs no call and raises no error.
  traversal,         // A generic `for` can step through its table without calling `next`.
  nothing_to_close,  // No variable is waiting for its `__close`.
};

// The instruction that a guard was made for, and what it speculates on there.
struct ExitCause {
  Function* function = nullptr;
  std::uint32_t offset = 0;
  Speculation speculation = Speculation::none;
};

// A call's frame. Those of inlined calls are pushed only if an exit or another call needs them.
// The first one in a graph is the root frame, which is on the thread all along.
struct InlinedFrame {
  int caller = 0;  // In Graph::frames. The root frame has none.
  int depth = 0;   // Above the root frame.
  int base = 0;    // In slots from the root frame's base.
  Function* function = nullptr;
  const VmInstruction* call = nullptr;  // The caller's position.
  const VmInstruction* return_to = nullptr;
  std::int16_t wanted = 0;
  std::uint16_t flags = 0;
  std::int32_t vararg_count = 0;
};

// The interpreter's state at the start of one instruction, as far as the stack does not hold it.
struct Snapshot {
  struct Slot {
    int index;  // From the root frame's base.
    Ref tag;
    Ref payload;
  };

  List<Slot, 12> slots;
  int frame = 0;  // In Graph::frames.
  VmInstruction* pc = nullptr;
  Ref next_node = no_input;  // The first that was made after this point of the script.
  int uncharged_fuel = 0;
  std::optional<int> top;  // Where a run of `all` values ends, unless Thread::top says so.
};

// For coverage: the probes of a run, from `first` on, that were counted ahead of an exit.
struct UnreachedProbes {
  ProbeRun* run = nullptr;
  std::size_t first = 0;
};

struct ExitPoint {
  std::uint32_t snapshot = 0;  // In Graph::snapshots.
  ExitCause cause;
  bool may_be_hoisted = true;
  UnreachedProbes unreached_probes{};
};

}  // namespace ember::jit

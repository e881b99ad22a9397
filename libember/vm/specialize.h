// Choosing handlers. Each family looks at the operands of an instruction that is about to run,
// notes what it sees, and installs the handler that covers everything seen so far.
#pragma once

#include "vm/fusion.h"

namespace ember {

struct Site {
  Value operand(std::int32_t operand) const {
    return function.operand(operand, thread.frame->base);
  }
  void note_kinds(const Value& first, const Value& second) const {
    pc->seen |= seen::kind_of(first.tag) | seen::kind_of(second.tag) << seen::second;
  }

  Thread& thread;
  Function& function;
  VmInstruction* pc;
  const Instruction& instruction;
  bool first_run;
};

void specialize_move(const Site& site);
void specialize_clear(const Site& site);
void specialize_get_upvalue(const Site& site);
void specialize_set_upvalue(const Site& site);
void specialize_closure(const Site& site);
void specialize_varargs(const Site& site);
void specialize_mark_close(const Site& site);
void specialize_close(const Site& site);
void specialize_not(const Site& site);
void specialize_length(const Site& site);
void specialize_concatenate(const Site& site);
void specialize_jump(const Site& site);
void specialize_for_prepare(const Site& site);
void specialize_each_prepare(const Site& site);
void specialize_each_call(const Site& site);
void specialize_back_edge(const Site& site);
void specialize_arithmetic(const Site& site, Arithmetic operation);
void specialize_test(const Site& site, bool jumps_if);
template <Opcode Test>
void specialize_comparison(const Site& site);
void specialize_constructor(const Site& site);
void specialize_index(const Site& site);
void specialize_field(const Site& site, String* key);
void specialize_megamorphic_read(const Site& site, Access access);
void specialize_call(const Site& site);
void specialize_return(const Site& site);
void note_call_target(const Site& site, const Value& callee);
// False if the VM has no handler of its own for this call of a library function.
bool specialize_intrinsic(const Site& site, Intrinsic intrinsic);

// Makes an instruction start again as if it had never run.
void forget_feedback(Function& function, std::size_t offset);

// Both fuse the instruction with its neighbours, where they can. `variants` must be static.
void install(const Site& site, const Variants& variants);
void install(const Site& site, Handler handler);

}  // namespace ember

// Choosing handlers. Each family looks at the operands of an instruction that is about to run,
// notes what it sees, and installs the handler that covers everything seen so far.
#pragma once

#include "vm/dispatch.h"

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
  Linked* pc;
  const Instruction& instruction;
  bool first_run;
};

void specialize_variable(const Site& site);
void specialize_arithmetic(const Site& site);
void specialize_branch(const Site& site);
void specialize_loop(const Site& site);
void specialize_constructor(const Site& site);
void specialize_index(const Site& site);
void specialize_field(const Site& site, String* key);
void specialize_call(const Site& site);
void specialize_return(const Site& site);
void note_call_target(const Site& site, const Value& callee);
// False if the VM has no handler of its own for this call of a library function.
bool specialize_intrinsic(const Site& site, Intrinsic intrinsic);

// Which of an instruction's two operands is a constant, held in `payload`.
enum class Form : std::uint8_t { registers, constant_right, constant_left };

// Fusion. A third of all instructions only copy a value into a register for the next one, so a
// handler can have variants that do such a copy first, and save a dispatch.
enum class Prefix : std::uint8_t { move, constant, upvalue };

template <Prefix Kind>
[[gnu::always_inline]] inline void run_prefix(const Linked* pc, Value* base) {
  if constexpr (Kind == Prefix::move) at(base, pc->a) = at(base, pc->b);
  if constexpr (Kind == Prefix::constant) at(base, pc->a) = {static_cast<Tag>(pc->c), pc->payload};
  if constexpr (Kind == Prefix::upvalue) at(base, pc->a) = *upvalue_at(base, pc->b)->location;
}

template <Prefix Kind, Handler Second>
EMBER_HANDLER(fused) {
  run_prefix<Kind>(pc, base);
  EMBER_TAIL Second(pc + 1, thread, base, fuel - 1);
}

struct Variants {
  Handler plain;
  std::array<Handler, 3> prefixed;
};
template <Handler Plain>
inline constexpr Variants fusible = {
    Plain,
    {fused<Prefix::move, Plain>, fused<Prefix::constant, Plain>, fused<Prefix::upvalue, Plain>}};

// Both also update the instruction before, if that is a prefix.
void install(const Site& site, const Variants& variants);
inline void install(const Site& site, Handler handler) { install(site, Variants{handler, {}}); }

}  // namespace ember

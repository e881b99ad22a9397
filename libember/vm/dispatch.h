// How one handler passes control to the next, and the small vocabulary that handlers share.
#pragma once

#include "runtime/operations.h"
#include "runtime/state.h"
#include "vm/function.h"

// A handler ends by jumping to the next. Where the compiler cannot be trusted to make that call a
// jump, the handler returns to a loop instead, so the native stack never grows.
#if __has_cpp_attribute(clang::musttail)
#define EMBER_TAIL [[clang::musttail]] return
#define EMBER_JUMPS_BETWEEN_HANDLERS 1
#elif defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define EMBER_TAIL return
#define EMBER_JUMPS_BETWEEN_HANDLERS 1
#else
#define EMBER_TAIL return
#define EMBER_JUMPS_BETWEEN_HANDLERS 0
#endif

#define EMBER_HANDLER(name)                                                                \
  VmInstruction* name([[maybe_unused]] VmInstruction* pc, [[maybe_unused]] Thread* thread, \
                      [[maybe_unused]] Value* base, [[maybe_unused]] std::int64_t fuel)
// Inlined into the fused handlers that end with it.
#define EMBER_QUICK_HANDLER(name) [[gnu::always_inline]] inline EMBER_HANDLER(name)

// Hands this same instruction to another handler.
#define EMBER_DEFER(...) EMBER_TAIL __VA_ARGS__(pc, thread, base, fuel)

#if EMBER_JUMPS_BETWEEN_HANDLERS
#define EMBER_DISPATCH() EMBER_DEFER(pc->handler)
#else
#define EMBER_DISPATCH() return thread->state.meter.fuel = fuel, pc
#endif

// Counts this instruction and goes to another.
#define EMBER_GO(target) \
  do {                   \
    pc = (target);       \
    --fuel;              \
    EMBER_DISPATCH();    \
  } while (false)
#define EMBER_NEXT() EMBER_GO(pc + 1)

// Leaves the instruction to another handler unless the condition holds.
#define EMBER_EXPECT_OR(otherwise, ...) \
  do {                                  \
    if (!(__VA_ARGS__)) [[unlikely]]    \
      EMBER_DEFER(rarely<otherwise>);   \
  } while (false)
#define EMBER_EXPECT(...) EMBER_EXPECT_OR(generic_handler, __VA_ARGS__)

namespace ember {

// Slow paths are ordinary functions. They find the base and the fuel in the thread and the state,
// may call, collect, fail or switch coroutines, and return the instruction to run next.
using SlowPath = VmInstruction* (*)(Thread& thread, VmInstruction* pc);

template <SlowPath Path>
[[gnu::noinline]] EMBER_HANDLER(slow_handler) {
  State& state = thread->state;
  state.meter.fuel = fuel;
  pc = Path(*thread, pc);
  thread = state.current;
  base = thread->frame->base;
  fuel = state.meter.fuel;
  EMBER_DISPATCH();
}

EMBER_QUICK_HANDLER(dispatch) { EMBER_DISPATCH(); }

// Only a cold callee convinces g++ to lay out the expected path with no jump in it.
template <Handler Otherwise>
[[gnu::cold, gnu::noinline]] EMBER_HANDLER(rarely) {
  EMBER_DEFER(Otherwise);
}

EMBER_HANDLER(generic_handler);
// The same, for an instruction that has nothing more to learn.
EMBER_HANDLER(settled_handler);
// Counts and runs one instruction of the running frame, whatever its operands are.
VmInstruction* run_generically(Thread& thread, VmInstruction* pc);
// For an instruction that may call a metamethod and then needs only
// `continuations::finish_operation`.
OperationResult begin_operation(Thread& thread, const Function& function,
                                const Instruction& instruction);
// Goes on from there: to the call, the error, or `after` with the result on top of the stack. A
// result that must be negated goes to the interpreter instead of `after`.
VmInstruction* continue_operation(Thread& thread, const OperationResult& begun,
                                  const VmInstruction* after);

// How a slow path begins: counts the instruction, and makes the frame fit to be looked at.
inline void begin_slow_path(Thread& thread, VmInstruction* pc, Value* top) {
  --thread.state.meter.fuel;
  thread.frame->position = pc;
  thread.top = top;
}

inline Value& at(Value* base, std::ptrdiff_t bytes) {
  return *reinterpret_cast<Value*>(reinterpret_cast<char*>(base) + bytes);
}
inline Value* frame_end(Value* base) { return &at(base, function_of(base).frame_bytes); }
inline Upvalue* upvalue_at(const Value* base, int index) {
  return base[-1].as_closure()->upvalues()[index];
}
inline VmInstruction* branch_target(VmInstruction* pc) {
  return reinterpret_cast<VmInstruction*>(reinterpret_cast<char*>(pc) + pc->branch.distance);
}
inline VmInstruction* as_instruction(const void* position) {
  return static_cast<VmInstruction*>(const_cast<void*>(position));
}
inline const Instruction& instruction_of(const VmInstruction* pc, const Value* base) {
  const Function& function = function_of(base);
  return function.prototype.code[pc - function.code.data()];
}
inline bool lacks(const Table* metatable, Metamethod event) {
  return metatable == nullptr || !metatable->may_have(event);
}

}  // namespace ember

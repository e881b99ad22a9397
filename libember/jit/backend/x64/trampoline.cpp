// What the processor must have, and the way into the VM's handlers.
#include "jit/compiler.h"

// Compiled code has no frame of its own in which to save registers, so this saves them all once, on
// the way into the dispatch loop. It also puts the workspace in r15, which handlers then preserve.
extern "C" ember::VmInstruction* ember_enter_handler(ember::VmInstruction* pc,
                                                     ember::Thread* thread, ember::Value* base,
                                                     std::int64_t fuel, void* workspace);
asm(R"(
  .pushsection .text
  .p2align 4
  .hidden ember_enter_handler
  .globl ember_enter_handler
  .type ember_enter_handler, @function
ember_enter_handler:
  .cfi_startproc
  .irp saved, rbx, rbp, r12, r13, r14, r15
  pushq %\saved
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %\saved, 0
  .endr
  pushq %rax
  .cfi_adjust_cfa_offset 8
  movq %r8, %r15
  callq *(%rdi)
  .irp saved, rcx, r15, r14, r13, r12, rbp, rbx
  popq %\saved
  .cfi_adjust_cfa_offset -8
  .endr
  retq
  .cfi_endproc
  .size ember_enter_handler, . - ember_enter_handler
  .popsection
)");

namespace ember::jit {

// Processors have had all of these since 2013.
bool processor_is_supported() {
  return __builtin_cpu_supports("avx2") != 0 && __builtin_cpu_supports("fma") != 0 &&
         __builtin_cpu_supports("bmi2") != 0;
}

Trampoline trampoline_for(Workspace& workspace) { return {ember_enter_handler, &workspace}; }

}  // namespace ember::jit

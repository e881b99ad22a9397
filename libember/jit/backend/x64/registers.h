// What each x86-64 register is for. They have the processor's own numbers, and the floating-point
// ones come after the general ones.
//
// Compiled code is one more of the VM's handlers, so the four arguments of a handler are where the
// System V calling convention puts them. The code has no native stack frame.
#pragma once

#include "jit/backend/register_allocator.h"

namespace ember::jit::x64 {

inline constexpr int scratch_register = 0;          // rax
inline constexpr int fuel_register = 1;             // rcx
inline constexpr int base_register = 2;             // rdx, only on the way in and out
inline constexpr int stack_register = 4;            // rsp
inline constexpr int thread_register = 6;           // rsi, likewise
inline constexpr int pc_register = 7;               // rdi, likewise
inline constexpr int second_scratch_register = 11;  // r11
inline constexpr int workspace_register = 15;       // r15
inline constexpr int first_float_register = 16;     // xmm0
inline constexpr int float_scratch_register = 31;   // xmm15

// rdi, rsi, rdx, rcx, r8 and r9.
inline constexpr std::array argument_registers = {7, 6, 2, 1, 8, 9};

// All but rbx, rbp and r12 to r15.
inline constexpr RegisterMask overwritten_by_calls = ~RegisterMask{0xf028};

// Those that survive calls come first.
inline constexpr std::array word_registers = {3, 5, 12, 13, 14, 7, 8, 9, 10, 6, 2};
inline constexpr std::array float_registers = {16, 17, 18, 19, 20, 21, 22, 23,
                                               24, 25, 26, 27, 28, 29, 30};
inline constexpr RegisterModel register_model = {word_registers, float_registers, base_register,
                                                 thread_register};

}  // namespace ember::jit::x64

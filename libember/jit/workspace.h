// What compiled code, its helpers and its exits share while that code runs.
//
// One is enough for a whole state: nothing is kept here across a call, and no helper runs a script.
#pragma once

#include <array>
#include <exception>

#include "runtime/state.h"

namespace ember::jit {

// Enough for every kind of register of any backend, which numbers them as it likes.
inline constexpr int max_machine_registers = 32;

struct Workspace {
  explicit Workspace(State& state) : state(state) {}

  State& state;
  // By register: its value during a call of a helper, and after an exit.
  std::array<std::uint64_t, max_machine_registers> saved_registers;
  std::array<std::uint64_t, 4064> spill_slots;
  // What the exit that is about to be taken costs, counting a plain one as 1. A helper makes it 0
  // where it only needs a collection or fuel, and more where it has wasted work.
  int exit_cost = 1;
  // What a helper could not throw, since compiled code has no frame to unwind. The exit throws it.
  std::exception_ptr failure;
  Value result;                      // For a helper that gives the address of its result.
  std::uint64_t stress_counter = 0;  // See Options::stress_seed.
  bool notes_helper_calls = false;
  std::uint64_t helper_caller = 0;  // See CodeMonitor.
};

// Where a value is at one point of compiled code.
struct ValueLocation {
  enum class Kind : std::uint8_t { machine_register, spill_slot, constant };
  static ValueLocation in_register(int number) { return {Kind::machine_register, number}; }
  static ValueLocation constant(std::int64_t bits) { return {Kind::constant, bits}; }
  bool is_register() const { return kind == Kind::machine_register; }
  friend bool operator==(const ValueLocation&, const ValueLocation&) = default;

  Kind kind;
  std::int64_t value;  // The register, the slot, or the constant's bits.
};

}  // namespace ember::jit

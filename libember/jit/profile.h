// What the JIT keeps about a function between compilations.
#pragma once

#include <vector>

#include "bytecode/flow.h"
#include "jit/ir.h"
#include "vm/function.h"

namespace ember::jit {

class CompiledCode;

class Profile : public Resource {
public:
  // Longer functions are left to the interpreter, which bounds the time that compiling takes.
  static constexpr std::size_t max_length = 10'000;

  // With `exact_locals`, a variable counts as live for as long as it is in scope, since the debug
  // library could read it.
  Profile(Function& function, bool exact_locals);

  bool doubts(std::size_t offset, Doubt doubt) const {
    return (doubts_[offset] & static_cast<std::uint8_t>(doubt)) != 0;
  }
  void add_doubt(std::size_t offset, Doubt doubt) {
    doubts_[offset] |= static_cast<std::uint8_t>(doubt);
  }
  const OpenRegisters& open_at(std::size_t offset) const {
    return open_.empty() ? nothing_open_ : open_[offset];
  }
  std::size_t memory_size() const;
  void trace(Marker& marker) override;

  std::vector<RegisterSet> live;  // Before each instruction.
  // For the first instruction of a loop, its last; else -1. Loops nest.
  std::vector<int> loop_end;
  // Registers that a closure may read or write behind the function's back.
  RegisterSet shared;
  bool has_loops = false;
  bool marks_to_close = false;

  std::vector<CompiledCode*> compiled;
  int discards = 0;

private:
  void find_loops(const Prototype& prototype);
  void find_live_registers(const Prototype& prototype, bool exact_locals);

  std::vector<OpenRegisters> open_;
  OpenRegisters nothing_open_;
  std::vector<std::uint8_t> doubts_;
};

// A number that changes when the interpreter learns something new about an instruction.
std::uint64_t feedback_of(const Function& function, std::size_t offset);
// Null unless the instruction reads or writes a field with a constant short name.
String* field_key(const Function& function, const Instruction& instruction);

}  // namespace ember::jit

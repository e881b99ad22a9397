// What the JIT keeps about a function between compilations, and how it reads the interpreter's
// feedback.
#pragma once

#include "jit/function_analysis.h"
#include "jit/ir/snapshot.h"

namespace ember::jit {

class CompiledCode;

class Profile : public Resource {
public:
  Profile(const Function& function, bool exact_locals)
      : analysis(function, exact_locals), failures_(function.code.size()) {}

  bool has_failed(std::size_t offset, Speculation speculation) const {
    return (failures_[offset] & bit(speculation)) != 0;
  }
  void note_failure(std::size_t offset, Speculation speculation) {
    failures_[offset] |= bit(speculation);
  }

  std::size_t memory_size() const;
  void trace(Marker& marker) override;

  const FunctionAnalysis analysis;
  Vector<CompiledCode*> compiled;  // The pieces that are in use.
  int discards = 0;
  bool is_very_hot = false;  // Its code is worth all the inlining that it can get.

private:
  static std::uint32_t bit(Speculation speculation) { return 1U << static_cast<int>(speculation); }

  Vector<std::uint32_t> failures_;  // By instruction.
};

// A number that changes when the interpreter learns something new about an instruction.
std::uint64_t feedback_of(const Function& function, std::size_t offset);
// Many a variable starts as the integer 0 and is a float ever after. So each instruction in this
// range that has met both kinds starts its feedback again, to be compiled for what it still meets.
void forget_mixed_numbers(Function& function, std::size_t first, std::size_t end);
// Null unless the instruction reads or writes a field with a constant short name.
String* field_key(const Function& function, const Instruction& instruction);

}  // namespace ember::jit

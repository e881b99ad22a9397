// What the JIT needs to know of a function's bytecode: its loops, and the lives of its registers.
#pragma once

#include <optional>

#include "bytecode/flow.h"
#include "jit/ir/budget.h"
#include "vm/function.h"

namespace ember::jit {

class FunctionAnalysis {
public:
  // With `exact_locals`, a variable is live for as long as it is in scope, and a captured one may
  // always be assigned, since the debug library can do both. It spends the current Budget.
  FunctionAnalysis(const Function& function, bool exact_locals);

  // The registers that may yet be read.
  const RegisterSet& live_before(int offset) const { return live_[offset]; }
  // Variables have the lowest registers. Stripped code does not say which, so there it is all.
  int variables_in_scope(int offset) const { return in_scope_[offset]; }
  // Only captures that are shared count here, not those that are copied.
  const OpenRegisters& open_at(int offset) const {
    return open_.empty() ? nothing_open_ : open_[offset];
  }
  // The registers that a closure may assign to behind the function's back.
  const RegisterSet& shared() const { return shared_; }
  bool has_close_variables() const { return has_close_variables_; }

  // For the first instruction of a loop, its last. Loops nest, and never merely overlap.
  std::optional<int> loop_end(int offset) const { return loop_ends_[offset]; }
  bool is_innermost_loop(int header) const;
  bool has_loops() const { return has_loops_; }

  std::size_t memory_size() const;

private:
  void find_open_registers(const Function& function);
  void find_loops(const Prototype& prototype);
  void find_scopes(const Prototype& prototype);
  void find_live_registers(const Prototype& prototype, bool exact_locals);

  Vector<RegisterSet> live_;
  Vector<std::uint8_t> in_scope_;
  Vector<OpenRegisters> open_;  // Empty if none ever is.
  OpenRegisters nothing_open_;
  Vector<std::optional<int>> loop_ends_;
  RegisterSet shared_;
  bool has_loops_ = false;
  bool has_close_variables_ = false;
};

}  // namespace ember::jit

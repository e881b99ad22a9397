// Finds which registers may be captured or waiting to be closed at each point of a function. This
// is a forward data-flow analysis: sets only grow, so it settles after a bounded number of passes.
#pragma once

#include <cstdint>
#include <vector>

#include "bytecode/flow.h"

namespace ember {

// Keeps sets only for the starts of blocks, so that straight-line code costs no memory. The
// prototype's operands and jump targets must be in range.
class OpenRegisterFlow {
public:
  explicit OpenRegisterFlow(const Prototype& prototype);

  bool opens_any() const { return !block_starts_.empty(); }

  // Calls `visit(offset, open)` with the sets as they are just before each instruction.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t block = 0; block < on_entry_.size(); ++block) {
      OpenRegisters open = on_entry_[block];
      for (auto offset = block_starts_[block]; offset < block_starts_[block + 1]; ++offset) {
        visit(offset, open);
        apply(prototype_.code[offset], open);
      }
    }
  }

private:
  void apply(const Instruction& instruction, OpenRegisters& open) const;
  void settle();

  const Prototype& prototype_;
  std::vector<RegisterSet> captured_by_child_;
  std::vector<std::uint32_t> block_starts_;
  std::vector<OpenRegisters> on_entry_;
};

}  // namespace ember

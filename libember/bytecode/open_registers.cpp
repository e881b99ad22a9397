// The data-flow analysis behind find_open_registers.
#include "bytecode/open_registers.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

namespace ember {

OpenRegisterFlow::OpenRegisterFlow(const Prototype& prototype) : prototype_(prototype) {
  bool opens = false;
  captured_by_child_.reserve(prototype.children.size());
  for (const Prototype& child : prototype.children) {
    opens |= captured_by_child_.emplace_back(captured_registers(child)).any();
  }
  opens = opens || std::any_of(prototype.code.begin(), prototype.code.end(), [](const auto& each) {
            return each.opcode == Opcode::mark_close || each.opcode == Opcode::each_prepare;
          });
  if (!opens) return;
  block_starts_ = find_block_starts(prototype);
  on_entry_.resize(block_starts_.size() - 1);
  settle();
}

void OpenRegisterFlow::apply(const Instruction& instruction, OpenRegisters& open) const {
  switch (instruction.opcode) {
    case Opcode::closure: open.captured |= captured_by_child_[instruction.b]; break;
    case Opcode::mark_close: open.to_close.set(instruction.a); break;
    case Opcode::each_prepare: open.to_close.set(instruction.a + 3); break;
    case Opcode::close: {
      const RegisterSet kept = ~registers_from(instruction.a);
      open.captured &= kept;
      open.to_close &= kept;
      break;
    }
    default: break;
  }
}

// Takes the earliest stale block first, so that a loop settles before the code after it is seen.
void OpenRegisterFlow::settle() {
  std::vector<std::uint32_t> all(on_entry_.size());
  std::iota(all.begin(), all.end(), 0);
  std::priority_queue stale(std::greater<>{}, std::move(all));
  std::vector<bool> is_stale(on_entry_.size(), true);

  const auto flow_into = [&](std::size_t block, const OpenRegisters& open) {
    OpenRegisters& entry = on_entry_[block];
    const OpenRegisters merged{entry.captured | open.captured, entry.to_close | open.to_close};
    if (merged.captured == entry.captured && merged.to_close == entry.to_close) return;
    entry = merged;
    if (!is_stale[block]) stale.push(block);
    is_stale[block] = true;
  };

  while (!stale.empty()) {
    const std::uint32_t block = stale.top();
    stale.pop();
    is_stale[block] = false;
    OpenRegisters open = on_entry_[block];
    const std::uint32_t end = block_starts_[block + 1];
    for (auto offset = block_starts_[block]; offset < end; ++offset) {
      apply(prototype_.code[offset], open);
    }
    const Instruction& last = prototype_.code[end - 1];
    if (falls_through(last.opcode) && block + 1 < on_entry_.size()) flow_into(block + 1, open);
    if (const auto target = jump_target(last)) {
      const auto found = std::lower_bound(block_starts_.begin(), block_starts_.end(), *target);
      flow_into(found - block_starts_.begin(), open);
    }
  }
}

std::vector<OpenRegisters> find_open_registers(const Prototype& prototype) {
  const OpenRegisterFlow flow(prototype);
  std::vector<OpenRegisters> result;
  if (flow.opens_any()) result.reserve(prototype.code.size());
  flow.for_each([&](std::uint32_t, const OpenRegisters& open) { result.push_back(open); });
  return result;
}

}  // namespace ember

// How each instruction changes the state of the registers, and how states meet where paths join.
#include "bytecode/register_flow.h"

#include <algorithm>
#include <cassert>
#include <functional>

namespace ember {
namespace {

// Says whether `set` grew.
bool merge(RegisterSet& set, const RegisterSet& more) {
  const RegisterSet before = set;
  return (set |= more) != before;
}

}  // namespace

RegisterFlow::RegisterFlow(const Prototype& prototype)
    : prototype_(prototype),
      block_starts_(find_block_starts(prototype)),
      on_entry_(block_starts_.size() - 1),
      is_stale_(on_entry_.size(), true) {
  captured_by_child_.reserve(prototype.children.size());
  for (const Prototype& child : prototype.children) {
    captured_by_child_.push_back(captured_registers(child));
  }
  on_entry_.front().unset = registers_from(prototype.parameter_count);
}

// Each pass goes from top to bottom, so all that the back edges have to add is taken in at once.
std::optional<std::uint32_t> RegisterFlow::next_stale_block() {
  if (first_unseen_ < on_entry_.size()) {
    current_ = first_unseen_++;
  } else {
    if (this_pass_.empty()) {
      if (next_pass_.empty()) return std::nullopt;
      this_pass_.swap(next_pass_);
      std::make_heap(this_pass_.begin(), this_pass_.end(), std::greater<>());
    }
    std::pop_heap(this_pass_.begin(), this_pass_.end(), std::greater<>());
    current_ = this_pass_.back();
    this_pass_.pop_back();
  }
  is_stale_[current_] = false;
  return current_;
}

// A numeric loop sets its variable only on the way into its body.
void RegisterFlow::leave(std::uint32_t block, const RegisterState& state) {
  const Instruction& last = prototype_.code[block_starts_[block + 1] - 1];
  const auto variable_of = [&](Opcode opcode) {
    return last.opcode == opcode ? std::optional(last.a + 3) : std::nullopt;
  };
  if (falls_through(last.opcode) && block + 1 < on_entry_.size()) {
    enter(block + 1, state, variable_of(Opcode::for_prepare));
  }
  if (const auto target = jump_target(last)) {
    const auto found = std::lower_bound(block_starts_.begin(), block_starts_.end(), *target);
    assert(*found == *target && "every jump target starts a block");
    enter(found - block_starts_.begin(), state, variable_of(Opcode::for_loop));
  }
}

void RegisterFlow::enter(std::uint32_t block, RegisterState state,
                         std::optional<int> set_on_the_way) {
  if (set_on_the_way) state.unset.reset(*set_on_the_way);
  RegisterState& entry = on_entry_[block];
  bool grew = merge(entry.unset, state.unset);
  grew |= merge(entry.open.captured, state.open.captured);
  grew |= merge(entry.open.to_close, state.open.to_close);
  if (!grew || is_stale_[block]) return;
  is_stale_[block] = true;
  if (block <= current_) return next_pass_.push_back(block);
  this_pass_.push_back(block);
  std::push_heap(this_pass_.begin(), this_pass_.end(), std::greater<>());
}

std::vector<OpenRegisters> find_open_registers(const Prototype& prototype) {
  const bool opens_any =
      std::any_of(prototype.children.begin(), prototype.children.end(),
                  [](const Prototype& child) { return captured_registers(child).any(); }) ||
      std::any_of(prototype.code.begin(), prototype.code.end(), [](const Instruction& each) {
        return each.opcode == Opcode::mark_close || each.opcode == Opcode::each_prepare;
      });
  if (!opens_any) return {};
  std::vector<OpenRegisters> result(prototype.code.size());
  RegisterFlow(prototype).run(
      [&](std::uint32_t offset, const RegisterState& state) { result[offset] = state.open; });
  return result;
}

}  // namespace ember

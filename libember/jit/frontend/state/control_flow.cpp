// Splitting the current path and switching to others. Joining several is in path_merging.cpp.
#include "jit/frontend/state/control_flow.h"

#include <utility>

#include "jit/frontend/state/path_merging.h"

namespace ember::jit {

ControlFlow::ControlFlow(Builder& ir, FieldClasses& field_classes, WriteListener* listener)
    : ir_(ir),
      reachable_memory_{ir, field_classes, listener},
      unreachable_memory_{ir, field_classes},
      nowhere_(ir.new_block(root_block)),
      current_(unreachable_path()) {
  ir.switch_to_unreachable(nowhere_);
}

Path ControlFlow::unreachable_path() {
  return {nowhere_, SymbolicFrame(ir_), KnownMemory(unreachable_memory_), {}};
}

void ControlFlow::place(BlockIndex block) {
  if (is_placed(block)) return;
  is_placed_.resize(ir_.graph.block_count());
  is_placed_[block] = true;
  ir_.graph.order.push_back(block);
}

void ControlFlow::continue_in(Path path) {
  current_ = std::move(path);
  ir_.switch_to(current_.block);
  place(current_.block);
}

void ControlFlow::swap_with(Path& path) {
  std::swap(current_, path);
  is_reachable() ? ir_.switch_to(current_.block) : ir_.switch_to_unreachable(nowhere_);
}

void ControlFlow::begin_entry(SymbolicFrame frame, FuelOwed fuel, VmInstruction* continuation) {
  assert(!is_reachable());
  const BlockIndex block = ir_.new_block(root_block);
  ir_.graph.block(block).continuation = continuation;
  continue_in({block, std::move(frame), KnownMemory(reachable_memory_), fuel});
}

void ControlFlow::end_path() {
  current_ = unreachable_path();
  ir_.switch_to_unreachable(nowhere_);
}

void ControlFlow::enter_loop(BlockIndex header, List<Ref> arguments) {
  assert(is_reachable());
  ir_.jump(header, std::move(arguments));
  ir_.graph.block(header).kind = Block::Kind::loop_header;
  Paths entering;
  suspend(entering);
  entering[0].block = header;
  continue_in(std::move(entering[0]));
}

void ControlFlow::begin_instruction(bool is_cold) {
  instruction_start_ = current_.block;
  ir_.graph.block(current_.block).is_cold = is_cold;
}

void ControlFlow::mark_side_path_cold() {
  if (current_.block != instruction_start_) ir_.graph.block(current_.block).is_cold = true;
}

// What only this path's guards have proved is written into it, since after a merge the builder
// will no longer know it.
void ControlFlow::suspend(Paths& paths) {
  if (!is_reachable()) return;
  current_.frame.resolve();
  current_.memory.resolve();
  paths.push_back(std::move(current_));
  end_path();
}

void ControlFlow::divert(Test test, Paths& paths, std::uint32_t offered_exit) {
  if (const auto known = ir_.decide(test); known || !is_reachable()) {
    if (known == true) suspend(paths);
    return;
  }
  const auto [taken, onward] = ir_.branch(test, offered_exit);
  Path rest = current_;
  rest.block = onward;
  current_.block = taken;
  ir_.switch_to(taken);
  suspend(paths);
  continue_in(std::move(rest));
}

// A block is placed only when it is resumed, so the order follows the script's.
void ControlFlow::resume(Paths& paths) {
  assert(!is_reachable());
  if (paths.empty()) return;
  const BlockIndex first = paths[0].block;
  if (paths.size() == 1 && (!is_placed(first) || first == ir_.graph.order.back())) {
    continue_in(std::move(paths[0]));
  } else {
    for (const Path& path : paths) place(path.block);
    continue_in(merge_paths(ir_, paths));
  }
  paths.clear();
}

}  // namespace ember::jit

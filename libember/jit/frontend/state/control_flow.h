// The paths through the code: the one that is being extended, and how they split and meet.
//
// There is always a current path, and the builder is in its block. After an exit or a jump it is
// *unreachable*. Nodes can be added to it all the same, and are thrown away, so the code that
// lowers an instruction need not ask after every step whether it is still running.
#pragma once

#include "jit/frontend/state/known_memory.h"
#include "jit/frontend/state/symbolic_frame.h"

namespace ember::jit {

// The bytecode instructions that a path has passed, as far as the fuel register does not show them.
struct FuelOwed {
  int uncharged = 0;  // Not yet subtracted.
  int unchecked = 0;  // The most that were passed since the fuel was last checked.
};

// All that is known at the end of one unfinished block.
struct Path {
  BlockIndex block;
  SymbolicFrame frame;
  KnownMemory memory;
  FuelOwed fuel;
};
// Paths that have been set aside, and that are all at the same point of the script.
using Paths = List<Path, 2>;

class ControlFlow {
public:
  // The listener hears of writes on reachable paths.
  ControlFlow(Builder& ir, FieldClasses& field_classes, WriteListener* listener);

  bool is_reachable() const { return current_.block != nowhere_; }
  // Whether every way to the current point passes through the block, with no call since.
  bool is_dominated_by(BlockIndex block) const {
    return ir_.common_dominator(current_.block, block) == block;
  }
  // These stay in place as the current path changes.
  SymbolicFrame& frame() { return current_.frame; }
  KnownMemory& memory() { return current_.memory; }
  FuelOwed& fuel() { return current_.fuel; }
  KnownMemory::Shared& reachable_memory() { return reachable_memory_; }

  // Begins a path at a block that is entered from outside the graph, with nothing known of memory.
  void begin_entry(SymbolicFrame frame, FuelOwed fuel, VmInstruction* continuation);
  // The current block has just been given its terminator.
  void end_path();
  // Jumps to a new loop header, and goes on there.
  void enter_loop(BlockIndex header, List<Ref> arguments);

  // These say whether the current block is cold. So are those that follow, until the next call or a
  // join with one that is not. The second is for what only some paths of an instruction do.
  void begin_instruction(bool is_cold);
  void mark_side_path_cold();

  // Sets the current path aside.
  void suspend(Paths& paths);
  // Branches. The way on which the test holds is set aside, and the other becomes current.
  void divert(Test test, Paths& paths, std::uint32_t offered_exit = Node::no_exit);
  // Makes one current path of those that were set aside, with phis where they differ. The path
  // until now must be unreachable.
  void resume(Paths& paths);
  // The same, with the current path among them.
  void merge(Paths& paths) {
    suspend(paths);
    resume(paths);
  }
  // Calls `action` with a path that was set aside as the current one, for adding no nodes.
  template <typename Action>
  void peek(Path& path, Action action) {
    swap_with(path);
    action();
    swap_with(path);
  }

  // Calls `otherwise` for the paths in `others`, and merges them with the current one afterwards.
  template <typename Otherwise>
  void or_else(Paths& others, Otherwise otherwise) {
    Paths done;
    suspend(done);
    resume(others);
    if (is_reachable()) otherwise();
    merge(done);
  }
  template <typename Yes, typename No>
  void if_else(Test test, Yes yes, No no) {
    Paths others;
    divert(!test, others);
    if (is_reachable()) yes();
    or_else(others, no);
  }

private:
  Path unreachable_path();
  void swap_with(Path& path);
  void continue_in(Path path);
  // Gives a block its place in the graph's order, unless it has one.
  void place(BlockIndex block);
  bool is_placed(BlockIndex block) const { return block < is_placed_.size() && is_placed_[block]; }

  Builder& ir_;
  KnownMemory::Shared reachable_memory_;
  KnownMemory::Shared unreachable_memory_;
  const BlockIndex nowhere_;  // The block of unreachable paths, which is never placed.
  Path current_;
  Vector<bool> is_placed_;
  BlockIndex instruction_start_ = root_block;
};

}  // namespace ember::jit

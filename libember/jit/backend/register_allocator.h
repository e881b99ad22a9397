// Register allocation, in one walk over the blocks, alongside the code that is being written.
//
// A value gets a register where it is defined and keeps it until it dies or another needs it more;
// the one whose next use is furthest away is evicted. A value that is ever evicted is stored to its
// spill slot once, where it is defined, so the walk is made twice: first to learn which those are.
// The first jump to a block fixes where its values are, and later jumps move them there. So blocks
// may be walked in any order in which each follows one of its predecessors.
#pragma once

#include <bit>

#include "jit/backend/liveness.h"
#include "jit/backend/moves.h"

namespace ember::jit {

// A processor's registers, by the backend's own numbers.
struct RegisterModel {
  // Those that can be given to values, in order of preference.
  std::span<const int> for_words;
  std::span<const int> for_doubles;
  // Where these two always are.
  int base;
  int thread;
};

// By register: the value in it, or no_input.
using RegisterFile = std::array<Ref, max_machine_registers>;

// Calls `visit` with the number of each register that holds a value.
template <typename Visit>
void visit_occupied(const RegisterFile& file, Visit visit) {
  // Most are empty, and a branch on each would often be mispredicted.
  std::uint32_t occupied = 0;
#pragma GCC unroll 32
  for (int number = 0; number < max_machine_registers; ++number)
    occupied |= std::uint32_t{file[number] != no_input} << number;
  for (; occupied != 0; occupied &= occupied - 1) visit(std::countr_zero(occupied));
}

class RegisterAllocator {
public:
  RegisterAllocator(const Graph& graph, const RegisterModel& model, Mover& mover);

  void begin_walk();
  void begin_block(BlockIndex block);

  // For each node but a jump, in this order.
  void begin_node(Ref ref);
  // Puts a value in a register, which is then not evicted before the node ends.
  int use(Ref ref);
  // Where a value is now, without moving it.
  ValueLocation locate(Ref ref);
  // The same for all that the node and its exit read. The first walk needs no more of an exit.
  void locate_needed();
  // Frees the registers of inputs that die here. They keep their contents until `define`.
  void release_inputs();
  // Takes a register for the node's own value.
  int define(std::optional<int> preferred = {});
  void end_node();

  // For the node that ends a block. `pass_to` writes a jump's moves.
  void pass_to(BlockIndex target);
  void fork_to(BlockIndex target) { entries_[target] = registers_; }

  const RegisterFile& registers() const { return registers_; }
  std::size_t spill_slot_count() const { return spill_slot_count_; }

private:
  std::span<const int> registers_for(Ref ref) const {
    return graph_[ref].type == Type::floating ? model_.for_doubles : model_.for_words;
  }
  std::optional<int> register_of(Ref ref) const;
  std::optional<int> free_register(const RegisterFile& file, Ref ref) const;
  int take_register(Ref ref);
  std::uint32_t distance_to_next_use(Ref ref) const;
  void release_if_dead(Ref ref);
  ValueLocation spill_slot(Ref ref);
  void store_if_spilled(Ref ref);
  RegisterFile choose_entry(BlockIndex target) const;

  const Graph& graph_;
  const RegisterModel& model_;
  Mover& mover_;
  const Liveness liveness_;
  Vector<std::optional<std::uint16_t>> spill_slots_;  // By node. They last from walk to walk.
  std::size_t spill_slot_count_ = 0;

  Vector<std::optional<RegisterFile>> entries_;  // By block.
  Vector<std::uint32_t> last_use_;               // By node: its position in the current block.
  RegisterFile registers_{};
  BlockIndex block_ = root_block;
  Ref node_ = no_input;
  std::uint32_t locked_ = 0;  // A bit for each register that the current node has been given.
  bool has_released_inputs_ = false;
};

}  // namespace ember::jit

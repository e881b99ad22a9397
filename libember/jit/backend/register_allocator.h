// Register allocation, in one walk over the blocks, alongside the code that is being written.
//
// A value gets a register where it is defined and keeps it until it dies or another needs it more;
// the one whose next use is furthest away is evicted. At every point, a live value that has no
// register is in its spill slot. It is stored there only on the paths that evict it, so a cold path
// costs the others nothing.
//
// The first jump to a block fixes where its values are, and later jumps move them there. Cold
// blocks come last, so it is they that adapt.
#pragma once

#include <bit>

#include "jit/backend/liveness.h"
#include "jit/backend/moves.h"

namespace ember::jit {

// A bit for each register.
using RegisterMask = std::uint32_t;

// A processor's registers, by the backend's own numbers.
struct RegisterModel {
  // Those that can be given to values, in order of preference.
  std::span<const int> for_words;
  std::span<const int> for_doubles;
  // Where these two are at every entry.
  int base;
  int thread;
};

// By register: the value in it, or no_input.
using RegisterFile = std::array<Ref, max_machine_registers>;

template <typename Visit>
void visit_registers(RegisterMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

class RegisterAllocator {
public:
  RegisterAllocator(const Graph& graph, const RegisterModel& model, Mover& mover);

  // The blocks must be walked in this order.
  std::span<const BlockIndex> order() const { return liveness_.order(); }
  void begin_block(BlockIndex block);

  // For each node, in this order.
  void begin_node(Ref ref);
  // Puts a value in a register, which is then not evicted before the node ends.
  int use(Ref ref);
  // Where a value is now, without moving it.
  ValueLocation locate(Ref ref);
  // Frees the registers of inputs that die here. They keep their contents until `define`.
  void release_inputs();
  // For a call, which overwrites these. They too keep their contents until then.
  void evict(RegisterMask registers);
  // Takes a register for the node's own value.
  int define(std::optional<int> preferred = {});
  void end_node();

  // For the node that ends a block. `pass_to` writes a jump's moves.
  void pass_to(BlockIndex target);
  void fork_to(BlockIndex target) { entries_[target].emplace(now_); }

  RegisterMask occupied() const { return now_.occupied; }
  std::size_t spill_slot_count() const { return spill_slot_count_; }

private:
  // What the registers hold at one point of the code.
  struct Assignment {
    std::optional<int> find(Ref ref) const;
    bool is_free(int number) const { return (occupied >> number & 1) == 0; }
    bool is_spilled(int number) const { return (spilled >> number & 1) != 0; }
    void put(int number, Ref ref, bool is_in_slot);
    void clear(int number);

    RegisterFile values{};
    RegisterMask occupied = 0;
    RegisterMask spilled = 0;  // Those whose values are in their spill slots too.
  };

  std::span<const int> registers_for(Ref ref) const {
    return graph_[ref].type == Type::floating || graph_[ref].is_vector() ? model_.for_doubles
                                                                         : model_.for_words;
  }
  std::optional<int> free_register(const Assignment& assignment, Ref ref) const;
  int take_register(Ref ref);
  std::uint32_t distance_to_next_use(Ref ref) const;
  void release_if_dead(Ref ref);
  ValueLocation spill_slot(Ref ref);
  Assignment choose_entry(BlockIndex target) const;
  void seat_invariants(Assignment& entry, BlockIndex header, Liveness::Range loop) const;

  const Graph& graph_;
  const RegisterModel& model_;
  Mover& mover_;
  const Liveness liveness_;
  Vector<std::optional<std::uint16_t>> spill_slots_;  // By node.
  std::size_t spill_slot_count_ = 0;

  Vector<std::optional<Assignment>> entries_;  // By block.
  Vector<std::uint32_t> last_use_;             // By node: its position in the current block.
  Assignment now_;
  BlockIndex block_ = root_block;
  Ref node_ = no_input;
  RegisterMask locked_ = 0;  // Those that the current node has been given.
  bool has_released_inputs_ = false;
};

}  // namespace ember::jit

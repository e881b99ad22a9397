// Guards, their exits and snapshots, and the checks of the fuel.
//
// Every exit goes back to the start of the current instruction, which the interpreter then runs in
// full. So an instruction's guards must all come before anything that it changes on the stack or in
// the heap, and before any helper that charges fuel.
#pragma once

#include "jit/frontend/state/position.h"

namespace ember::jit {

class Guards {
public:
  Guards(Builder& ir, ControlFlow& flow, const Position& here)
      : ir_(ir), flow_(flow), here_(here) {}

  // The current point is the start of the current instruction.
  void take_snapshot();
  // For an instruction that goes on after a call has been inlined in it.
  Snapshot save_snapshot() const { return snapshot_; }
  void restore_snapshot(const Snapshot& snapshot);

  // Exits unless the test holds.
  void require(Test test, Speculation speculation = Speculation::feedback);
  // Exits unless the value has this type, and gives its payload.
  Ref expect(Tagged value, Tag tag, Speculation speculation = Speculation::feedback);
  void exit(Speculation speculation = Speculation::feedback);
  // For a node that may exit by itself.
  std::uint32_t new_exit(Speculation speculation);
  // For a branch, where a new object may escape on only one way. None if that is of no use, or if
  // the instruction has already had an effect.
  std::uint32_t offer_exit();

  // Loads a value in such a way that a later `expect` can check its type right here. So for the
  // rule above, this counts as a guard.
  Tagged load_for_checking(Address tag_address, Address payload_address);
  Tagged load_for_checking(Address value) {
    return load_for_checking(value + offsetof(Value, tag), value);
  }

  // Charges what is owed. If the fuel has run out, it exits to the instruction at `offset`.
  void check_fuel(int offset);

private:
  void fill_in(Snapshot& snapshot, int offset);
  std::uint32_t add_exit(std::size_t snapshot, Speculation speculation);
  bool can_check_at_load(Tagged value, Tag tag) const;
  void check_at_load(Tagged value, Tag tag);

  Builder& ir_;
  ControlFlow& flow_;
  const Position& here_;
  Snapshot snapshot_;
  std::optional<std::size_t> snapshot_index_;  // Once some exit has put it in the graph.
};

}  // namespace ember::jit

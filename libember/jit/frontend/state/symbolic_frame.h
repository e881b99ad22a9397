// The Lua stack on one path through the code, with nodes in place of values. It spans the root
// frame and the frames of inlined calls above it. Slots are numbered from the root frame's base, so
// the running function is in slot -1.
//
// Reads and writes of the thread's own stack are put off until something needs them. So at every
// point, each live slot's value is either on that stack or is `dirty` here, and an exit can restore
// the interpreter's state by storing the dirty ones.
#pragma once

#include "jit/frontend/state/tagged.h"

namespace ember::jit {

inline Address slot_address(int index) { return {frame_base, values_size(index)}; }
inline Ref slot_pointer(Builder& ir, int index) { return ir.add(frame_base, values_size(index)); }

class SymbolicFrame {
public:
  static constexpr int function_slot = -1;

  struct Slot {
    friend bool operator==(const Slot&, const Slot&) = default;
    // A value that is on the stack, and of which only this much is known.
    static Slot stored(OptionalRef tag, OptionalRef payload = {}) { return {tag, payload, tag}; }

    // A half that is not known is on the stack. A payload is known only along with its tag.
    OptionalRef tag;
    OptionalRef payload;
    OptionalRef stored_tag;  // The tag that the stack holds, which need not be written again.
    bool dirty = false;      // The stack lacks this value. Both halves are known.
  };

  explicit SymbolicFrame(Builder& ir) : ir_(&ir) {}

  // Nothing is known of the slots from here up.
  int end() const { return static_cast<int>(slots_.size()) + function_slot; }
  Slot slot(int index) const { return index < end() ? slots_[index - function_slot] : Slot{}; }
  void set_slot(int index, const Slot& slot);
  void reserve(int end) { slots_.reserve(end - function_slot); }

  Tagged read(int index);
  void write(int index, Tagged value);
  // Stores a dirty slot on the stack.
  void flush(int index);
  void flush_from(int first);
  void flush_all() { flush_from(function_slot); }
  // The value will not be read again, and need not reach the stack.
  void drop(int index);
  // The same for the slots from `first` up. Anything may then overwrite them.
  void drop_from(int first);
  // Something else may write this slot of the stack. It must not be dirty, unless it is dead.
  void forget(int index) { set_slot(index, {}); }
  // Forgets all but constants, which are all that a call leaves. No slot may be dirty.
  void keep_only_constants();
  // Replaces each node by the constant that it is known to equal in the current block.
  void resolve();

  // Where a run of `all` values ends, if that is known. Thread::top is then out of date.
  std::optional<int> top() const { return top_; }
  void set_top(std::optional<int> top) { top_ = top; }
  void store_top();

  void fill_in(Snapshot& snapshot) const;

  // In Graph::frames: the thread still has the records of this frame and its callers, from the last
  // call that was out of line. Zero is the root frame, whose record is always there.
  int recorded_frame = 0;

private:
  Slot& at(int index);

  Builder* ir_;
  Vector<Slot> slots_;
  std::optional<int> top_;
};

}  // namespace ember::jit

// Loading slots when they are first read, and storing them when they are flushed.
#include "jit/frontend/state/symbolic_frame.h"

#include <algorithm>

#include "runtime/thread.h"

namespace ember::jit {

SymbolicFrame::Slot& SymbolicFrame::at(int index) {
  assert(index >= function_slot);
  if (index >= end()) slots_.resize(index - function_slot + 1);
  return slots_[index - function_slot];
}

void SymbolicFrame::set_slot(int index, const Slot& slot) {
  assert((!slot.payload || slot.tag) && (!slot.dirty || slot.payload));
  at(index) = slot;
}

Tagged SymbolicFrame::read(int index) {
  Slot& slot = at(index);
  if (!slot.tag) slot.stored_tag = slot.tag = load_tag(*ir_, slot_address(index));
  slot.tag = ir_->resolve(slot.tag);
  if (!slot.payload) {
    const Type type = slot.tag == tag_node(Tag::floating) ? Type::floating : Type::word;
    slot.payload = ir_->load(slot_address(index), 8, type);
  }
  return {*slot.tag, ir_->resolve(*slot.payload)};
}

void SymbolicFrame::write(int index, Tagged value) {
  Slot& slot = at(index);
  slot = {value.tag, value.payload, slot.stored_tag, true};
}

void SymbolicFrame::flush(int index) {
  if (!slot(index).dirty) return;
  Slot& slot = at(index);
  store_value(*ir_, slot_address(index), {*slot.tag, *slot.payload}, slot.stored_tag);
  slot = Slot::stored(slot.tag, slot.payload);
}

void SymbolicFrame::flush_from(int first) {
  Budget::spend(slots_.size());
  for (int index = first; index < end(); ++index) flush(index);
}

// A tag that is not a constant would only keep a register busy.
void SymbolicFrame::drop(int index) {
  Slot& slot = at(index);
  const OptionalRef stored = ir_->resolve(slot.stored_tag);
  slot = {.stored_tag = stored && ir_->graph.is_constant(*stored) ? stored : OptionalRef()};
}

void SymbolicFrame::drop_from(int first) {
  if (first < end()) slots_.resize(first - function_slot);
}

void SymbolicFrame::keep_only_constants() {
  const auto is_constant = [&](OptionalRef ref) { return ref && ir_->graph.is_constant(*ref); };
  resolve();
  for (Slot& slot : slots_) {
    assert(!slot.dirty);
    slot = !is_constant(slot.tag)
               ? Slot{}
               : Slot::stored(slot.tag, is_constant(slot.payload) ? slot.payload : OptionalRef());
  }
  top_.reset();
}

void SymbolicFrame::resolve() {
  Budget::spend(slots_.size());
  for (Slot& slot : slots_) {
    slot.tag = ir_->resolve(slot.tag);
    slot.payload = ir_->resolve(slot.payload);
    slot.stored_tag = ir_->resolve(slot.stored_tag);
  }
}

void SymbolicFrame::store_top() {
  if (top_) ir_->store({current_thread, offsetof(Thread, top)}, slot_pointer(*ir_, *top_));
}

void SymbolicFrame::fill_in(Snapshot& snapshot) const {
  Budget::spend(slots_.size());
  snapshot.top = top_;
  snapshot.slots.clear();
  for (std::size_t position = 0; position < slots_.size(); ++position) {
    const Slot& slot = slots_[position];
    if (!slot.dirty) continue;
    // An exit needs only the bits, of whichever type.
    Ref payload = ir_->resolve(*slot.payload);
    if (const Node& node = ir_->graph[payload]; node.operation == Operation::reinterpret)
      payload = node.inputs[0];
    snapshot.slots.push_back(
        {static_cast<int>(position) + function_slot, ir_->resolve(*slot.tag), payload});
  }
}

}  // namespace ember::jit

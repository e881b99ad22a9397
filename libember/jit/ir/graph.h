// A graph: nodes in basic blocks, and what its exits need. verifier.h states its invariants.
#pragma once

#include <algorithm>

#include "jit/ir/node.h"
#include "jit/ir/snapshot.h"

namespace ember::jit {

struct Block {
  enum class Kind : std::uint8_t {
    plain,
    loop_header,  // Of a loop in the script.
    // Of a search in a hash table, which is short and not worth arranging registers for.
    probe_header,
  };

  List<Ref> phis;
  List<Ref, 12> nodes;  // The last one ends the block.
  List<Ref> arguments;  // What its jump passes to the successor's phis.
  List<BlockIndex, 2> successors;
  List<BlockIndex, 2> predecessors;  // None in an entry, where control comes in from outside.
  Kind kind = Kind::plain;
  bool is_cold = false;  // Seldom run, so its code goes after all the rest.
  // For the entry that a call returns to: the instruction whose handler it becomes.
  VmInstruction* continuation = nullptr;
};

// The instruction that some nodes were made for.
struct NodeOrigin {
  const Function* function = nullptr;
  std::uint32_t offset = 0;
  int frame = 0;  // In Graph::frames.
};

// An allocation that is not made, because only exits could see the object. An exit makes it with
// the stores that come before the exit.
struct SunkObject {
  std::size_t size = 0;
  Vector<Ref> stores;
  bool is_merged = false;  // It stands for a phi of such objects, and is whole from the start.
};

// A loop of the script, as seen from the block that leads into it.
struct LoopEntry {
  BlockIndex header;
  Ref fuel_check;         // Near the end of that block. Its snapshot still holds at the very end.
  std::uint64_t written;  // A bit for each alias class that the loop may write.
  bool writes_variables;  // Through upvalues, which may point into the stack.
};

class Graph {
public:
  Graph() { clear(); }
  // Leaves only the nodes that every graph has, and keeps the memory.
  void clear();

  Node& operator[](Ref ref) { return Budget::spend(1), nodes_[ref]; }
  const Node& operator[](Ref ref) const { return Budget::spend(1), nodes_[ref]; }
  Block& block(BlockIndex index) { return Budget::spend(1), blocks_[index]; }
  const Block& block(BlockIndex index) const { return Budget::spend(1), blocks_[index]; }
  // Also the next node's name.
  Ref node_count() const { return static_cast<Ref>(nodes_.size()); }
  BlockIndex block_count() const { return static_cast<BlockIndex>(blocks_.size()); }

  // Neither is in a block's list or in the order yet. References to others do not survive.
  Ref add_node(const Node& node) {
    nodes_.push_back(node);
    return node_count() - 1;
  }
  BlockIndex add_block() {
    blocks_.emplace_back();
    return block_count() - 1;
  }

  // With the arguments that it gets.
  void remove_phi(Block& block, std::ptrdiff_t position);
  // Makes a node stand for a sunk object. `remove_sunk_nodes` then takes all such nodes out of
  // their blocks, with the stores to them and the pointers into them.
  void sink(Ref ref, SunkObject object);
  void remove_sunk_nodes();

  bool is_constant(Ref ref) const { return (*this)[ref].operation == Operation::constant; }
  // All but constants, the base and the thread, which are to be had anywhere.
  bool is_computed(Ref ref) const { return (*this)[ref].block != root_block; }
  // Whether `sum` is `value` plus a constant.
  bool is_offset_from(Ref sum, Ref value) const {
    const Node& node = (*this)[sum];
    return node.operation == Operation::add && node.inputs[0] == value &&
           is_constant(node.inputs[1]);
  }
  // A word as a node plus a constant. A constant has no node.
  std::pair<OptionalRef, std::int64_t> split_offset(Ref ref) const {
    const Node& node = (*this)[ref];
    if (node.operation == Operation::constant) return {{}, node.immediate};
    if (!is_offset_from(ref, node.inputs[0])) return {ref, 0};
    return {node.inputs[0], (*this)[node.inputs[1]].immediate};
  }
  // What a predecessor of a phi's block passes to it.
  Ref argument_for(Ref phi, BlockIndex from) const {
    const List<Ref>& phis = block((*this)[phi].block).phis;
    return block(from).arguments[std::find(phis.begin(), phis.end(), phi) - phis.begin()];
  }
  const SunkObject* sunk_object(Ref ref) const {
    const Node& node = (*this)[ref];
    return node.operation == Operation::sunk ? &sunk_objects[node.immediate] : nullptr;
  }

  // Calls `visit` on each value that a node reads, its jump's arguments included.
  template <typename Visit>
  void visit_inputs(Ref ref, Visit visit) const {
    const Node& node = (*this)[ref];
    for (const Ref input : node.inputs) {
      if (input == no_input) continue;
      const Node& source = (*this)[input];
      visit(source.fused ? source.inputs[0] : input);
      if (source.fused && source.inputs[1] != no_input) visit(source.inputs[1]);
    }
    if (node.operation != Operation::jump) return;
    for (const Ref argument : block(node.block).arguments) visit(argument);
  }

  const Snapshot& snapshot_of(Ref ref) const {
    return snapshots[exits[(*this)[ref].exit].snapshot];
  }
  // A new exit for the same cause as an old one, with another state.
  std::uint32_t add_exit_like(std::uint32_t exit, Snapshot snapshot);
  // The sunk objects that a node's exit must make, each once.
  List<Ref> sunk_objects_at(Ref ref) const;
  // Calls `visit` on each store to a sunk object that would have run before a node's snapshot. See
  // initializers.h.
  template <typename Visit>
  void visit_stores_before(Ref object, Ref ref, Visit visit) const {
    const SunkObject& sunk = *sunk_object(object);
    const Ref end = sunk.is_merged ? node_count() : snapshot_of(ref).next_node;
    for (const Ref store : sunk.stores) {
      if (store < end) visit((*this)[store]);
    }
  }

  // Calls `visit` on each value that a node's exit needs. A sunk object stands for what it holds.
  template <typename Visit>
  void visit_exit_inputs(Ref ref, Visit visit) const {
    if ((*this)[ref].exit == Node::no_exit) return;
    bool has_sunk = false;
    for (const Snapshot::Slot& slot : snapshot_of(ref).slots) {
      visit(slot.tag);
      sunk_object(slot.payload) != nullptr ? void(has_sunk = true) : visit(slot.payload);
    }
    if (!has_sunk) return;
    for (const Ref object : sunk_objects_at(ref)) {
      visit_stores_before(object, ref, [&](const Node& store) {
        const Ref value = store.inputs[2];
        if (sunk_object(value) == nullptr && !is_offset_from(value, object)) visit(value);
      });
    }
  }

  // The blocks that can be reached. Each comes after one of its predecessors, and a loop's blocks
  // are together, its header first.
  Vector<BlockIndex> order;
  Vector<Snapshot> snapshots;
  Vector<ExitPoint> exits;
  Vector<InlinedFrame> frames;
  Vector<NodeOrigin> origins;
  Vector<SunkObject> sunk_objects;
  Vector<LoopEntry> loops;  // Each comes before those around it.

private:
  Vector<Node> nodes_;
  Vector<Block> blocks_;
};

}  // namespace ember::jit

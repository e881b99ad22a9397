// Adds nodes to a graph, and simplifies as it goes: it folds constants, reuses a value that a
// dominating block has computed, and remembers what guards and branches have proved.
#pragma once

#include <optional>

#include "jit/ir/dominating_facts.h"
#include "jit/ir/graph.h"
#include "jit/ir/optimizations.h"

namespace ember::jit {

struct Address {
  Address operator+(std::int64_t bytes) const { return {base, offset + bytes, index, scale}; }

  Ref base;
  std::int64_t offset = 0;
  Ref index = no_input;
  std::uint8_t scale = 1;
};

class Builder {
public:
  // It knows nothing of the blocks that the graph may have already.
  Builder(Graph& graph, Optimizations optimizations);
  // For a pass. Since it does not know the dominators, it shares nothing between blocks.
  static Builder for_editing(Graph& graph);

  // Blocks. A new one has no place in the graph's order yet.
  BlockIndex new_block(BlockIndex dominator);
  BlockIndex common_dominator(BlockIndex first, BlockIndex second) const {
    return facts_.common_dominator(first, second);
  }
  BlockIndex current_block() const { return current_; }
  void switch_to(BlockIndex block);
  // The same for a block that is never run, where it does not matter which facts seem to hold.
  void switch_to_unreachable(BlockIndex block) { current_ = block; }
  // Calls `add_nodes` with a finished block as the current one. They go just before its terminator.
  template <typename AddNodes>
  void extend(BlockIndex block, AddNodes add_nodes) {
    const BlockIndex before = current_;
    const Ref terminator = graph.block(block).nodes.back();
    graph.block(block).nodes.pop_back();
    switch_to(block);
    add_nodes();
    graph.block(block).nodes.push_back(terminator);
    switch_to(before);
  }
  Ref phi(BlockIndex block, Type type);
  void jump(BlockIndex target, List<Ref> arguments = {});
  // Gives new blocks for when the test holds and for when it does not.
  std::array<BlockIndex, 2> branch(Test test, std::uint32_t offered_exit = Node::no_exit);

  // Constants.
  Ref word(std::int64_t value) {
    const bool is_small = value >= 0 && value < small_constant_count;
    return is_small ? small_constant(static_cast<int>(value)) : constant(Type::word, value);
  }
  template <typename Pointee>
  Ref word(Pointee* pointer) {
    return word(reinterpret_cast<std::int64_t>(pointer));
  }
  Ref floating(double value);

  // Values and memory.
  Ref binary(Operation operation, Ref left, Ref right);
  Ref add(Ref left, std::int64_t right) { return binary(Operation::add, left, word(right)); }
  Ref unary(Operation operation, Ref input);
  Ref as_type(Type type, Ref bits);
  Ref select(Test test, Ref if_true, Ref if_false);
  Ref load(Address address, int width = 8, Type type = Type::word);
  void store(Address address, Ref value, int width = 8);
  // Any other node. A pure one may exist already.
  Ref append(Node node);

  // What is known in the current block. `resolve` gives the constant that a node equals, or else
  // the node.
  Ref resolve(Ref ref) const {
    const OptionalRef known = facts_.constant_equal_to(ref);
    return known ? *known : ref;
  }
  OptionalRef resolve(OptionalRef ref) const { return ref ? OptionalRef(resolve(*ref)) : ref; }
  std::optional<std::int64_t> constant_of(Ref ref) const;
  std::optional<bool> decide(Test test) const;
  // The caller has just made sure of the test.
  void assume(Test test);
  // Simplifies the nodes from `first` on, as if `original` had been known to be this constant.
  void substitute(Ref original, Ref constant, Ref first);

  Graph& graph;
  const Optimizations optimizations;
  std::uint32_t origin = 0;  // For new nodes.

private:
  Ref constant(Type type, std::int64_t bits);
  OptionalRef fold(Operation operation, Ref left, Ref right);
  Address simplified(Address address) const;

  DominatingFacts facts_;
  BlockIndex current_ = root_block;
};

}  // namespace ember::jit

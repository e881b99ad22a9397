// Where each value of a graph is needed: the facts that register allocation decides by.
//
// Nodes have positions, which count up through the blocks as they are laid out: in the graph's
// order, but with the cold ones last. So to hot code, a use in a cold block is always far away.
#pragma once

#include <span>

#include "jit/ir/graph.h"

namespace ember::jit {

class Liveness {
public:
  // The positions of a loop, less its cold blocks unless its header is one.
  struct Range {
    BlockIndex header;
    std::uint32_t first;
    std::uint32_t last;
  };

  explicit Liveness(const Graph& graph);

  std::span<const BlockIndex> order() const { return order_; }
  std::uint32_t position(Ref ref) const { return values_[ref].position; }
  // The values that a node and its exit read, constants apart.
  std::span<const Ref> needed_by(Ref ref) const {
    return {needed_.data() + needed_ends_[position(ref) - 1],
            needed_.data() + needed_ends_[position(ref)]};
  }
  // The first position from `start` on at which a node reads the value. Exits do not count, since
  // they can take it from anywhere.
  std::optional<std::uint32_t> next_use(Ref ref, std::uint32_t start) const;
  std::size_t uses_in(Ref ref, Range range) const;
  bool is_used_in(Ref ref, Range range) const {
    return next_use(ref, range.first).value_or(~0U) <= range.last;
  }

  // Apart from the block's own phis.
  bool is_live_into(BlockIndex block, Ref ref) const {
    const std::uint32_t number = values_[ref].number;
    return (live_sets_[block * set_size_ + number / 64] >> number % 64 & 1) != 0;
  }
  bool is_live_out_of(BlockIndex block, Ref ref) const;
  // Every value that is live into any block.
  std::span<const Ref> long_lived() const { return std::span(long_lived_).subspan(1); }

  // The innermost of the script's loops that holds the block.
  std::optional<Range> loop_around(BlockIndex block) const { return loops_[block]; }
  // A phi that receives this value; that of a loop, if there is one.
  OptionalRef phi_fed_by(Ref ref) const { return values_[ref].feeds; }

private:
  // The number of the values that stay within their block. No set holds it.
  static constexpr std::uint32_t short_lived = 0;

  struct ValueFacts {
    std::uint32_t position = 0;
    std::uint32_t number = short_lived;  // Its bit in the sets.
    std::uint32_t uses_end = 0;          // In `uses_`, where those of the node before it end too.
    OptionalRef feeds;
  };

  struct Use {
    Ref value;
    std::uint32_t position;
  };

  std::span<const std::uint32_t> uses_of(Ref ref) const {
    return {uses_.data() + values_[ref - 1].uses_end, uses_.data() + values_[ref].uses_end};
  }
  Vector<Use> number_nodes();
  void sort_uses(const Vector<Use>& uses);
  void find_loops();
  void find_live_sets();
  bool update_live_set(BlockIndex index, Vector<std::uint64_t>& live);

  const Graph& graph_;
  Vector<BlockIndex> order_;
  Vector<ValueFacts> values_;  // By node.
  Vector<Ref> needed_;
  Vector<std::uint32_t> needed_ends_{0};  // By position.
  Vector<std::uint32_t> uses_;            // Positions, sorted by the value that is used.
  Vector<Ref> long_lived_{no_input};      // By number.
  std::size_t set_size_ = 0;              // In words.
  Vector<std::uint64_t> live_sets_;       // By block.
  Vector<std::optional<Range>> loops_;    // By block.
};

}  // namespace ember::jit

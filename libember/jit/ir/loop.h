// A loop of the script as the passes see it: its blocks, its counter, and the way in.
#pragma once

#include <optional>

#include "jit/ir/builder.h"

namespace ember::jit {

class Loop {
public:
  // A phi that moves by one in each pass, and that ends the loop once it equals `last`.
  struct Counter {
    Ref phi;
    Ref first;
    Ref last;
    Ref next;  // Its value in the next pass.
    int step;
  };

  // Nothing if no path goes round, or if one does by way of a call, which no value outlives.
  static std::optional<Loop> find(Graph& graph, const LoopEntry& entry);

  bool contains(BlockIndex block) const { return block < members_.size() && members_[block] != 0; }
  // Whether the value is computed before the loop.
  bool is_invariant(Ref ref) const { return !contains(graph_[ref].block); }
  std::optional<Counter> find_counter() const;
  // How much a word grows when the counter grows by one, if that is a small constant.
  std::optional<std::int64_t> stride_of(Ref ref, const Counter& counter, int depth = 0) const;
  // Computes such a word again, for another value of the counter.
  Ref evaluate_at(Builder& ir, Ref ref, const Counter& counter, Ref value) const;
  // An exit at the end of the preheader, for a guard that stands in for this one.
  std::uint32_t exit_in_place_of(Ref guard) const;

  LoopEntry entry;
  BlockIndex preheader;       // The only way in. It ends with a jump to the header.
  Vector<BlockIndex> blocks;  // Those from which a path goes round, in the graph's order.

private:
  Loop(Graph& graph, const LoopEntry& entry);

  Graph& graph_;
  Vector<std::uint8_t> members_;  // By block.
};

}  // namespace ember::jit

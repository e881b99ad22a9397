// Which stores fill in a new object, as opposed to changing it later.
#pragma once

#include "jit/ir/graph.h"

namespace ember::jit {

// A store fills in an allocation if it has a fixed offset, and every path from the allocation comes
// to it exactly once or leaves the code. A constructor's stores do, whatever branches its fields
// take. Such stores run in the order of their numbers, so a snapshot knows which have run.
class Initializers {
public:
  explicit Initializers(const Graph& graph) : graph_(graph) {}

  bool fills_in(const Node& store);

private:
  bool always_leads_to(BlockIndex from, BlockIndex to) const;

  const Graph& graph_;
  // The last answer, since a constructor's stores come in runs.
  BlockIndex from_ = root_block;
  BlockIndex to_ = root_block;
  bool leads_there_ = false;
};

}  // namespace ember::jit

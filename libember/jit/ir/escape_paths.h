// Partial escape analysis: on which paths each new object need not exist yet.
//
// A *candidate* is an allocation that is filled in where it is made, or a phi of candidates. One
// that is *virtual* is never made there. Each path on which it escapes makes a copy as it leaves a
// branch, with the exit that the branch offers. No path may then see both the copy and the virtual
// object, or two copies, since a script could tell them apart.
#pragma once

#include "jit/ir/graph.h"

namespace ember::jit {

struct VirtualObject {
  Ref object;
  std::size_t size = 0;
  // Those of an allocation, in order. A phi has none.
  List<Ref, 16> stores;
  // The allocations that it may stand for. They all have the same fields.
  List<Ref> sources;
  // By block: the one at whose start the copy that this block uses was made, or root_block.
  Vector<BlockIndex> made_in;
};

// In the graph's order.
Vector<VirtualObject> find_virtual_objects(const Graph& graph);

// The stores that no later one overwrites.
List<Ref, 16> final_stores(const Graph& graph, const List<Ref, 16>& stores);

}  // namespace ember::jit

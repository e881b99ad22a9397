// The passes over a whole graph that know nothing of Lua or of the processor. Each is in a file of
// its own; jit/compiler.cpp gives their order.
#pragma once

#include "jit/ir/graph.h"

namespace ember::jit {

// A phi that only ever receives one value, or itself, is that value. One that receives the same
// values as another, as a loop's variable does with its hidden counter, is that other.
void remove_trivial_phis(Graph& graph);

// Removes every node that has no effect and whose value nothing needs.
void remove_dead_code(Graph& graph);
// Removes only the nodes that stand for no code. No backend accepts them.
void remove_placeholders(Graph& graph);
// By node: how often other nodes and their exits use it.
Vector<std::uint32_t> count_uses(const Graph& graph);

// An object that is filled in where it is made, and whose address then goes nowhere but into others
// like it, need not be made. Its fields were forwarded to their readers as the graph was built, and
// an exit can make it if it must.
void sink_allocations(Graph& graph);

// The same for an object that escapes only on some paths, which make it as they begin, and for a
// phi of new objects, which becomes a phi for each field. It uses up the exits that branches offer.
void sink_partial_escapes(Graph& graph);

// Moves the values, loads and guards that are the same in every pass to before their loop.
void hoist_invariants(Graph& graph);
// Replaces the check of an index that moves with a loop's counter by checks of its two extremes.
void hoist_range_checks(Graph& graph);
// Puts a copy that works on vectors before each loop that only computes items from items.
void vectorize_loops(Graph& graph);

// Removes a store if another to the same address follows before anything could read it. A
// constructor writes a table's shape once for each field, and only the last one matters.
void remove_dead_stores(Graph& graph);

// The backend lays out cold blocks last, and each block after one of its predecessors.
void warm_paths_to_hot_blocks(Graph& graph);

}  // namespace ember::jit

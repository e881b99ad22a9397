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

// Removes a store if another to the same address follows before anything could read it. A
// constructor writes a table's shape once for each field, and only the last one matters.
void remove_dead_stores(Graph& graph);

}  // namespace ember::jit

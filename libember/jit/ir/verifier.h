// Checks a graph's invariants. Builds with assertions run it after every pass.
//
// - Each block in the order ends with its only terminator, and its edges are recorded at both ends.
//   A branch leads to blocks that have no other predecessor, so every edge has room for moves.
// - A jump passes each phi a value of its type, and only the header of a loop is jumped back to.
// - Each node has the inputs and the type of its operation's signature, and an exit if it needs
// one.
// - Every value that a node or its exit uses is defined in a place that dominates it.
// - A jump back to a loop of the script comes straight after a check of the fuel.
#pragma once

#include <optional>
#include <string>

#include "jit/ir/graph.h"

namespace ember::jit {

// Describes the first fault, if there is one.
std::optional<std::string> find_fault(const Graph& graph);

}  // namespace ember::jit

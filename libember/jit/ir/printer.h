// The IR as text, for listings, tests and the verifier's complaints.
#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace ember::jit {

std::string node_text(const Graph& graph, Ref ref);
// The line that begins a block: its name, what kind it is, and its phis.
std::string label_text(const Graph& graph, BlockIndex index);
std::string graph_text(const Graph& graph);

}  // namespace ember::jit

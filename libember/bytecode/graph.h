// A program's control-flow graph, for Graphviz.
#pragma once

#include <string>

#include "bytecode/prototype.h"

namespace ember {

// One box for each basic block, and one cluster for each function, in the DOT language. With
// `strip`, the source is not quoted.
std::string control_flow_graph(const Program& program, bool strip = false);

}  // namespace ember

// Name resolution, shared by the compiler and the tree walker. It fills in the members that ast.h
// marks "Resolved", and finds the errors that the grammar alone does not.
#pragma once

#include <vector>

#include "support/diagnostic.h"
#include "syntax/ast.h"

namespace ember {

// Hidden loop slots and compile-time constants count as local variables.
inline constexpr int max_local_variables = 200;
inline constexpr int max_captures = 255;

// Returns the errors in the order in which Lua finds them. A tree with errors must not be run.
// `parse` and the tree readers call this themselves.
std::vector<Diagnostic> resolve(ast::Chunk& chunk);

}  // namespace ember

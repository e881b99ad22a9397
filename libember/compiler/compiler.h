// From a resolved syntax tree to bytecode. To read the compiler, start at function_compiler.h.
#pragma once

#include "bytecode/prototype.h"
#include "syntax/ast.h"

namespace ember {

// The result passes the verifier and shares nothing with the tree but its source. Throws a
// DiagnosticError of kind `syntax` for a function that needs too many registers.
Program compile(const ast::Chunk& chunk);

}  // namespace ember

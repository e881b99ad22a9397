// From a resolved syntax tree to bytecode. To read the compiler, start at function_compiler.h.
#pragma once

#include <functional>

#include "bytecode/prototype.h"
#include "syntax/ast.h"

namespace ember {

// Without it, constants are not folded and jumps are not shortened: the tree is compiled as
// written.
enum class Optimize : bool { no, yes };

// The result passes the verifier and shares nothing with the tree but its source. Throws a
// DiagnosticError of kind `syntax` for a function that needs too many registers.
Program compile(const ast::Chunk& chunk, Optimize optimize = Optimize::yes);

// Gives the same without ever holding a large tree whole; see syntax/packer.h. `read` parses or
// reads the tree with this packer, which is good for nothing more. Functions that are finished
// early are shown to `on_compiled`.
Program compile_in_pieces(Packer& packer, const std::function<ast::Chunk()>& read,
                          const std::function<void(Prototype&)>& on_compiled = {},
                          Optimize optimize = Optimize::yes);

}  // namespace ember

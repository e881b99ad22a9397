// `string.dump` for walked functions: an ordinary binary AST stream, without the source text or
// offsets into it, so equal literals dump equally however they were spelt.
//
// A stream holds a whole chunk, so any other function is dumped inside a chunk that declares its
// upvalues and returns it. Labels that no source can spell say what was done:
//
//     ::(stripped)::   ::(enclosing)::   local a, b   return function() return a + b end
//
// A stripped dump has aliases for names, as any stripped tree has, and never shows them or its
// lines.
#pragma once

#include <string>

#include "syntax/ast.h"

namespace ember {

std::string dump_tree(const ast::Chunk& chunk, const ast::Function& function, bool strip);

// For a chunk that is not such a dump, these give its main function, and false.
const ast::Function& dumped_function(const ast::Chunk& chunk);
bool is_stripped_dump(const ast::Chunk& chunk);

}  // namespace ember

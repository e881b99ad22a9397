// From source or tokens to a resolved syntax tree.
#pragma once

#include <vector>

#include "support/diagnostic.h"
#include "syntax/ast.h"
#include "syntax/lexer.h"
#include "syntax/token.h"

namespace ember {

class ParserTrace;

// Both throw DiagnosticError for the first error. The source must have its text.
ast::Chunk parse(SourcePointer source, SourceForm form = SourceForm::string,
                 Packer* packer = nullptr);
// A trace must be one of these tokens.
ast::Chunk parse(TokenSource& tokens, Packer* packer = nullptr, ParserTrace* trace = nullptr);

// Gives an error that has a lookahead the line and the words that Lua's `load` has for it. Throws
// instead, as Lua would, if the token there is malformed.
void reword_for_load(Diagnostic& diagnostic, SourceForm form);

struct RecoveredChunk {
  // Where something was missing, it has a Nil or an empty name. It must not be run.
  ast::Chunk chunk;
  std::vector<Diagnostic> errors;  // In source order.
};

// Parses a file to its end, whatever is wrong with it.
RecoveredChunk parse_with_recovery(const SourcePointer& source);

}  // namespace ember

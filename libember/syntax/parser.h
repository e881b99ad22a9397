// From source or tokens to a resolved syntax tree.
#pragma once

#include "support/source.h"
#include "syntax/ast.h"
#include "syntax/token.h"

namespace ember {

// Where source text came from. A file may begin with a byte order mark and a `#` line; a string
// given to `load` may not.
enum class SourceForm : std::uint8_t { string, file };

// Both throw DiagnosticError for the first error. The source must have its text.
ast::Chunk parse(SourcePointer source, SourceForm form = SourceForm::string);
ast::Chunk parse(TokenSource& tokens);

}  // namespace ember

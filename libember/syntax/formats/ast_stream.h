// Syntax trees as streams, in text, binary and JSON, and as a picture. share/doc/formats-ast.md
// describes the forms.
#pragma once

#include <cstdint>
#include <string>

#include "support/stream_reader.h"
#include "support/stream_writer.h"
#include "syntax/ast.h"

namespace ember {

// The binary form may leave positions out, so that it does not depend on how the source was laid
// out.
enum class KeptPositions : std::uint8_t { all, lines, lines_of_functions };

void write_ast(StreamWriter& writer, const ast::Chunk& chunk,
               KeptPositions kept = KeptPositions::all,
               Annotations annotations = Annotations::left_out);

// Whatever the bytes, the result is a resolved tree that keeps every promise in ast.h.
ast::Chunk read_ast(StreamReader& reader);
// The same, but parts of a binary stream may stay packed.
ast::Chunk read_packed_ast(StreamReader& reader, Packer* packer);

// A graph for Graphviz.
std::string ast_as_dot(const ast::Chunk& chunk, bool strip = false);

// Source that does what the tree does. If the tree came from source, this parses to the same tree.
std::string ast_as_lua(const ast::Chunk& chunk);

}  // namespace ember

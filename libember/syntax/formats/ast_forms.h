// The three forms behind ast_stream.h. Each holds the body of the main function.
#pragma once

#include <string>
#include <string_view>

#include "support/stream_reader.h"
#include "support/stream_writer.h"
#include "syntax/aliases.h"
#include "syntax/ast.h"
#include "syntax/formats/ast_stream.h"

namespace ember {

inline constexpr std::string_view tree_too_deep = "the tree is too deep (limit is 2000 levels)";
static_assert(ast::max_tree_depth == 2000);

void write_ast_text(StreamWriter& writer, const ast::Block& body, const Aliases& aliases,
                    Annotations annotations);
void write_ast_binary(StreamWriter& writer, const ast::Block& body, const Aliases& aliases,
                      KeptPositions kept);
void write_ast_json(StreamWriter& writer, const ast::Chunk& chunk, const Aliases& aliases,
                    Annotations annotations);

// These may replace the chunk's source.
ast::Block* read_ast_text(StreamReader& reader, ast::Chunk& chunk);
ast::Block* read_ast_binary(StreamReader& reader, ast::Chunk& chunk);
ast::Block* read_ast_json(StreamReader& reader, ast::Chunk& chunk);

// The node's kind and values, as they begin its line in the text form.
void append_node_heading(std::string& line, const ast::Node& node, const Aliases& aliases);

}  // namespace ember

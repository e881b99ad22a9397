// Reads a chunk in whichever representation it comes: source, or any stage's dump.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "bytecode/prototype.h"
#include "syntax/parser.h"

namespace ember {

// A resolved tree, or verified bytecode.
using AnyChunk = std::variant<ast::Chunk, Program>;

// Where only bytecode is wanted, a large tree is never held whole.
enum class SourceBecomes : bool { tree, bytecode };

// A file may hold a dump in text form. A string may not, since `load` takes it for source.
AnyChunk read_any_chunk(std::string_view bytes, std::string name, SourceForm form,
                        SourceBecomes wanted = SourceBecomes::tree);

}  // namespace ember

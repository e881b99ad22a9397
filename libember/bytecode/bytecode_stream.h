// Bytecode in and out of streams and strings. Whatever these read has passed the verifier; bad
// input is a DiagnosticError.
#pragma once

#include <string>
#include <string_view>

#include "bytecode/prototype.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember {

// Each handles a whole stream, from its header to its end mark.
void write_bytecode(StreamWriter& writer, const Program& program,
                    Annotations annotations = Annotations::left_out);
Program read_bytecode(StreamReader& reader);

// For `string.dump`: a binary stream whose main function is `function`, which may be any function
// of the program. It never holds the source text. Stripped, it has no names, lines or chunk name.
std::string dump_function(const Program& program, const Prototype& function, bool stripped);
// For `load`. The name is the chunk name that errors about the bytes are reported under.
Program load_bytecode(std::string_view bytes, std::string name);

enum class KeepLines : bool { no, yes };

// Removes the names and source positions from a function and those inside it.
void strip(Prototype& function, KeepLines keep_lines);

}  // namespace ember

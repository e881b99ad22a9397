// Bytecode as JSON, for programs. share/doc/formats-bytecode.md describes it.
#pragma once

#include "bytecode/prototype.h"
#include "support/stream.h"

namespace ember {

class StreamReader;
class StreamWriter;

// Annotations are members that begin with `_`, which a reader skips.
void write_bytecode_json(StreamWriter& writer, const Program& program, const Prototype& main,
                         Annotations annotations);
// Verifies what it reads, and points at the object that is at fault.
Program read_bytecode_json(StreamReader& reader);

}  // namespace ember

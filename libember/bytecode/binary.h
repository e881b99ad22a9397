// The body of a binary bytecode stream. share/doc/formats-bytecode.md gives its layout.
#pragma once

#include "bytecode/prototype.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember {

// Writes `main`, the functions inside it, and only those of the program's strings that they use.
void write_binary(StreamWriter& writer, const Program& program, const Prototype& main);

// The lowest version of the format that can hold the function and those inside it.
int format_version(const Prototype& function);

// Shrinks a function, with those inside it, to a third of its size. After that only `write_binary`
// can take it.
class PrototypePacker {
public:
  void pack(Prototype& function);

private:
  std::string bytes_;
  StreamWriter writer_{bytes_, StreamForm::text};  // That form adds no framing.
};

// The result is not yet verified.
Program read_binary(StreamReader& reader, SourcePointer source);

}  // namespace ember

// Bytecode as an assembly listing that people can read, edit and write by hand. Its syntax is in
// share/doc/formats-bytecode.md.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "bytecode/prototype.h"

namespace ember {

class StreamScanner;
class StreamWriter;

// The kinds of origin, as a listing spells them.
inline constexpr std::array origin_kind_names = {
#define X(name, word) std::string_view(#name),
    EMBER_ORIGIN_KINDS(X)
#undef X
};

// The mnemonic and operands, as the listing writes them.
std::string format_instruction(const Program& program, const Prototype& prototype,
                               std::size_t offset);

// These handle the body of a stream; see bytecode_stream.h for the whole.
void write_listing(StreamWriter& writer, const Program& program, const Prototype& main);
// Verifies what it reads, and points at the line that is at fault.
Program read_listing(StreamScanner& scanner, SourcePointer source);

}  // namespace ember

// Bytecode as an assembly listing that people can read, edit and write by hand. Its syntax is in
// share/doc/formats-bytecode.md.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "bytecode/prototype.h"
#include "support/stream.h"

namespace ember {

class StreamScanner;
class StreamWriter;

// The kinds of origin, as a listing spells them.
inline constexpr std::array origin_kind_names = {
#define X(name, word) std::string_view(#name),
    EMBER_ORIGIN_KINDS(X)
#undef X
};

// As the listing writes them, except that a string is cut after `longest` bytes.
std::string format_instruction(const Program& program, const Prototype& prototype,
                               std::size_t offset, std::size_t longest = std::string::npos);
std::string format_operand(const Program& program, const Prototype& prototype, OperandKind kind,
                           std::int32_t operand, std::size_t longest);

// In quotes unless it is plain. A tree that was not made from source can have any bytes in a name.
std::string readable_name(std::string_view name);

// These handle the body of a stream; see bytecode_stream.h for the whole.
void write_listing(StreamWriter& writer, const Program& program, const Prototype& main,
                   Annotations annotations = Annotations::left_out);
// Verifies what it reads, and points at the line that is at fault.
Program read_listing(StreamScanner& scanner, SourcePointer source);

}  // namespace ember

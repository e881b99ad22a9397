// Bytecode as an assembly listing that people can read, edit and write by hand.
#pragma once

#include <cstddef>
#include <string>

#include "bytecode/prototype.h"

namespace ember {

// The mnemonic and operands, as the listing writes them.
std::string format_instruction(const Program& program, const Prototype& prototype,
                               std::size_t offset);

}  // namespace ember

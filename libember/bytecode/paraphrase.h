// An instruction in words, with its variables' names: `sum = sum + r5`.
#pragma once

#include <string>

#include "bytecode/prototype.h"
#include "bytecode/register_names.h"

namespace ember {

std::string paraphrase(const Program& program, const Prototype& prototype,
                       const RegisterNames& names, std::size_t offset);

}  // namespace ember

// Finds the modules that a program requires by a literal name.
#pragma once

#include <string>
#include <vector>

#include "bytecode/prototype.h"

namespace ember::tools {

struct Requirement {
  std::string name;
  Span span;
  bool is_optional = false;  // As in `pcall(require, "name")`.
  bool is_deferred = false;  // It stands inside a function.
};

std::vector<Requirement> find_requirements(const Program& program);

}  // namespace ember::tools

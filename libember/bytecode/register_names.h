// Which variable lives in a register, at any offset of a function.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bytecode/prototype.h"

namespace ember {

class RegisterNames {
public:
  explicit RegisterNames(const Prototype& prototype);

  // Empty for a temporary. A loop's own registers are "(for state)".
  std::string_view at(std::size_t offset, int index) const;

private:
  std::vector<std::vector<const LocalVariable*>> by_register_;  // Each in order of offset.
};

}  // namespace ember

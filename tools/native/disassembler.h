// Decodes x86-64 with Zydis, in Intel's syntax.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ember::tools {

// Addresses are offsets into the piece, so a jump's target can be found in the margin.
struct MachineInstruction {
  std::size_t offset;
  std::string assembly;
};

class Disassembler {
public:
  explicit Disassembler(std::span<const std::uint8_t> code) : code_(code) {}

  // Goes on from where the last call stopped.
  std::vector<MachineInstruction> up_to(std::size_t end);

private:
  std::span<const std::uint8_t> code_;
  std::size_t offset_ = 0;
};

}  // namespace ember::tools

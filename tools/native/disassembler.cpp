// A byte that begins no instruction is shown as data.
#include "native/disassembler.h"

#include <Zydis/Zydis.h>

#include <array>

#include "support/format.h"

namespace ember::tools {

std::vector<MachineInstruction> Disassembler::up_to(std::size_t end) {
  ZydisDecoder decoder;
  ZydisFormatter formatter;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);

  std::vector<MachineInstruction> instructions;
  while (offset_ < end) {
    ZydisDecodedInstruction instruction;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, &code_[offset_], end - offset_, &instruction,
                                           operands.data()))) {
      instructions.push_back({offset_, formatted("db {:#04x}", code_[offset_])});
      ++offset_;
      continue;
    }
    std::array<char, 256> buffer{};
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands.data(),
                                    instruction.operand_count_visible, buffer.data(), buffer.size(),
                                    offset_, nullptr);
    instructions.push_back({offset_, buffer.data()});
    offset_ += instruction.length;
  }
  return instructions;
}

}  // namespace ember::tools

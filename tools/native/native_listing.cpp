// Lays a listing out, and decodes its machine code with Zydis.
#include "native/native_listing.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <array>

#include "support/excerpt.h"
#include "support/format.h"

namespace ember::tools {
namespace {

// Addresses are offsets into the piece, so a jump's target can be found in the margin.
class Disassembler {
public:
  explicit Disassembler(std::span<const std::uint8_t> code) : code_(code) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter_, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);
  }

  // Goes on from where the last call stopped.
  void append_up_to(std::string& text, std::size_t end) {
    while (offset_ < end) {
      ZydisDecodedInstruction instruction;
      std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
      if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder_, &code_[offset_], end - offset_,
                                             &instruction, operands.data()))) {
        append_formatted(text, "        {:04x}  db {:#04x}\n", offset_, code_[offset_]);
        ++offset_;
        continue;
      }
      std::array<char, 256> buffer{};
      ZydisFormatterFormatInstruction(&formatter_, &instruction, operands.data(),
                                      instruction.operand_count_visible, buffer.data(),
                                      buffer.size(), offset_, nullptr);
      append_formatted(text, "        {:04x}  {}\n", offset_, buffer.data());
      offset_ += instruction.length;
    }
  }

private:
  std::span<const std::uint8_t> code_;
  std::size_t offset_ = 0;
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

void append_source_line(std::string& text, const Location& location) {
  append_formatted(text, "-- {}:{}", printable(short_source_name(location.source->name)),
                   start_position(location).line);
  if (const auto line = excerpt(location)) {
    const std::size_t indent = std::min(line->text.find_first_not_of(' '), line->text.size());
    append_formatted(text, ": {}", line->text.substr(indent));
  }
  text += '\n';
}

}  // namespace

std::string native_listing(const jit::Listing& listing) {
  std::string text = formatted("== {}: {} bytes\n", printable(listing.title), listing.code.size());
  Disassembler disassembler(listing.code);
  Location shown;
  for (const auto& [ir, location, code_begin, code_end] : listing.lines) {
    disassembler.append_up_to(text, code_begin);  // Padding belongs to no node.
    const bool is_new = location.source != shown.source || location.span.line != shown.span.line;
    if (location.source && location.span.line != 0 && is_new) {
      append_source_line(text, location);
      shown = location;
    }
    append_formatted(text, "    {}\n", ir);
    disassembler.append_up_to(text, code_end);
  }
  return text + "\n";
}

}  // namespace ember::tools

// Each line of a piece is a node of the IR, with the instruction that it was made for and its
// x86-64.
#include "explore/machine_code.h"

#include <utility>

#include "native/disassembler.h"
#include "support/format.h"
#include "support/text.h"
#include "vm/function.h"

namespace ember::tools {

void MachineCodeLog::add(const jit::Listing& listing) {
  constexpr std::size_t max_size = std::size_t{8} << 20;
  if (pieces_.size() > max_size) {
    ++left_out_;
    return;
  }
  append_json_string(pieces_ += pieces_.empty() ? R"({"title":)" : R"(,{"title":)", listing.title);
  append_formatted(pieces_, R"(,"bytes":{},"lines":[)", listing.code.size());
  Disassembler disassembler(listing.code);
  for (const jit::Listing::Line& line : listing.lines) {
    append_json_string(pieces_ += &line == listing.lines.data() ? "\n{\"ir\":" : ",\n{\"ir\":",
                       line.ir);
    if (line.function != nullptr && line.function->source == script_) {
      append_formatted(pieces_, R"(,"ordinal":{},"offset":{})",
                       line.function->ordinal - line.function->module->program->main.ordinal,
                       line.offset);
    }
    disassembler.up_to(line.code_begin);  // Padding belongs to no node.
    pieces_ += R"(,"code":[)";
    const char* separator = "";
    for (const auto& [offset, assembly] : disassembler.up_to(line.code_end)) {
      append_formatted(pieces_, "{}[{},", std::exchange(separator, ","), offset);
      append_json_string(pieces_, assembly);
      pieces_ += ']';
    }
    pieces_ += "]}";
  }
  pieces_ += "]}";
}

std::string MachineCodeLog::json() const {
  return formatted(R"({{"left_out":{},"pieces":[{}]}})", left_out_, pieces_);
}

}  // namespace ember::tools

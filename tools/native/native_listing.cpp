// Lays a listing out as text.
#include "native/native_listing.h"

#include <algorithm>

#include "native/disassembler.h"
#include "support/excerpt.h"
#include "support/format.h"

namespace ember::tools {
namespace {

void append_code(std::string& text, const std::vector<MachineInstruction>& instructions) {
  for (const auto& [offset, assembly] : instructions)
    append_formatted(text, "        {:04x}  {}\n", offset, assembly);
}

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
  for (const jit::Listing::Line& line : listing.lines) {
    const Location& location = line.location;
    append_code(text, disassembler.up_to(line.code_begin));  // Padding belongs to no node.
    const bool is_new = location.source != shown.source || location.span.line != shown.span.line;
    if (location.source && location.span.line != 0 && is_new) {
      append_source_line(text, location);
      shown = location;
    }
    append_formatted(text, "    {}\n", line.ir);
    append_code(text, disassembler.up_to(line.code_end));
  }
  return text + "\n";
}

}  // namespace ember::tools

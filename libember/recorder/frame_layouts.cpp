// The verifier's own analysis says which registers hold values.
#include "recorder/frame_layouts.h"

#include "bytecode/listing.h"
#include "bytecode/register_flow.h"
#include "recorder/changes.h"
#include "support/format.h"

namespace ember::recorder {

FrameLayout::FrameLayout(const Function& function)
    : program(function.module->program),
      prototype(function.prototype),
      names(prototype),
      unset(prototype.code.size()),
      step_members_(prototype.code.size()) {
  RegisterFlow(prototype).run(
      [&](std::uint32_t offset, const RegisterState& state) { unset[offset] = state.unset; });
}

const std::string& FrameLayout::step_members(std::size_t offset) {
  constexpr std::size_t longest_constant = 60;
  std::string& members = step_members_[offset];
  if (members.empty()) {
    std::string text = format_instruction(*program, prototype, offset, longest_constant);
    const std::size_t padding = text.find(' ');
    text.replace(padding, text.find_first_not_of(' ', padding) - padding, " ");
    members = formatted(
        R"("function":{},"offset":{},"line":{},"instruction":{})", json_string(prototype.name),
        offset, prototype.spans.empty() ? 0 : prototype.spans[offset].line, json_string(text));
  }
  return members;
}

}  // namespace ember::recorder

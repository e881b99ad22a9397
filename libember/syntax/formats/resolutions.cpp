// Slots and upvalues are numbered as the listing numbers them: slot 2 is the register r2.
#include "syntax/formats/resolutions.h"

#include "support/format.h"
#include "syntax/formats/text_values.h"

namespace ember {

using namespace ast;

namespace {

std::string storage_of(const Name& name) {
  if (name.storage == Storage::constant) return "constant";
  return formatted("{}{}", name.storage == Storage::local ? "local r" : "upvalue u", name.index);
}

std::string resolution_of_name(const Name& name) {
  std::string text = name.global ? "global: a field of _ENV, which is " : "";
  text += storage_of(name);
  if (name.variable != nullptr) {
    append_formatted(text, ", declared on line {}", name.variable->span.line);
  }
  return text;
}

std::string upvalues_of(const Function& function) {
  std::string text;
  for (std::size_t index = 0; index < function.captures.size(); ++index) {
    const Capture& capture = function.captures[index];
    text += index == 0 ? "captures " : ", ";
    append_name(text, capture.name);
    append_formatted(text, " as u{} from {}{}", index, capture.from_slot ? 'r' : 'u',
                     capture.index);
  }
  return text;
}

}  // namespace

std::string resolution_of(const Node& node) {
  if (const auto* name = node.try_as<Name>()) return resolution_of_name(*name);
  if (const auto* function = node.try_as<Function>()) return upvalues_of(*function);
  if (const auto* jump = node.try_as<Goto>()) {
    return formatted("the label on line {}", jump->target->span.line);
  }
  const auto* variable = node.try_as<Variable>();
  if (variable == nullptr) return "";
  if (variable->constant != nullptr) return "constant, with no register";
  return formatted("r{}{}{}", variable->slot, variable->assigned ? ", assigned later" : "",
                   variable->captured ? ", captured" : "");
}

const Node* declaration_of(const Node& node) {
  if (const auto* jump = node.try_as<Goto>()) return jump->target;
  const auto* name = node.try_as<Name>();
  return name != nullptr && !name->global ? name->variable : nullptr;
}

}  // namespace ember

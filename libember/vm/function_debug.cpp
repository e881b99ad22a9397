// What a function tells error messages and the debug library about itself.
#include <algorithm>

#include "bytecode/bytecode_stream.h"
#include "runtime/thread.h"
#include "vm/function.h"
#include "vm/machine.h"
#include "vm/opcode_cases.h"
#include "vm/probes.h"

namespace ember {
namespace {

std::optional<Metamethod> event_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::get_global:
    case Opcode::get:
    case Opcode::method: return Metamethod::index;
    case Opcode::set_global:
    case Opcode::set: return Metamethod::new_index;
    case Opcode::length: return Metamethod::length;
    case Opcode::concatenate: return Metamethod::concatenate;
    case Opcode::if_equal:
    case Opcode::if_not_equal: return Metamethod::equal;
    case Opcode::if_less:
    case Opcode::if_not_less: return Metamethod::less;
    case Opcode::if_at_most:
    case Opcode::if_not_at_most: return Metamethod::less_equal;
    case Opcode::close:
    case Opcode::return_values:
      return Metamethod::close;
      // clang-format off
    EMBER_BINARY_CASES
    EMBER_UNARY_CASES return metamethod_for(*arithmetic_of(opcode));
    EMBER_PLAIN_CASES break;
  }
  // clang-format on
  return std::nullopt;
}

// A dump has no source text to point into, and offsets would tell `0x10` from `16`.
void drop_source_offsets(Prototype& function) {
  for (Span& span : function.spans) span.begin = span.end = 0;
  std::erase_if(function.origins, [](const auto& each) { return each.kind == OriginKind::none; });
  for (OperandOrigin& origin : function.origins) origin.span = {};
  for (Prototype& child : function.children) drop_source_offsets(child);
}

}  // namespace

std::size_t Function::current_offset(const Frame& frame) const {
  return frame.position != nullptr ? offset_of(static_cast<const VmInstruction*>(frame.position))
                                   : 0;
}

Span Function::current_span(const Frame& frame) const {
  return prototype.spans.empty() ? Span{} : prototype.spans[current_offset(frame)];
}

Origin Function::operand_origin(const Frame& frame, int operand) const {
  const std::size_t offset = current_offset(frame);
  auto origin = std::partition_point(prototype.origins.begin(), prototype.origins.end(),
                                     [&](const auto& each) { return each.offset < offset; });
  for (; origin != prototype.origins.end() && origin->offset == offset; ++origin) {
    if (origin->operand != operand) continue;
    if (origin->kind == OriginKind::none) return {OriginKind::none, {}, origin->span};
    return {origin->kind, module->program->strings[static_cast<std::size_t>(origin->name)],
            origin->span};
  }
  return {};
}

Origin Function::callee_origin(const Frame& frame) const {
  const auto event = event_of(prototype.code[current_offset(frame)].opcode);
  return event ? Origin{OriginKind::metamethod, event_name(*event), {}} : operand_origin(frame, 0);
}

std::string_view Function::local_name(const Frame* frame, int slot) const {
  if (frame == nullptr && slot >= parameter_count) return {};
  const std::size_t offset = frame != nullptr ? current_offset(*frame) : 0;
  for (const LocalVariable& local : prototype.locals) {
    if (local.first_offset > offset) break;
    if (offset < local.end_offset && slot-- == 0) return local.name;
  }
  return {};
}

std::string_view Function::upvalue_name(int index) const { return prototype.captures[index].name; }

std::vector<std::uint32_t> Function::active_lines() const {
  std::vector<std::uint32_t> lines;
  for (const Span& span : prototype.spans) {
    if (span.line != 0) lines.push_back(span.line);
  }
  return lines;
}

std::string Function::dump(bool strip) const {
  if (strip && machine.probes == nullptr) return dump_function(*module->program, prototype, true);
  Prototype dumped = prototype;
  if (machine.probes != nullptr) remove_probes(dumped);
  drop_source_offsets(dumped);
  return dump_function(*module->program, dumped, strip);
}

}  // namespace ember

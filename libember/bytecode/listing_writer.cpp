// Writes the listing: the code of every function first, and then the debug details, which a reader
// can ignore or delete.
#include <algorithm>
#include <optional>

#include "bytecode/flow.h"
#include "bytecode/listing.h"
#include "bytecode/paraphrase.h"
#include "support/source_lines.h"
#include "support/stream_writer.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr std::size_t mnemonic_width = 15;
constexpr std::size_t comment_column = 52;

void pad_to(std::string& text, std::size_t column) {
  text.resize(std::max(column, text.size() + 1), ' ');
}

const std::string& string_at(const Program& program, StringIndex index) {
  return program.strings[static_cast<std::size_t>(index)];
}

void append_constant(std::string& text, const Program& program, const Constant& constant,
                     std::size_t longest) {
  if (const auto* string = std::get_if<StringIndex>(&constant)) {
    const std::string_view bytes = string_at(program, *string);
    append_quoted(text, bytes.substr(0, longest));
    if (bytes.size() > longest) text += "...";
  } else if (const auto* integer = std::get_if<Integer>(&constant)) {
    text += exact_numeral(*integer);
  } else if (const auto* number = std::get_if<double>(&constant)) {
    text += exact_numeral(*number);
  } else if (const auto* truth = std::get_if<bool>(&constant)) {
    text += *truth ? "true" : "false";
  } else {
    text += "nil";
  }
}

void append_operand(std::string& text, const Program& program, const Prototype& prototype,
                    OperandKind kind, std::int32_t operand, std::size_t longest) {
  switch (kind) {
    case OperandKind::value:
    case OperandKind::constant:
      if (is_constant(operand)) {
        return append_constant(text, program, prototype.constants[constant_index(operand)],
                               longest);
      }
      [[fallthrough]];
    case OperandKind::output:
    case OperandKind::input:
    case OperandKind::window: text += 'r'; break;
    case OperandKind::upvalue: text += 'u'; break;
    case OperandKind::function:
      return append_formatted(text, "f{}", prototype.children[operand].ordinal);
    case OperandKind::forward:
    case OperandKind::backward: text += 'L'; break;
    case OperandKind::unused:
    case OperandKind::number:
    case OperandKind::count: break;
  }
  text += operand == all_values ? "all" : std::to_string(operand);
}

void append_instruction(std::string& text, const Program& program, const Prototype& prototype,
                        const Instruction& instruction, std::size_t longest = std::string::npos) {
  const OpcodeDescription& description = describe(instruction.opcode);
  const std::size_t start = text.size();
  text += description.name;
  pad_to(text, start + mnemonic_width);
  const std::array operands{instruction.a, instruction.b, instruction.c};
  const char* separator = "";
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (description.operands[index] == OperandKind::unused) continue;
    text += separator;
    append_operand(text, program, prototype, description.operands[index], operands[index], longest);
    separator = ", ";
  }
}

// Follows a function's code from top to bottom, to say which variables each instruction touches.
class Commentator {
public:
  Commentator(const Program& program, const Prototype& prototype)
      : program_(program), prototype_(prototype), next_origin_(prototype.origins.begin()) {}

  std::string comment_on(std::uint32_t offset) {
    comment_.clear();
    move_to(offset);
    const Instruction& instruction = prototype_.code[offset];
    const auto& kinds = describe(instruction.opcode).operands;
    const std::array operands{instruction.a, instruction.b, instruction.c};
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const bool repeats = index > 0 && operands[index] == operands[index - 1] &&
                           is_register(kinds[index - 1]) && is_register(kinds[index]);
      if (!repeats) name_operand(instruction, kinds[index], operands[index]);
    }
    name_callee(instruction, offset);

    // The variables that come to life next were made by this instruction.
    move_to(offset + 1);
    for (std::size_t index = first_declared_at(offset + 1); index < active_.size(); ++index) {
      if (!is_hidden(*active_[index])) add("local r", index, active_[index]->name);
    }
    return std::move(comment_);
  }

private:
  static bool is_register(OperandKind kind) {
    return kind == OperandKind::output || kind == OperandKind::input || kind == OperandKind::value;
  }
  static bool is_hidden(const LocalVariable& local) { return local.name.starts_with('('); }

  void move_to(std::uint32_t offset) {
    while (!active_.empty() && active_.back()->end_offset <= offset) active_.pop_back();
    const auto& locals = prototype_.locals;
    for (; next_local_ < locals.size() && locals[next_local_].first_offset <= offset;
         ++next_local_) {
      if (locals[next_local_].end_offset > offset) active_.push_back(&locals[next_local_]);
    }
  }

  std::size_t first_declared_at(std::uint32_t offset) const {
    std::size_t index = active_.size();
    while (index > 0 && active_[index - 1]->first_offset == offset) --index;
    return index;
  }

  void add(std::string_view prefix, std::size_t number, std::string_view name) {
    if (name.empty()) return;
    if (!comment_.empty()) comment_ += ", ";
    append_formatted(comment_, "{}{}: {}", prefix, number, readable_name(name));
  }

  void name_operand(const Instruction& instruction, OperandKind kind, std::int32_t operand) {
    const bool returns = instruction.opcode == Opcode::return_values && instruction.b == 1;
    if (is_register(kind) || (kind == OperandKind::window && returns)) {
      if (operand >= 0 && operand < std::ssize(active_)) add("r", operand, active_[operand]->name);
    } else if (kind == OperandKind::upvalue) {
      const std::string& name = prototype_.captures[operand].name;
      const bool is_global =
          instruction.opcode == Opcode::get_global || instruction.opcode == Opcode::set_global;
      if (!is_global || name != "_ENV") add("u", operand, name);
    } else if (kind == OperandKind::function) {
      add("f", prototype_.children[operand].ordinal, prototype_.children[operand].name);
    }
  }

  void name_callee(const Instruction& instruction, std::uint32_t offset) {
    const auto end = prototype_.origins.end();
    while (next_origin_ != end && next_origin_->offset < offset) ++next_origin_;
    if (instruction.opcode != Opcode::call && instruction.opcode != Opcode::tail_call) return;
    if (next_origin_ != end && next_origin_->offset == offset &&
        next_origin_->kind != OriginKind::none) {
      comment_ += readable_name(string_at(program_, next_origin_->name)) + "()";
    }
  }

  const Program& program_;
  const Prototype& prototype_;
  std::vector<const LocalVariable*> active_;  // By register.
  std::size_t next_local_ = 0;
  std::vector<OperandOrigin>::const_iterator next_origin_;
  std::string comment_;
};

void write_heading(StreamWriter& out, const Prototype& prototype, const Prototype* parent) {
  out.print("\n== {} ==\n.function f{}", readable_name(prototype.name), prototype.ordinal);
  if (parent != nullptr) out.print(" in f{}", parent->ordinal);
  out.print(", parameters {}{}, registers {}", prototype.parameter_count,
            prototype.has_varargs ? ", varargs" : "", prototype.register_count);
  if (prototype.first_line != 0 || prototype.last_line != 0) {
    out.print(", lines {}-{}", prototype.first_line, prototype.last_line);
  }
  out.byte('\n');
  for (std::size_t index = 0; index < prototype.captures.size(); ++index) {
    const Capture& capture = prototype.captures[index];
    out.print(".upvalue u{} from {}{}", index, capture.from_register ? 'r' : 'u', capture.index);
    if (!capture.name.empty()) out.print(" {}", readable_name(capture.name));
    out.byte('\n');
  }
}

// With `source`, the listing is annotated.
void write_code(StreamWriter& out, const Program& program, const Prototype& prototype,
                const Prototype* parent, const SourceLines* source) {
  write_heading(out, prototype, parent);
  std::vector<bool> has_label(prototype.code.size());
  for (const Instruction& instruction : prototype.code) {
    if (const auto target = jump_target(instruction)) has_label[*target] = true;
  }

  const auto& spans = prototype.spans;
  Commentator commentator(program, prototype);
  const auto names = source != nullptr ? std::optional<RegisterNames>(prototype) : std::nullopt;
  std::string line;
  for (std::uint32_t offset = 0; offset < prototype.code.size(); ++offset) {
    std::string position;
    if (!spans.empty()) {
      const bool unchanged = offset > 0 && spans[offset].line == spans[offset - 1].line;
      position = unchanged ? "|" : std::to_string(spans[offset].line);
      if (source != nullptr && !unchanged) {
        const std::string quote = source->quote(spans[offset].line);
        if (!quote.empty()) out.print("; {:>7}  {}\n", position, quote);
      }
    }
    if (has_label[offset]) out.print("L{}:\n", offset);
    line.clear();
    append_formatted(line, "{:04} {:>4}  ", offset, position);
    append_instruction(line, program, prototype, prototype.code[offset]);
    const std::string comment =
        names ? paraphrase(program, prototype, *names, offset) : commentator.comment_on(offset);
    if (!comment.empty()) {
      pad_to(line, comment_column);
      line += "; ";
      line += comment;
    }
    line += '\n';
    out.write(line);
  }
  for (const Prototype& child : prototype.children)
    write_code(out, program, child, &prototype, source);
}

void write_details(StreamWriter& out, const Program& program, const Prototype& prototype) {
  const auto has_offsets = [](Span span) { return span.end != 0; };
  if (!prototype.locals.empty() || !prototype.origins.empty() ||
      std::any_of(prototype.spans.begin(), prototype.spans.end(), has_offsets)) {
    out.print("\n.debug f{}  ; optional: names and source positions, for messages\n",
              prototype.ordinal);
  }
  for (const LocalVariable& local : prototype.locals) {
    out.print(".local {} {:04}-{:04}\n", readable_name(local.name), local.first_offset,
              local.end_offset);
  }
  auto origin = prototype.origins.begin();
  for (std::uint32_t offset = 0; offset < prototype.code.size(); ++offset) {
    const Span span = prototype.spans.empty() ? Span() : prototype.spans[offset];
    const auto has_origin = [&] {
      return origin != prototype.origins.end() && origin->offset == offset;
    };
    if (!has_offsets(span) && !has_origin()) continue;
    out.print(".at {:04} {}-{}", offset, span.begin, span.end);
    for (; has_origin(); ++origin) {
      out.print(", {} {}", origin->operand, origin_kind_names[static_cast<int>(origin->kind)]);
      if (origin->kind != OriginKind::none) {
        out.print(" {}", readable_name(string_at(program, origin->name)));
      }
      out.print(" {}-{}", origin->span.begin, origin->span.end);
      if (origin->span.line != span.line) out.print("@{}", origin->span.line);
    }
    out.byte('\n');
  }
  for (const Prototype& child : prototype.children) write_details(out, program, child);
}

}  // namespace

std::string readable_name(std::string_view name) {
  const bool is_plain = !name.empty() && std::all_of(name.begin(), name.end(), [](char byte) {
    return byte > ' ' && byte <= '~' && byte != ',' && byte != ';' && byte != '"' && byte != '\'';
  });
  return is_plain ? std::string(name) : quoted_string(name);
}

std::string format_instruction(const Program& program, const Prototype& prototype,
                               std::size_t offset, std::size_t longest) {
  std::string text;
  append_instruction(text, program, prototype, prototype.code[offset], longest);
  return text;
}

std::string format_operand(const Program& program, const Prototype& prototype, OperandKind kind,
                           std::int32_t operand, std::size_t longest) {
  std::string text;
  append_operand(text, program, prototype, kind, operand, longest);
  return text;
}

void write_listing(StreamWriter& writer, const Program& program, const Prototype& main,
                   Annotations annotations) {
  std::optional<SourceLines> source;
  if (annotations == Annotations::included) source.emplace(program.source.get());
  write_code(writer, program, main, nullptr, source ? &*source : nullptr);
  write_details(writer, program, main);
}

}  // namespace ember

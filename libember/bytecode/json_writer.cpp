// Writes each function as an object, with an instruction on each line.
#include <algorithm>
#include <span>

#include "bytecode/binary.h"
#include "bytecode/branches.h"
#include "bytecode/flow.h"
#include "bytecode/json_form.h"
#include "bytecode/listing.h"
#include "bytecode/paraphrase.h"
#include "support/json_stream.h"

namespace ember {
namespace {

class JsonWriter {
public:
  JsonWriter(StreamWriter& writer, const Program& program, Annotations annotations)
      : writer_(writer), program_(program), annotations_(annotations) {}

  void function(const Prototype& prototype) {
    append_json(text_ += R"({"name":)", prototype.name);
    append_formatted(
        text_, R"(,"parameters":{},"varargs":{},"registers":{},"first_line":{},"last_line":{})",
        prototype.parameter_count, prototype.has_varargs, prototype.register_count,
        prototype.first_line, prototype.last_line);
    list("upvalues", prototype.captures, [&](const Capture& capture) {
      append_formatted(text_, R"({{"from_register":{},"index":{},"name":)", capture.from_register,
                       capture.index);
      append_json(text_, capture.name);
      text_ += '}';
    });
    list("locals", prototype.locals, [&](const LocalVariable& local) {
      append_json(text_ += R"({"name":)", local.name);
      append_formatted(text_, R"(,"first":{},"end":{}}})", local.first_offset, local.end_offset);
    });
    code(prototype);
    list("functions", prototype.children, [&](const Prototype& child) { function(child); });
    text_ += '}';
    flush();
  }

private:
  void flush() {
    writer_.write(text_);
    text_.clear();
  }

  void list(std::string_view member, const auto& items, auto write, const char* separator = "\n") {
    append_formatted(text_, R"(,"{}":[)", member);
    for (const auto& item : items) {
      if (&item != &items.front()) text_ += ',';
      text_ += separator;
      write(item);
      flush();
    }
    text_ += ']';
  }

  void code(const Prototype& prototype) {
    const RegisterNames names(prototype);
    const std::vector<std::uint32_t> block_starts = find_block_starts(prototype);
    list("code", prototype.code, [&](const Instruction& instruction) {
      const auto offset = static_cast<std::uint32_t>(&instruction - prototype.code.data());
      operation(prototype, instruction);
      if (!prototype.spans.empty()) append_json(text_ += R"(,"span":)", prototype.spans[offset]);
      const auto origins =
          std::ranges::equal_range(prototype.origins, offset, {}, &OperandOrigin::offset);
      if (!origins.empty()) {
        list(
            "origins", std::span(origins.begin(), origins.end()),
            [&](const OperandOrigin& each) { origin(each); }, "");
      }
      if (annotations_ == Annotations::included) {
        append_json(text_ += R"(,"_text":)", format_instruction(program_, prototype, offset));
        append_json(text_ += R"(,"_meaning":)", paraphrase(program_, prototype, names, offset));
        if (std::ranges::binary_search(block_starts, offset + 1)) exits(instruction, offset);
      }
      text_ += '}';
    });
  }

  void operation(const Prototype& prototype, const Instruction& instruction) {
    const OpcodeDescription& description = describe(instruction.opcode);
    append_formatted(text_, R"({{"opcode":"{}")", description.name);
    const std::array operands{instruction.a, instruction.b, instruction.c};
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const OperandKind kind = description.operands[index];
      if (kind == OperandKind::unused) continue;
      append_formatted(text_, R"(,"{}":)", "abc"[index]);
      if (!is_constant(operands[index])) {
        append_json(text_, Integer{operands[index]});
      } else if (kind == OperandKind::count) {
        text_ += R"("all")";
      } else {
        constant(prototype.constants[constant_index(operands[index])]);
      }
    }
  }

  void constant(const Constant& value) {
    if (const auto* string = std::get_if<StringIndex>(&value)) {
      append_json(text_ += R"({"string":)", program_.strings[static_cast<std::size_t>(*string)]);
    } else if (const auto* integer = std::get_if<Integer>(&value)) {
      append_json(text_ += R"({"integer":)", *integer);
    } else if (const auto* number = std::get_if<double>(&value)) {
      append_json(text_ += R"({"float":)", *number);
    } else if (const auto* truth = std::get_if<bool>(&value)) {
      append_formatted(text_, R"({{"boolean":{})", *truth);
    } else {
      text_ += R"({"nil":true)";
    }
    text_ += '}';
  }

  void origin(const OperandOrigin& origin) {
    append_formatted(text_, R"({{"operand":{},"kind":"{}")", origin.operand,
                     origin_kind_names[static_cast<std::size_t>(origin.kind)]);
    if (origin.kind != OriginKind::none) {
      append_json(text_ += R"(,"name":)", program_.strings[static_cast<std::size_t>(origin.name)]);
    }
    append_json(text_ += R"(,"span":)", origin.span);
    text_ += '}';
  }

  // Marks the last instruction of a basic block.
  void exits(const Instruction& last, std::uint32_t offset) {
    list(
        "_exits", exits_of(last, offset),
        [&](const BlockExit& exit) {
          append_formatted(text_, R"({{"to":{},"when":"{}"}})", exit.target, exit.condition);
        },
        "");
  }

  StreamWriter& writer_;
  const Program& program_;
  Annotations annotations_;
  std::string text_;
};

}  // namespace

void write_bytecode_json(StreamWriter& writer, const Program& program, const Prototype& main,
                         Annotations annotations) {
  begin_json(writer, StreamKind::bytecode, *program.source, "main", format_version(main));
  JsonWriter(writer, program, annotations).function(main);
  writer.write("}\n");
}

}  // namespace ember

// Follows `require` through registers and upvalues, to the calls that hand it a constant. It reads
// bytecode and no debug names, so that any dump will do.
#include "link/requirements.h"

#include "bytecode/flow.h"

namespace ember::tools {
namespace {

using UpvalueSet = std::bitset<max_upvalues + 1>;

struct Search {
  const std::string* text_of(const Prototype& function, std::int32_t operand) const {
    if (!is_constant(operand)) return nullptr;
    const auto* index = std::get_if<StringIndex>(&function.constants[constant_index(operand)]);
    return index != nullptr ? &program.strings[static_cast<std::size_t>(*index)] : nullptr;
  }

  bool gives_require(const Prototype& function, const Instruction& instruction,
                     const RegisterSet& registers, const UpvalueSet& upvalues) const {
    switch (instruction.opcode) {
      case Opcode::move: return !is_constant(instruction.b) && registers[instruction.b];
      case Opcode::get_upvalue: return upvalues[instruction.b];
      case Opcode::get_global:
      case Opcode::get: {
        const std::string* key = text_of(function, instruction.c);
        return key != nullptr && *key == "require";
      }
      default: return false;
    }
  }

  // The last two values of the call must be `require` and a constant that was only just loaded.
  void examine_call(const Prototype& function, std::size_t offset, const RegisterSet& registers) {
    const Instruction& call = function.code[offset];
    if (offset == 0 || call.b < 1 || !registers[call.a + call.b - 1]) return;
    const Instruction& load = function.code[offset - 1];
    if (load.opcode != Opcode::move || load.a != call.a + call.b) return;
    if (const std::string* name = text_of(function, load.b)) {
      const Span span = function.spans.empty() ? Span() : function.spans[offset];
      found.push_back({*name, span, call.b > 1, &function != &program.main});
    }
  }

  // The sets are of those that hold `require`. Jumps are ignored, since a wrong guess only puts a
  // spare module in the bundle.
  void visit(const Prototype& function, const UpvalueSet& upvalues) {
    RegisterSet registers;
    std::vector<UpvalueSet> captured(function.children.size());
    for (std::size_t offset = 0; offset < function.code.size(); ++offset) {
      const Instruction& instruction = function.code[offset];
      if (instruction.opcode == Opcode::call || instruction.opcode == Opcode::tail_call) {
        examine_call(function, offset, registers);
      } else if (instruction.opcode == Opcode::closure) {
        std::size_t index = 0;
        for (const Capture& from : function.children[instruction.b].captures) {
          captured[instruction.b][index++] =
              (from.from_register ? registers : upvalues)[from.index];
        }
      }
      const bool is_require = gives_require(function, instruction, registers, upvalues);
      registers &= ~register_use(function, instruction).writes;
      if (is_require) registers.set(instruction.a);
    }
    for (std::size_t index = 0; index < captured.size(); ++index) {
      visit(function.children[index], captured[index]);
    }
  }

  const Program& program;
  std::vector<Requirement> found{};
};

}  // namespace

std::vector<Requirement> find_requirements(const Program& program) {
  Search search{program};
  search.visit(program.main, {});
  return std::move(search.found);
}

}  // namespace ember::tools

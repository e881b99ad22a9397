// Fills the operands into the opcode's summary, or into a shorter wording where there is one.
#include "bytecode/paraphrase.h"

#include <array>

#include "bytecode/flow.h"
#include "bytecode/listing.h"
#include "support/format.h"

namespace ember {
namespace {

class Paraphraser {
public:
  Paraphraser(const Program& program, const Prototype& prototype, const RegisterNames& names,
              std::size_t offset)
      : program_(program),
        prototype_(prototype),
        names_(names),
        offset_(offset),
        instruction_(prototype.code[offset]) {}

  std::string text() const {
    const auto [opcode, a, b, c] = instruction_;
    const std::string_view summary = describe(opcode).summary;
    const auto assigned = [&](int first, int count, const std::string& value) {
      return count == 0 ? value : formatted("{} = {}", run(first, count, offset_ + 1), value);
    };
    const auto call = [&] { return formatted("{}({})", name(a, offset_), run(a + 1, b, offset_)); };
    // An `if`, since the summary serves every other opcode, and any new one.
    if (opcode == Opcode::call) return assigned(a, c, call());
    if (opcode == Opcode::tail_call) return "return " + call();
    if (opcode == Opcode::return_values) return b == 0 ? "return" : "return " + run(a, b, offset_);
    if (opcode == Opcode::clear) return assigned(a, b, "nil");
    if (opcode == Opcode::varargs) return assigned(a, b, "...");
    if (opcode == Opcode::concatenate) return assigned(a, 1, run(a, b, offset_, " .. "));
    if (opcode == Opcode::each_call) return assigned(a + 4, b, filled("R[A](R[A+1], R[A+2])"));
    if (opcode == Opcode::new_table) return assigned(a, 1, "{}");
    if (opcode == Opcode::init_field) return filled("R[A][V[B]] = V[C]");
    if (opcode == Opcode::init_items) return filled("append to R[A]: ") + run(a + 1, b, offset_);
    if (opcode == Opcode::init_data) return filled("add constant items to R[A]");
    if (opcode == Opcode::closure) {
      return assigned(a, 1, "a closure of " + readable_name(prototype_.children[b].name));
    }
    if (opcode == Opcode::for_prepare) {
      return assigned(a + 3, 1, filled("R[A], or go to C if that is past R[A+1]"));
    }
    if (opcode == Opcode::for_loop) {
      return formatted("next {}, {}", name(a + 3, c),
                       filled("and go back to C, unless it is past R[A+1]"));
    }
    return filled(summary);
  }

private:
  std::string name(int index, std::size_t offset) const {
    const std::string_view variable = names_.at(offset, index);
    if (variable.empty() || variable.starts_with('(')) return formatted("r{}", index);
    return readable_name(variable);
  }

  std::string run(int first, int count, std::size_t offset,
                  std::string_view separator = ", ") const {
    constexpr int most_named = 6;
    if (count == all_values) return formatted("r{}...", first);
    if (count > most_named) return formatted("r{} to r{}", first, first + count - 1);
    std::string text;
    for (int index = first; index < first + count; ++index) {
      if (index > first) text += separator;
      text += name(index, offset);
    }
    return text;
  }

  std::string operand(int index, int plus) const {
    constexpr std::size_t longest_constant = 40;
    const OperandKind kind = describe(instruction_.opcode).operands[index];
    const std::int32_t value = std::array{instruction_.a, instruction_.b, instruction_.c}[index];
    if (kind == OperandKind::upvalue && !prototype_.captures[value].name.empty()) {
      return readable_name(prototype_.captures[value].name);
    }
    if (kind == OperandKind::upvalue || is_target(kind) || is_constant(value)) {
      return format_operand(program_, prototype_, kind, value, longest_constant);
    }
    return name(value + plus, offset_);
  }

  // Replaces R[A], R[A+1], V[B], U[B] and a bare C.
  std::string filled(std::string_view pattern) const {
    const auto is_letter = [&](std::size_t at) { return pattern[at] >= 'A' && pattern[at] <= 'C'; };
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const bool is_bracketed = pattern[at] == 'R' || pattern[at] == 'U' || pattern[at] == 'V';
      if (is_bracketed) {
        const int index = pattern[at + 2] - 'A';
        const int plus = pattern[at + 3] == '+' ? pattern[at + 4] - '0' : 0;
        // What an instruction writes may be a variable only from then on.
        const bool is_result =
            at == 0 && describe(instruction_.opcode).operands[0] == OperandKind::output;
        text += is_result ? name(instruction_.a, offset_ + 1) : operand(index, plus);
        at = pattern.find(']', at);
      } else if (is_letter(at)) {
        text += operand(pattern[at] - 'A', 0);
      } else {
        text += pattern[at];
      }
    }
    return text;
  }

  const Program& program_;
  const Prototype& prototype_;
  const RegisterNames& names_;
  std::size_t offset_;
  Instruction instruction_;
};

}  // namespace

std::string paraphrase(const Program& program, const Prototype& prototype,
                       const RegisterNames& names, std::size_t offset) {
  return Paraphraser(program, prototype, names, offset).text();
}

}  // namespace ember

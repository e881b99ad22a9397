// Checks each function in four steps: its tables, each instruction's operands, the instructions
// that must stand in pairs, and the state of the registers that it uses.
#include "bytecode/verifier.h"

#include <algorithm>
#include <limits>

#include "bytecode/register_flow.h"
#include "support/diagnostic.h"
#include "support/format.h"

namespace ember {
namespace {

// Real code settles in three passes or so. Code built for the purpose could take hundreds, and make
// `load` cost far more than it is charged.
constexpr std::size_t max_flow_passes = 32;
constexpr std::size_t shortest_limited_code = 1000;

bool produces_all(const Instruction& instruction) {
  return (instruction.opcode == Opcode::call && instruction.c == all_values) ||
         (instruction.opcode == Opcode::varargs && instruction.b == all_values);
}

// How many registers of its window an instruction needs. What each_loop reads, each_call has set.
int window_read(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::init_items:
    case Opcode::call:
    case Opcode::tail_call: return instruction.b + 1;
    case Opcode::concatenate:
    case Opcode::return_values: return instruction.b;
    case Opcode::for_prepare:
    case Opcode::for_loop:
    case Opcode::each_call: return 3;
    case Opcode::each_prepare: return 4;
    case Opcode::clear:
    case Opcode::method:
    case Opcode::new_table:
    case Opcode::init_field:
    case Opcode::init_data:
    case Opcode::each_loop:
    case Opcode::closure:
    case Opcode::varargs:
    case Opcode::mark_close:
    case Opcode::close:
    EMBER_CASE_SIMPLE:
      break;
  }
  return 0;
}

// Calls `action` with a copy of the instruction, from code of its own for each opcode. Whatever
// depends on the opcode is then settled by one jump, which is what makes verifying quick.
template <typename Action>
[[gnu::flatten]] void with_constant_opcode(const Instruction& instruction, const Action& action) {
  switch (instruction.opcode) {
#define X(name, kind_a, kind_b, kind_c, summary) \
  case Opcode::name: return action({Opcode::name, instruction.a, instruction.b, instruction.c});
    EMBER_OPCODES(X)
#undef X
  }
}

class FunctionVerifier {
public:
  FunctionVerifier(const Program& program, const Prototype& prototype)
      : program_(program), prototype_(prototype), code_(prototype.code) {}

  // Throws a BytecodeFault.
  void check(int depth) {
    require(depth <= max_function_depth, "functions are nested too deeply");
    check_tables();
    check_locals();
    check_origins();
    // Once for each child, however many instructions make closures of it.
    for (const Prototype& child : prototype_.children) check_captures(child);
    for (offset_ = 0; *offset_ < code_.size(); ++*offset_)
      require(static_cast<std::size_t>(code_[*offset_].opcode) < opcode_descriptions.size(),
              "unknown opcode");
    for (offset_ = 0; *offset_ < code_.size(); ++*offset_) {
      with_constant_opcode(code_[*offset_], [this](const Instruction& instruction) {
        check_operands(instruction);
        check_order(*offset_, instruction);
      });
    }
    RegisterFlow flow(prototype_);
    std::size_t visits_left = std::max(code_.size(), shortest_limited_code) * max_flow_passes;
    flow.run_steps([&](std::uint32_t offset, RegisterState& state) {
      offset_ = offset;
      require(visits_left-- > 0, "the function's backward jumps are too tangled to verify");
      with_constant_opcode(code_[offset], [&](const Instruction& instruction) {
        check_reads(offset, instruction, flow, state.unset);
        check_open_registers(instruction, state.open);
        flow.apply(instruction, state);
      });
    });
    for (const Prototype& child : prototype_.children) {
      FunctionVerifier(program_, child).check(depth + 1);
    }
  }

private:
  // Out of line, since each check is repeated for each opcode.
  template <typename... Numbers>
  [[noreturn, gnu::noinline, gnu::cold]] void fail(const char* message, Numbers... numbers) const {
    throw BytecodeFault{&prototype_, offset_, formatted(fmt::runtime(message), numbers...)};
  }

  void require(bool condition, const char* message) const {
    if (!condition) fail(message);
  }

  void check_string(StringIndex index) const {
    require(static_cast<std::size_t>(index) < program_.strings.size(), "no such string");
  }

  void check_span(Span span) const {
    const auto& text = program_.source->text;
    require(span.begin <= span.end && (!text || span.end <= text->size()),
            "a span lies outside the source");
  }

  void check_tables() const {
    require(!code_.empty(), "the function has no instructions");
    require(code_.size() <= std::numeric_limits<std::int32_t>::max(), "the function is too long");
    require(prototype_.parameter_count <= prototype_.register_count,
            "the function has more parameters than registers");
    require(prototype_.captures.size() <= max_upvalues, "the function has too many upvalues");
    require(prototype_.spans.empty() || prototype_.spans.size() == code_.size(),
            "there must be one span for each instruction, or none");
    for (const Constant& constant : prototype_.constants) {
      if (const auto* string = std::get_if<StringIndex>(&constant)) check_string(*string);
    }
  }

  // Variables come and go like a stack, which is what gives each its register.
  void check_locals() const {
    std::array<std::uint32_t, max_registers> ends;
    std::size_t active = 0;
    std::uint32_t previous_first = 0;
    for (const LocalVariable& local : prototype_.locals) {
      require(previous_first <= local.first_offset && local.first_offset <= local.end_offset &&
                  local.end_offset <= code_.size(),
              "a local variable's range is out of order or outside the function");
      previous_first = local.first_offset;
      if (local.first_offset == local.end_offset) continue;
      while (active > 0 && ends[active - 1] <= local.first_offset) --active;
      require(active == 0 || local.end_offset <= ends[active - 1],
              "a local variable outlives one declared before it");
      require(active < prototype_.register_count, "more local variables than registers");
      ends[active++] = local.end_offset;
    }
  }

  void check_origins() const {
    std::uint32_t previous_offset = 0;
    for (const OperandOrigin& origin : prototype_.origins) {
      require(previous_offset <= origin.offset && origin.offset < code_.size(),
              "an origin is out of order or outside the function");
      previous_offset = origin.offset;
      if (origin.kind != OriginKind::none) {
        require(!origin_word(origin.kind).empty(), "unknown kind of origin");
        check_string(origin.name);
      }
      check_span(origin.span);
    }
  }

  void check_captures(const Prototype& child) {
    int registers = 0;
    for (const Capture& capture : child.captures) {
      if (capture.from_register) registers = std::max(registers, capture.index + 1);
      if (capture.index >=
          (capture.from_register ? prototype_.register_count : prototype_.captures.size())) {
        throw BytecodeFault{
            &child, std::nullopt,
            formatted("the enclosing function has no {} {} to capture",
                      capture.from_register ? "register" : "upvalue", capture.index)};
      }
    }
    registers_captured_.push_back(registers);
  }

  void check_operand(OperandKind kind, std::int32_t operand) const {
    // A negative operand becomes too large for any table.
    const auto index = static_cast<std::uint32_t>(operand);
    switch (kind) {
      case OperandKind::unused: return require(operand == 0, "an unused operand is not zero");
      case OperandKind::output:
      case OperandKind::input:
      case OperandKind::window: return require(operand >= 0, "expected a register");
      case OperandKind::value:
        if (!is_constant(operand)) return;
        [[fallthrough]];
      case OperandKind::constant:
        return require(
            is_constant(operand) && constant_index(operand) < prototype_.constants.size(),
            "no such constant");
      case OperandKind::upvalue:
        return require(index < prototype_.captures.size(), "no such upvalue");
      case OperandKind::function:
        return require(index < prototype_.children.size(), "no such function");
      case OperandKind::number: return require(operand >= 0, "a number is negative");
      case OperandKind::count: return require(operand >= all_values, "a count is negative");
      case OperandKind::forward:
        require(index > *offset_, "only loop, for_loop and each_loop can jump backward");
        return require(index < code_.size(), "the jump goes past the end of the function");
      case OperandKind::backward:
        return require(index <= *offset_, "this instruction can only jump backward");
    }
  }

  void check_operands(const Instruction& instruction) const {
    const auto [opcode, a, b, c] = instruction;
    const auto& kinds = describe(opcode).operands;
    check_operand(kinds[0], a);
    check_operand(kinds[1], b);
    check_operand(kinds[2], c);
    if (const auto needed = registers_needed(instruction); needed > prototype_.register_count) {
      fail("the instruction uses register {}, but the function has {} registers", needed - 1,
           prototype_.register_count);
    }
    if (!prototype_.spans.empty()) check_span(prototype_.spans[*offset_]);

    switch (opcode) {
      case Opcode::clear:
      case Opcode::each_call: return require(b >= 1, "the count must be at least 1");
      case Opcode::concatenate: return require(b >= 2, "the count must be at least 2");
      case Opcode::varargs:
        return require(prototype_.has_varargs, "the function does not take varargs");
      case Opcode::init_field:
      case Opcode::init_data:
        return require(std::holds_alternative<StringIndex>(prototype_.constants[constant_index(b)]),
                       opcode == Opcode::init_field ? "the key must be a string"
                                                    : "the data must be a string");
      case Opcode::closure:
        return require(registers_captured_[b] <= a + 1,
                       "the closure captures a register that it discards");
      case Opcode::method:
      case Opcode::new_table:
      case Opcode::init_items:
      case Opcode::for_prepare:
      case Opcode::for_loop:
      case Opcode::each_prepare:
      case Opcode::each_loop:
      case Opcode::call:
      case Opcode::tail_call:
      case Opcode::return_values:
      case Opcode::mark_close:
      case Opcode::close:
      EMBER_CASE_SIMPLE:
        return;
    }
  }

  bool is_loop_instruction(std::size_t offset, Opcode opcode, int base) const {
    return offset < code_.size() && code_[offset].opcode == opcode && code_[offset].a == base;
  }

  void check_order(std::size_t offset, const Instruction& instruction) const {
    require(offset + 1 < code_.size() || !falls_through(instruction.opcode),
            "control runs off the end of the function");
    if (produces_all(instruction)) {
      require(takes_all_values(code_[offset + 1]), "the next instruction must take `all` values");
    }
    if (takes_all_values(instruction)) {
      require(offset > 0 && produces_all(code_[offset - 1]),
              "the instruction before must produce `all` values");
      const int first = instruction.a + (instruction.opcode == Opcode::return_values ? 0 : 1);
      require(first <= code_[offset - 1].a,
              "the values start above those that the instruction before produced");
    }
    if (const auto target = jump_target(instruction)) {
      require(!takes_all_values(code_[*target]), "a jump lands where `all` values are expected");
      require(code_[*target].opcode != Opcode::each_loop, "a jump lands on an each_loop");
    }
    switch (instruction.opcode) {
      case Opcode::each_prepare:
        return require(is_loop_instruction(instruction.c, Opcode::each_call, instruction.a),
                       "each_prepare must jump to an each_call on the same register");
      case Opcode::each_call:
        return require(is_loop_instruction(offset + 1, Opcode::each_loop, instruction.a),
                       "an each_loop on the same register must follow each_call");
      case Opcode::each_loop:
        return require(is_loop_instruction(offset - 1, Opcode::each_call, instruction.a),
                       "an each_call on the same register must come just before each_loop");
      case Opcode::clear:
      case Opcode::method:
      case Opcode::new_table:
      case Opcode::init_field:
      case Opcode::init_data:
      case Opcode::init_items:
      case Opcode::concatenate:
      case Opcode::for_prepare:
      case Opcode::for_loop:
      case Opcode::closure:
      case Opcode::varargs:
      case Opcode::call:
      case Opcode::tail_call:
      case Opcode::return_values:
      case Opcode::mark_close:
      case Opcode::close:
      EMBER_CASE_SIMPLE:
        return;
    }
  }

  // Otherwise hand-made bytecode could see what earlier calls left on the stack.
  void check_reads(std::size_t offset, const Instruction& instruction, const RegisterFlow& flow,
                   const RegisterSet& unset) const {
    const auto [opcode, a, b, c] = instruction;
    const auto require_set = [&](int first, int end) {
      for (int index = first; index < end; ++index) {
        if (unset[index]) fail("register r{} may hold no value here", index);
      }
    };
    const auto require_operand = [&](OperandKind kind, std::int32_t operand) {
      if ((kind == OperandKind::input || kind == OperandKind::value) && !is_constant(operand)) {
        require_set(operand, operand + 1);
      }
    };
    const auto& kinds = describe(opcode).operands;
    require_operand(kinds[0], a);
    require_operand(kinds[1], b);
    require_operand(kinds[2], c);
    if (takes_all_values(instruction)) return require_set(a, code_[offset - 1].a);
    if (opcode == Opcode::closure) {
      // A local function captures itself.
      RegisterSet wrong = flow.captured_by(b) & unset;
      return require(wrong.reset(a).none(),
                     "the closure captures a register that may hold no value");
    }
    require_set(a, a + window_read(instruction));
  }

  void check_open_registers(const Instruction& instruction, const OpenRegisters& open) const {
    if (const auto first = first_discarded(instruction)) {
      require(((open.captured | open.to_close) & registers_from(*first)).none(),
              "the instruction discards a register that may be captured or waiting to be closed");
    }
    switch (instruction.opcode) {
      case Opcode::mark_close:
      case Opcode::each_prepare: {
        const int marked = instruction.a + (instruction.opcode == Opcode::each_prepare ? 3 : 0);
        return require((open.to_close >> marked).none(),
                       "this register or a higher one may already be waiting to be closed");
      }
      case Opcode::tail_call:
        return require(open.to_close.none(), "a tail call leaves a variable waiting to be closed");
      case Opcode::clear:
      case Opcode::method:
      case Opcode::new_table:
      case Opcode::init_field:
      case Opcode::init_data:
      case Opcode::init_items:
      case Opcode::concatenate:
      case Opcode::for_prepare:
      case Opcode::for_loop:
      case Opcode::each_call:
      case Opcode::each_loop:
      case Opcode::closure:
      case Opcode::varargs:
      case Opcode::call:
      case Opcode::return_values:
      case Opcode::close:
      EMBER_CASE_SIMPLE:
        return;
    }
  }

  const Program& program_;
  const Prototype& prototype_;
  const std::vector<Instruction>& code_;
  std::optional<std::uint32_t> offset_;
  std::vector<int> registers_captured_;  // For each child, one more than the highest.
};

}  // namespace

std::int64_t registers_needed(const Instruction& instruction) {
  const auto& kinds = describe(instruction.opcode).operands;
  const std::array<std::int64_t, 3> operands{instruction.a, instruction.b, instruction.c};
  const auto [a, b, c] = operands;
  std::int64_t needed = 0;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const OperandKind kind = kinds[index];
    if (kind == OperandKind::output || kind == OperandKind::input || kind == OperandKind::window ||
        kind == OperandKind::value) {
      needed = std::max(needed, operands[index] + 1);
    }
  }
  const auto run_of = [&](std::int64_t length) { return std::max(needed, instruction.a + length); };
  switch (instruction.opcode) {
    case Opcode::clear:
    case Opcode::concatenate:
    case Opcode::varargs: return run_of(b);
    case Opcode::method: return run_of(2);
    case Opcode::init_items:
    case Opcode::tail_call: return run_of(b + 1);
    case Opcode::call: return run_of(std::max(b + 1, c));
    case Opcode::for_prepare:
    case Opcode::for_loop: return run_of(4);
    case Opcode::each_prepare:
    case Opcode::each_loop: return run_of(7);
    case Opcode::each_call: return run_of(4 + std::max<std::int64_t>(b, 3));
    case Opcode::return_values: return b == 0 ? a : run_of(b);
    case Opcode::new_table:
    case Opcode::init_field:
    case Opcode::init_data:
    case Opcode::closure:
    case Opcode::mark_close:
    case Opcode::close:
    EMBER_CASE_SIMPLE:
      break;
  }
  return needed;
}

std::optional<BytecodeFault> find_fault(const Program& program) {
  if (!program.source) return BytecodeFault{&program.main, std::nullopt, "the chunk has no name"};
  try {
    FunctionVerifier(program, program.main).check(1);
    return std::nullopt;
  } catch (BytecodeFault& fault) {
    return std::move(fault);
  }
}

void verify(const Program& program) {
  const auto fault = find_fault(program);
  if (!fault) return;
  std::string message = formatted("invalid bytecode in function {}", fault->prototype->ordinal);
  if (fault->offset) append_formatted(message, " at offset {}", *fault->offset);
  append_formatted(message, ": {}", fault->message);
  throw DiagnosticError({.kind = DiagnosticKind::damaged_stream, .message = std::move(message)});
}

}  // namespace ember

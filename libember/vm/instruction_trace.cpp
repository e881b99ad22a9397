// What an instruction takes is noted before it runs, since a call or a return gives its registers
// away. What it makes is noted afterwards, if control has stayed in its frame.
#include "vm/instruction_trace.h"

#include "bytecode/branches.h"
#include "bytecode/listing.h"
#include "runtime/traced_values.h"
#include "support/format.h"
#include "vm/control.h"

namespace ember {
namespace {

// The thread's running frame is the function's.
class Commentary {
public:
  Commentary(Thread& thread, const Function& function, const Instruction& instruction)
      : thread_(thread), function_(function), instruction_(instruction) {}

  std::string before() const {
    const auto [opcode, a, b, c] = instruction_;
    if (opcode == Opcode::return_values) return b == 0 ? "returns" : "returns " + values(a, b);
    if (opcode == Opcode::call || opcode == Opcode::tail_call) return call(a, b);
    if (opcode == Opcode::each_call) return call(a, 2);
    if (opcode == Opcode::set || opcode == Opcode::init_field) {
      return formatted("{}[{}] = {}", operand(a), operand(b), operand(c));
    }
    if (opcode == Opcode::set_global) {
      return formatted("{}[{}] = {}", upvalue(a), operand(b), operand(c));
    }
    if (opcode == Opcode::set_upvalue) return formatted("{} = {}", upvalue(a), operand(b));
    if (opcode == Opcode::init_items) return formatted("{} gets {}", operand(a), values(a + 1, b));
    if (opcode == Opcode::if_true || opcode == Opcode::if_false) return operand(a);
    if (opcode == Opcode::if_equal || opcode == Opcode::if_not_equal) return comparison("==");
    if (opcode == Opcode::if_less || opcode == Opcode::if_not_less) return comparison("<");
    if (opcode == Opcode::if_at_most || opcode == Opcode::if_not_at_most) return comparison("<=");
    return "";
  }

  std::string after(const std::string& taken, const VmInstruction* next, bool jumped) const {
    const auto [opcode, a, b, c] = instruction_;
    if (const auto condition = branch_condition(instruction_, jumped); !condition.empty()) {
      if (&function_.prototype.code[c] == &instruction_ + 1) return taken;  // Both ways are one.
      const std::string way = jumped ? formatted("jumps to L{}", c) : "goes on";
      if (!taken.empty()) return formatted("{} is {}: {}", taken, condition, way);
      if (condition == "done") return formatted("done: {}", way);
      return formatted("{}: {}", assignment(a + (opcode == Opcode::each_loop ? 4 : 3), 1, next),
                       way);
    }
    // A traversal by `next` makes no call.
    if (opcode == Opcode::each_call) return formatted("{} -> {}", taken, values(a + 4, b));
    if (opcode == Opcode::varargs || opcode == Opcode::clear) return assignment(a, b, next);
    const bool writes_a = opcode == Opcode::method || opcode == Opcode::concatenate ||
                          describe(opcode).operands[0] == OperandKind::output;
    return writes_a ? assignment(a, 1, next) : taken;
  }

private:
  std::string operand(std::int32_t operand) const {
    return traced_text(thread_.state, function_.operand(operand, thread_.frame->base));
  }
  std::string values(int first, int count) const {
    const Value* begin = thread_.frame->base + first;
    return traced_text(thread_.state, begin, count == all_values ? thread_.top : begin + count);
  }
  std::string upvalue(int index) const {
    const std::string_view name = function_.upvalue_name(index);
    return name.empty() ? formatted("u{}", index) : readable_name(name);
  }
  std::string call(int callee, int count) const {
    return formatted("{}({})", operand(callee), values(callee + 1, count));
  }
  std::string comparison(std::string_view symbol) const {
    return formatted("{} {} {}", operand(instruction_.a), symbol, operand(instruction_.b));
  }

  // A variable that the instruction declares has its name only at the next one.
  std::string assignment(int first, int count, const VmInstruction* next) const {
    if (count != 1) return formatted("r{}... = {}", first, values(first, count));
    Frame frame = *thread_.frame;
    std::string_view name = function_.local_name(&frame, first);
    frame.position = next;
    if (name.empty()) name = function_.local_name(&frame, first);
    const bool is_named = !name.empty() && !name.starts_with('(');
    return formatted("{} = {}", is_named ? readable_name(name) : formatted("r{}", first),
                     values(first, 1));
  }

  Thread& thread_;
  const Function& function_;
  const Instruction& instruction_;
};

}  // namespace

VmInstruction* run_traced(Thread& thread, const Function& function, VmInstruction* pc) {
  State& state = thread.state;
  const Prototype& prototype = function.prototype;
  const std::size_t offset = function.offset_of(pc);
  const std::size_t depth = thread.depth();
  const Instruction& instruction = prototype.code[offset];
  const std::string text =
      formatted("{} {:04} {:>4}  {}", traced_frame(thread), offset,
                prototype.spans.empty() ? 0 : prototype.spans[offset].line,
                format_instruction(*function.module->program, prototype, offset));
  // A function that has been left may have been collected.
  const bool may_stay = falls_through(instruction.opcode);
  const Commentary commentary(thread, function, instruction);
  std::string comment = commentary.before();
  // Writing may throw, so it cannot be left to a destructor.
  const auto write_line = [&] {
    state.traces.write_instruction(comment.empty() ? text
                                                   : formatted("{:<55} ; {}", text, comment));
  };
  VmInstruction* next = nullptr;
  try {
    next = run_generically(thread, pc);
  } catch (...) {
    write_line();
    throw;
  }
  if (may_stay && state.current == &thread && thread.depth() == depth &&
      thread.frame->position == pc && function.is_observed(next)) {
    comment = commentary.after(comment, next, next != pc + 1);
  }
  write_line();
  return next;
}

}  // namespace ember

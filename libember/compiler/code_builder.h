// Collects one function's instructions and debug details, and hands out its registers. It does
// not look at the syntax tree.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bytecode/pools.h"
#include "bytecode/prototype.h"

namespace ember {

// The forward jumps that wait for one target. Until it is known, each jump's target operand holds
// the offset of the jump before it in the list.
struct JumpList {
  static constexpr std::int32_t none = -1;
  std::int32_t last = none;
};

class CodeBuilder {
public:
  CodeBuilder(StringPool& strings, SourcePointer source);

  void emit(Span span, Opcode opcode, std::int32_t a, std::int32_t b = 0, std::int32_t c = 0);
  // Says where an operand of the last instruction came from.
  void blame(int operand, const Origin& origin);
  std::int32_t constant(const Constant& value) { return constants_.add(value); }
  // The text must belong to the tree.
  StringIndex string(std::string_view text) { return strings_.add_in_place(text); }
  std::int32_t add_child(Prototype child);

  std::int32_t offset() const { return static_cast<std::int32_t>(code_.size()); }
  // False just after a jump or return, where closing a block or jumping again would be dead code.
  bool reachable() const { return reachable_; }
  // The span, on the last instruction's line if that is later. It keeps an instruction that
  // finishes a long construct from taking a line hook back to the construct's first line.
  Span continuing(Span span) const;
  void set_last_line(std::uint32_t line) { spans_.back().line = line; }
  Opcode last_opcode() const { return code_.back().opcode; }

  void emit_jump(JumpList& list, Span span, Opcode opcode = Opcode::jump, std::int32_t a = 0,
                 std::int32_t b = 0);
  // Points the jumps at the next instruction.
  void land(JumpList& list);
  // The offset of the next instruction, for jumps back to it.
  std::int32_t loop_start();

  // Registers form a stack: the active local variables, then temporaries. This is the first free
  // one.
  int top() const { return top_; }
  // Gives the first of the new registers.
  int reserve(Span span, std::size_t count = 1);
  void free_from(int first) { top_ = first; }

  // Makes the lowest temporary a local variable.
  void declare(std::string_view name);
  // Ends the variables from register `level` up.
  void end_scope(int level);

  // For finished code.
  void shorten_jumps();
  // Moves everything collected into the prototype. The builder is then ready for another function,
  // and keeps its memory.
  void finish(Prototype& prototype);

  [[noreturn]] void fail(Span span, std::string_view message) const;

private:
  StringPool& strings_;
  SourcePointer source_;
  ConstantPool constants_;
  std::vector<Instruction> code_;
  std::vector<Span> spans_;
  std::vector<OperandOrigin> origins_;
  std::vector<LocalVariable> locals_;
  std::vector<std::uint32_t> active_locals_;  // By register, an index into `locals_`.
  std::vector<Prototype> children_;
  int top_ = 0;
  int register_count_ = 0;
  bool reachable_ = true;
};

}  // namespace ember

// Machine code for the nodes that neither branch, call nor exit: arithmetic, comparisons and
// memory. Each function is for the node that the allocator is at.
#pragma once

#include "jit/backend/x64/assembler.h"

namespace ember::jit::x64 {

// What a comparison has left in the processor's flags.
struct Comparison {
  Comparison operator!() const {
    return {static_cast<Flags>(static_cast<int>(flags) ^ 1), minds_nan};
  }

  Flags flags;
  bool minds_nan;  // It is for equality of doubles, and `equal` is also set by a NaN.
};

class ValueEmitter {
public:
  ValueEmitter(const Graph& graph, Assembler& assembler, RegisterAllocator& allocator)
      : graph_(graph), as_(assembler), allocator_(allocator) {}

  void emit_binary(const Node& node);
  void emit_unary(const Node& node);
  void emit_multiply_subtract(const Node& node);
  void emit_convert_if(const Node& node);
  void emit_select(const Node& node);
  void emit_load(const Node& node);
  void emit_store(const Node& node);
  void emit_vector(const Node& node);
  // For a node with a condition.
  Comparison compare(const Node& node);

  // These release the node's inputs, and give the register for its value.
  Xbyak::Reg64 word_result(std::optional<int> preferred = {});
  Xbyak::Xmm float_result(std::optional<int> preferred = {});
  // Something else may have used r11.
  void forget_scratch() { doubled_index_ = {}; }

private:
  void emit_word_arithmetic(const Node& node);
  void emit_wide_arithmetic(const Node& node);
  void emit_float_arithmetic(const Node& node);
  void emit_broadcast(const Node& node);
  Comparison compare_floats(const Node& node);

  Xbyak::Reg64 word(Ref ref) { return Xbyak::Reg64(allocator_.use(ref)); }
  Xbyak::Xmm floating(Ref ref) { return Xbyak::Xmm(allocator_.use(ref) - first_float_register); }
  Xbyak::Ymm vector(Ref ref) { return Xbyak::Ymm(floating(ref).getIdx()); }
  Xbyak::Ymm vector_result() { return Xbyak::Ymm(float_result().getIdx()); }
  // A constant goes in rax, so that it takes no register from a value.
  Xbyak::Reg64 word_or_scratch(Ref ref);
  // Calls `write` with a register or with memory, whichever is at hand. Its last instruction must
  // be the one that uses that.
  template <typename Write>
  void with_operand(Ref ref, const Write& write);
  std::optional<std::int32_t> small_constant(Ref ref) const;
  Xbyak::RegExp address_of(const Node& node);

  const Graph& graph_;
  Assembler& as_;
  RegisterAllocator& allocator_;
  OptionalRef doubled_index_;  // The value of which r11 holds twice as much.
};

}  // namespace ember::jit::x64

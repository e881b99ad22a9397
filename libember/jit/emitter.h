// Turns a graph into x86-64, through Xbyak. It needs AVX, FMA and BMI2, which processors have had
// since 2013.
//
// The code has no native stack frame. It is entered and left by jumps, with the same four registers
// as any handler, and spills into State::machine_scratch.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <deque>
#include <functional>
#include <map>

#include "jit/jit.h"

namespace ember::jit {

class Emitter : public Xbyak::CodeGenerator, public Mover {
  using Type = jit::Type;  // Xbyak has one too.

public:
  Emitter(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer);
  bool run(Emitted& result, Listing* listing);
  void move(Location to, Location from) override;

private:
  // emitter.cpp: the walk, control flow, exits and calls.
  void walk(Emitted& result, Listing* listing);
  void emit_block(std::size_t position, Listing* listing);
  void emit_node(Ref ref, const Node& node);
  void emit_branch(const Node& node);
  void emit_leave(const Node& node);
  void emit_spend(Ref ref, const Node& node);
  void emit_call(const Node& node);
  void emit_pure_call(const Node& node);
  void call_helper(const void* function, const List<Location, 5>& arguments,
                   const RegisterFile& live);
  void preserve(const RegisterFile& live, bool saving);
  Xbyak::Label& exit_label(Ref ref);
  Exit describe_exit(Ref ref);
  // Code for rare cases goes after all the rest.
  template <typename Write>
  Xbyak::Label& side_path(const Write& write) {
    if (!final_walk_) return labels_[0];
    return *side_paths_.emplace_back(&new_label(), write).first;
  }
  Xbyak::Label& new_label() { return labels_.emplace_back(); }
  BlockIndex destination(BlockIndex block) const;
  void jump_to(BlockIndex block);

  // emit_values.cpp: arithmetic, tests and memory.
  void emit_word_arithmetic(const Node& node);
  void emit_wide_arithmetic(const Node& node);
  void emit_real_arithmetic(const Node& node);
  void emit_multiply_subtract(const Node& node);
  void emit_unary(const Node& node);
  void emit_select(const Node& node);
  void emit_load(const Node& node);
  void emit_store(const Node& node);
  void emit_metamethods(const Node& node);
  void emit_allocate(Ref ref, const Node& node);
  void emit_barrier(const Node& node);
  // Sets the flags, and gives what `jump_if` needs to read them.
  struct Flags {
    Condition condition;
    bool of_reals;
  };
  Flags compare(const Node& node);
  void jump_if(Flags flags, bool holds, const Xbyak::Label& target);

  // emit_lookups.cpp: hash tables.
  void emit_find_entry(const Node& node);
  void emit_find_name(const Node& node);
  void emit_find_key(const Node& node);
  Xbyak::Label& give_nil(Xbyak::Label& done);
  void search_dictionary(Xbyak::Reg64 dictionary, Xbyak::Reg64 payload, Location tag,
                         const Xbyak::Label& missing);

  Xbyak::Reg64 word(Ref ref) { return Xbyak::Reg64(allocator_.use(ref)); }
  Xbyak::Xmm real(Ref ref) { return Xbyak::Xmm(allocator_.use(ref) - first_real_register); }
  Xbyak::Reg64 word_result(int hint = -1);
  Xbyak::Xmm real_result(int hint = -1);
  // Calls `write` with a register or with memory, whichever is at hand.
  template <typename Write>
  void with_operand(Ref ref, const Write& write);
  std::optional<std::int32_t> small_constant(Ref ref) const;
  Xbyak::RegExp address_of(const Node& node);
  Xbyak::Address memory_of(Location location);
  template <typename Member>
  Xbyak::RegExp in_state(const Member* member) const {
    return r15 + (reinterpret_cast<const char*>(member) - reinterpret_cast<const char*>(&state_));
  }

  const Graph& graph_;
  CompiledCode& code_;
  State& state_;
  RegisterAllocator allocator_;
  bool final_walk_ = false;
  BlockIndex next_block_ = 0;
  Ref doubled_ = 0;                      // The index of which r11 holds twice the value.
  std::vector<BlockIndex> forwards_to_;  // For blocks that turned out to be a bare jump.
  std::deque<Xbyak::Label> labels_;      // The first ones are the blocks'.
  Xbyak::Label* exit_path_ = nullptr;
  std::map<std::int64_t, Xbyak::Label*> constants_;
  std::deque<std::pair<Xbyak::Label*, std::function<void()>>> side_paths_;
};

}  // namespace ember::jit

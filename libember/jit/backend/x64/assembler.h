// Writes x86-64 through Xbyak, and adds what it takes to move values and to call C++. It knows
// nothing of graphs.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "jit/backend/x64/registers.h"

namespace ember::jit::x64 {

// The processor's own condition codes. Each is followed by its opposite.
enum class Flags : std::uint8_t {
  below = 0x2,
  not_below,
  equal,
  not_equal,
  not_above,
  above,
  negative,
  not_negative,
  unordered,
  ordered,
  less,
  not_less,
  at_most,
  not_at_most,
};

class Assembler : public Xbyak::CodeGenerator, public Mover {
public:
  // A place in the code that can be jumped to before it is known. Xbyak's own labels take several
  // allocations each.
  enum class Target : std::uint32_t {};

  // Past the end of the buffer, anything throws Xbyak::Error.
  Assembler(std::span<std::uint8_t> buffer, Workspace& workspace);
  void start_again();
  // Adds the constants, and fills in every jump.
  std::span<const std::uint8_t> finish();

  Target new_target();
  void bind(Target target);
  void jump(Target target);
  void jump_if(Flags flags, Target target);
  void move_if(Flags flags, const Xbyak::Reg64& to, const Xbyak::Reg64& from);

  // It may use rax.
  void move(ValueLocation to, ValueLocation from) override;
  // Calls `write` with a spill slot, or with a constant in memory, for one instruction that has no
  // immediate operand.
  template <typename Write>
  void with_memory(ValueLocation location, Write write) {
    if (location.kind == ValueLocation::Kind::spill_slot)
      return write(in_workspace(&workspace_.spill_slots[location.value]));
    write(qword[rip + 0]);
    refer_to(constant_target(location.value));
  }

  // Both keep the values that are `live`. A helper's result is left in rax, and the other's in
  // xmm15.
  void call_helper(const void* helper, std::span<const ValueLocation> arguments,
                   const RegisterFile& live);
  void call_pure(const void* function, std::span<const ValueLocation> arguments,
                 const RegisterFile& live);
  // Saves every register that may hold a value, for an exit.
  void save_all_registers();

private:
  // The last four bytes of an instruction, which are to hold the distance to a target.
  struct Reference {
    std::size_t end;
    Target target;
  };

  Xbyak::Address in_workspace(const std::uint64_t* member) const;
  void refer_to(Target target) { references_.push_back({getSize(), target}); }
  Target constant_target(std::int64_t bits);
  void transfer_saved(int number, bool saving);
  void transfer_live(const RegisterFile& live, bool saving);
  void call_with(const void* function, Moves arguments, const Xbyak::Reg64& also_kept);

  Workspace& workspace_;
  Vector<std::optional<std::uint32_t>> offsets_;  // By target.
  Vector<Reference> references_;
  SortedMap<std::int64_t, Target> constants_;
};

}  // namespace ember::jit::x64

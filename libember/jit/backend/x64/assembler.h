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
  // Adds the constants, and fills in every jump.
  std::span<const std::uint8_t> finish();

  Target new_target();
  // These three tidy the jumps as they go: none leads to the next instruction or to another jump,
  // and no conditional one merely skips another. So the code may get shorter.
  // `bind` gives the offset at which its padding begins.
  std::size_t bind(Target target, std::size_t alignment = 1);
  void jump(Target target);
  void jump_if(Flags flags, Target target);
  // Once the code is finished.
  std::size_t offset_of(Target target) const;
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
    refer_to(constant_target(location.value), Reference::Kind::constant);
  }

  // Both keep the fuel, and the registers that are `kept`. A helper's result is left in rax, and
  // the other's in xmm15.
  void call_helper(const void* helper, std::span<const ValueLocation> arguments,
                   RegisterMask kept = 0);
  void call_pure(const void* function, std::span<const ValueLocation> arguments);
  // Saves every register that may hold a value, for an exit.
  void save_all_registers();

private:
  // The last four bytes of an instruction, which are to hold the distance to a target.
  struct Reference {
    enum class Kind : std::uint8_t { jump, conditional_jump, constant };

    std::uint32_t end;
    Target target;
    Kind kind;
  };
  struct Place {
    std::optional<std::uint32_t> offset;
    std::optional<Target> same_as;
  };

  Place& place_of(Target target) { return places_[static_cast<std::size_t>(target)]; }
  Target resolved(Target target) const;
  // The last instruction, if it is of this kind and no target is bound after it.
  Reference* last_jump(Reference::Kind kind);
  void write_jump(Target target);
  void invert(Reference& conditional_jump, Target target);
  Xbyak::Address in_workspace(const std::uint64_t* member) const;
  void refer_to(Target target, Reference::Kind kind) {
    references_.push_back({static_cast<std::uint32_t>(getSize()), target, kind});
  }
  Target constant_target(std::int64_t bits);
  void transfer_saved(int number, bool saving);
  void call_with(const void* function, Moves arguments, const Xbyak::Reg64& also_kept);

  Workspace& workspace_;
  Vector<Place> places_;  // By target.
  Vector<Target> bound_;  // In the order of their offsets.
  Vector<Reference> references_;
  SortedMap<std::int64_t, Target> constants_;
};

}  // namespace ember::jit::x64

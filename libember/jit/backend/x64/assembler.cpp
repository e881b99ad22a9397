// Jumps, moves and calls.
#include "jit/backend/x64/assembler.h"

namespace ember::jit::x64 {
namespace {

using Xbyak::Reg64;
using Xbyak::Xmm;

bool is_float(ValueLocation location) {
  return location.is_register() && location.value >= first_float_register;
}
Reg64 word_in(ValueLocation location) { return Reg64(static_cast<int>(location.value)); }
Xmm float_in(ValueLocation location) {
  return Xmm(static_cast<int>(location.value) - first_float_register);
}

}  // namespace

Assembler::Assembler(std::span<std::uint8_t> buffer, Workspace& workspace)
    : CodeGenerator(buffer.size(), buffer.data()),
      Mover(second_scratch_register),
      workspace_(workspace) {}

void Assembler::start_again() {
  resetSize();
  offsets_.clear();
  references_.clear();
  constants_.clear();
}

std::span<const std::uint8_t> Assembler::finish() {
  constexpr std::uint8_t breakpoint = 0xcc;
  while (getSize() % 8 != 0) db(breakpoint);
  for (const auto& [bits, target] : constants_) {
    bind(target);
    dq(bits);
  }
  for (const auto [end, target] : references_) {
    const auto offset = offsets_[static_cast<std::size_t>(target)];
    assert(offset.has_value());
    rewrite(end - 4, *offset - end, 4);
  }
  return {getCode(), getSize()};
}

Assembler::Target Assembler::new_target() {
  offsets_.emplace_back();
  return static_cast<Target>(offsets_.size() - 1);
}

void Assembler::bind(Target target) {
  offsets_[static_cast<std::size_t>(target)] = static_cast<std::uint32_t>(getSize());
}

Assembler::Target Assembler::constant_target(std::int64_t bits) {
  const auto found = constants_.find(bits);
  return found != constants_.end() ? found->second : constants_[bits] = new_target();
}

// A jump takes the same room wherever it goes, so that both walks agree on every offset.
void Assembler::jump(Target target) {
  db(0xe9);
  dd(0);
  refer_to(target);
}

void Assembler::jump_if(Flags flags, Target target) {
  db(0x0f);
  db(0x80 | static_cast<int>(flags));
  dd(0);
  refer_to(target);
}

void Assembler::move_if(Flags flags, const Reg64& to, const Reg64& from) {
  cmovo(to, from);
  // The condition is the low half of the opcode, which comes just before the operands' byte.
  rewrite(getSize() - 2, 0x40 | static_cast<int>(flags), 1);
}

Xbyak::Address Assembler::in_workspace(const std::uint64_t* member) const {
  return qword[Reg64(workspace_register) + (reinterpret_cast<const char*>(member) -
                                            reinterpret_cast<const char*>(&workspace_))];
}

void Assembler::move(ValueLocation to, ValueLocation from) {
  using Xbyak::Address;
  if (is_float(to)) {
    if (is_float(from)) return vmovaps(float_in(to), float_in(from));
    if (from.is_register()) return vmovq(float_in(to), word_in(from));
    return with_memory(from, [&](const Address& source) { vmovsd(float_in(to), source); });
  }
  if (to.is_register()) {
    if (from.kind == ValueLocation::Kind::constant) return mov(word_in(to), from.value);
    if (is_float(from)) return vmovq(word_in(to), float_in(from));
    if (from.is_register()) return mov(word_in(to), word_in(from));
    return with_memory(from, [&](const Address& source) { mov(word_in(to), source); });
  }
  assert(to.kind == ValueLocation::Kind::spill_slot);
  if (!from.is_register()) move(ValueLocation::in_register(scratch_register), from);
  with_memory(to, [&](const Address& slot) {
    is_float(from) ? vmovsd(slot, float_in(from))
                   : mov(slot, from.is_register() ? word_in(from) : rax);
  });
}

void Assembler::transfer_saved(int number, bool saving) {
  const Xbyak::Address place = in_workspace(&workspace_.saved_registers[number]);
  const ValueLocation location = ValueLocation::in_register(number);
  if (is_float(location))
    return saving ? vmovsd(place, float_in(location)) : vmovsd(float_in(location), place);
  saving ? mov(place, word_in(location)) : mov(word_in(location), place);
}

void Assembler::transfer_live(const RegisterFile& live, bool saving) {
  visit_occupied(live, [&](int number) {
    if (!survives_calls(number)) transfer_saved(number, saving);
  });
}

void Assembler::save_all_registers() {
  for (const int number : word_registers) transfer_saved(number, true);
  for (const int number : float_registers) transfer_saved(number, true);
  for (const int number : {base_register, thread_register}) transfer_saved(number, true);
}

// Three pushes also align the stack for the call.
void Assembler::call_with(const void* function, Moves arguments, const Reg64& also_kept) {
  for (const Reg64& kept : {also_kept, Reg64(thread_register), Reg64(base_register)}) push(kept);
  move_together(std::move(arguments));
  mov(rax, reinterpret_cast<std::uint64_t>(function));
  call(rax);
  for (const Reg64& kept : {Reg64(base_register), Reg64(thread_register), also_kept}) pop(kept);
}

// A helper may charge, so the fuel is in the meter meanwhile.
void Assembler::call_helper(const void* helper, std::span<const ValueLocation> arguments,
                            const RegisterFile& live) {
  Moves moves = {{ValueLocation::in_register(argument_registers[0]),
                  ValueLocation::in_register(workspace_register)}};
  for (std::size_t index = 0; index < arguments.size(); ++index)
    moves.push_back({ValueLocation::in_register(argument_registers[index + 1]), arguments[index]});
  transfer_live(live, true);
  mov(r11, reinterpret_cast<std::uint64_t>(&workspace_.state.meter.fuel));
  mov(qword[r11], Reg64(fuel_register));
  call_with(helper, std::move(moves), r11);
  mov(Reg64(fuel_register), qword[r11]);
  transfer_live(live, false);
}

void Assembler::call_pure(const void* function, std::span<const ValueLocation> arguments,
                          const RegisterFile& live) {
  Moves moves;
  for (const ValueLocation& argument : arguments)
    moves.push_back(
        {ValueLocation::in_register(first_float_register + static_cast<int>(moves.size())),
         argument});
  transfer_live(live, true);
  call_with(function, std::move(moves), Reg64(fuel_register));
  vmovaps(xmm15, xmm0);
  transfer_live(live, false);
}

}  // namespace ember::jit::x64

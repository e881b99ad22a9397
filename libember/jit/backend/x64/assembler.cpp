// Jumps, moves and calls.
#include "jit/backend/x64/assembler.h"

namespace ember::jit::x64 {
namespace {

using Xbyak::Reg64;
using Xbyak::Xmm;

constexpr std::size_t jump_size = 5;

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

std::span<const std::uint8_t> Assembler::finish() {
  constexpr std::uint8_t breakpoint = 0xcc;
  while (getSize() % 8 != 0) db(breakpoint);
  for (const auto& [bits, target] : constants_) {
    place_of(target).offset = static_cast<std::uint32_t>(getSize());
    dq(bits);
  }
  for (const auto [end, target, kind] : references_) rewrite(end - 4, offset_of(target) - end, 4);
  return {getCode(), getSize()};
}

Assembler::Target Assembler::new_target() {
  places_.emplace_back();
  return static_cast<Target>(places_.size() - 1);
}

Assembler::Target Assembler::resolved(Target target) const {
  while (const auto other = places_[static_cast<std::size_t>(target)].same_as) target = *other;
  return target;
}

std::size_t Assembler::offset_of(Target target) const {
  const auto offset = places_[static_cast<std::size_t>(resolved(target))].offset;
  assert(offset.has_value());
  return *offset;
}

Assembler::Reference* Assembler::last_jump(Reference::Kind kind) {
  if (references_.empty() || (!bound_.empty() && place_of(bound_.back()).offset == getSize()))
    return nullptr;
  Reference& last = references_.back();
  return last.end == getSize() && last.kind == kind ? &last : nullptr;
}

// The condition is the low half of the byte before the distance.
void Assembler::invert(Reference& conditional_jump, Target target) {
  const std::size_t opcode = conditional_jump.end - 5;
  rewrite(opcode, getCode()[opcode] ^ 1, 1);
  conditional_jump.target = target;
}

std::size_t Assembler::bind(Target target, std::size_t alignment) {
  if (const Reference* last = last_jump(Reference::Kind::jump)) {
    // It is taken back, and written again if it is still needed.
    const Target onward = resolved(last->target);
    references_.pop_back();
    setSize(getSize() - jump_size);
    if (onward != target) {
      Reference* skip = last_jump(Reference::Kind::conditional_jump);
      skip != nullptr&& resolved(skip->target) == target ? invert(*skip, onward)
                                                         : write_jump(onward);
    }
  }
  const std::size_t unpadded = getSize();
  nop(-unpadded % alignment);
  place_of(target).offset = static_cast<std::uint32_t>(getSize());
  bound_.push_back(target);
  return unpadded;
}

Assembler::Target Assembler::constant_target(std::int64_t bits) {
  const auto found = constants_.find(bits);
  return found != constants_.end() ? found->second : constants_[bits] = new_target();
}

// Every jump has four bytes for its distance, since that is not known yet.
void Assembler::write_jump(Target target) {
  db(0xe9);
  dd(0);
  refer_to(target, Reference::Kind::jump);
}

void Assembler::jump(Target target) {
  // What leads here may as well go straight on.
  for (; !bound_.empty() && place_of(bound_.back()).offset == getSize(); bound_.pop_back()) {
    assert(resolved(target) != bound_.back());
    place_of(bound_.back()).same_as = target;
  }
  if (last_jump(Reference::Kind::jump) != nullptr) return;
  // The way round a loop is the likely one, and should take one jump rather than two.
  Reference* last = last_jump(Reference::Kind::conditional_jump);
  if (last != nullptr && place_of(resolved(target)).offset &&
      !place_of(resolved(last->target)).offset) {
    const Target other = last->target;
    invert(*last, target);
    target = other;
  }
  write_jump(target);
}

void Assembler::jump_if(Flags flags, Target target) {
  db(0x0f);
  db(0x80 | static_cast<int>(flags));
  dd(0);
  refer_to(target, Reference::Kind::conditional_jump);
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

void Assembler::save_all_registers() {
  for (const int number : word_registers) transfer_saved(number, true);
  for (const int number : float_registers) transfer_saved(number, true);
}

// The push also aligns the stack for the call.
void Assembler::call_with(const void* function, Moves arguments, const Reg64& also_kept) {
  push(also_kept);
  move_together(std::move(arguments));
  if (workspace_.notes_helper_calls) {
    lea(rax, ptr[rip]);
    mov(in_workspace(&workspace_.helper_caller), rax);
  }
  mov(rax, reinterpret_cast<std::uint64_t>(function));
  call(rax);
  if (workspace_.notes_helper_calls) mov(in_workspace(&workspace_.helper_caller), 0);
  pop(also_kept);
}

// A helper may charge, so the fuel is in the meter meanwhile.
void Assembler::call_helper(const void* helper, std::span<const ValueLocation> arguments,
                            RegisterMask kept) {
  Moves moves = {{ValueLocation::in_register(argument_registers[0]),
                  ValueLocation::in_register(workspace_register)}};
  for (std::size_t index = 0; index < arguments.size(); ++index)
    moves.push_back({ValueLocation::in_register(argument_registers[index + 1]), arguments[index]});
  visit_registers(kept & overwritten_by_calls, [&](int number) { transfer_saved(number, true); });
  mov(r11, reinterpret_cast<std::uint64_t>(&workspace_.state.meter.fuel));
  mov(qword[r11], Reg64(fuel_register));
  call_with(helper, std::move(moves), r11);
  mov(Reg64(fuel_register), qword[r11]);
  visit_registers(kept & overwritten_by_calls, [&](int number) { transfer_saved(number, false); });
}

void Assembler::call_pure(const void* function, std::span<const ValueLocation> arguments) {
  Moves moves;
  for (const ValueLocation& argument : arguments)
    moves.push_back(
        {ValueLocation::in_register(first_float_register + static_cast<int>(moves.size())),
         argument});
  call_with(function, std::move(moves), Reg64(fuel_register));
  vmovaps(xmm15, xmm0);
}

}  // namespace ember::jit::x64

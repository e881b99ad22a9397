// Machine code for arithmetic, tests and memory.
#include <cstddef>
#include <utility>

#include "jit/emitter.h"
#include "jit/helpers.h"

namespace ember::jit {

using Xbyak::Label;
using Xbyak::Operand;
using Xbyak::Reg64;
using Xbyak::RegExp;
using Xbyak::Xmm;

Reg64 Emitter::word_result(int hint) {
  allocator_.release_inputs();
  return Reg64(allocator_.define(hint));
}

Xmm Emitter::real_result(int hint) {
  allocator_.release_inputs();
  return Xmm(allocator_.define(hint + first_real_register) - first_real_register);
}

std::optional<std::int32_t> Emitter::small_constant(Ref ref) const {
  const std::int64_t value = graph_[ref].immediate;
  if (!graph_.is_constant(ref) || value != static_cast<std::int32_t>(value)) return std::nullopt;
  return static_cast<std::int32_t>(value);
}

template <typename Write>
void Emitter::with_operand(Ref ref, const Write& write) {
  const Location location = allocator_.locate(ref);
  if (!location.is_register()) return write(memory_of(location));
  graph_[ref].type == Type::real ? write(real(ref)) : write(word(ref));
}

RegExp Emitter::address_of(const Node& node) {
  const RegExp address = word(node.inputs[0]) + node.immediate;
  if (node.inputs[1] == 0) return address;
  if (node.scale <= 8) return address + word(node.inputs[1]) * node.scale;
  // A value is sixteen bytes, and an address can scale by only eight.
  if (std::exchange(doubled_, node.inputs[1]) != node.inputs[1]) {
    const Reg64 index = word(node.inputs[1]);
    lea(r11, ptr[index + index]);
  }
  return address + r11 * 8;
}

void Emitter::emit_word_arithmetic(const Node& node) {
  const Operation operation = node.operation;
  const Reg64 left = word(node.inputs[0]);
  const auto constant = small_constant(node.inputs[1]);
  const Reg64 right = constant ? left : word(node.inputs[1]);
  const Reg64 result = word_result(left.getIdx());
  if (operation == Operation::add) {
    return lea(result, ptr[constant ? left + *constant : left + right]);
  }
  if (operation == Operation::multiply && constant) return imul(result, left, *constant);
  if (!constant) {
    if (operation == Operation::shift_left) return shlx(result, left, right);
    if (operation == Operation::shift_right) return shrx(result, left, right);
    if (operation == Operation::shift_signed) return sarx(result, left, right);
  }

  const Reg64 work = !constant && result == right && result != left ? rax : result;
  if (work != left) mov(work, left);
  switch (operation) {
    case Operation::subtract: constant ? sub(work, *constant) : sub(work, right); break;
    case Operation::multiply: imul(work, right); break;
    case Operation::bit_and: constant ? and_(work, *constant) : and_(work, right); break;
    case Operation::bit_or: constant ? or_(work, *constant) : or_(work, right); break;
    case Operation::bit_xor: constant ? xor_(work, *constant) : xor_(work, right); break;
    case Operation::shift_left: shl(work, *constant & 63); break;
    case Operation::shift_right: shr(work, *constant & 63); break;
    default: sar(work, *constant & 63); break;
  }
  if (work != result) mov(result, work);
}

// Both need rdx, where the base lives.
void Emitter::emit_wide_arithmetic(const Node& node) {
  const Reg64 right = word(node.inputs[1]);
  move(Location::in_register(scratch_register), allocator_.locate(node.inputs[0]));
  mov(r11, rdx);
  if (node.operation == Operation::divide) {
    xor_(edx, edx);
    div(right);
  } else {
    mul(right);
  }
  mov(word_result(), node.operation == Operation::divide ? rax : rdx);
  mov(rdx, r11);
}

void Emitter::emit_real_arithmetic(const Node& node) {
  const Xmm left = real(node.inputs[0]);
  with_operand(node.inputs[1], [&](const Operand& right) {
    const Xmm result = real_result(left.getIdx());
    switch (node.operation) {
      case Operation::add: return vaddsd(result, left, right);
      case Operation::subtract: return vsubsd(result, left, right);
      case Operation::multiply: return vmulsd(result, left, right);
      case Operation::divide: return vdivsd(result, left, right);
      default:
        // The packed forms would read sixteen bytes of memory.
        right.isMEM() ? vmovsd(xmm15, right.getAddress()) : vmovaps(xmm15, right);
        return node.operation == Operation::bit_and ? vandpd(result, left, xmm15)
                                                    : vxorpd(result, left, xmm15);
    }
  });
}

void Emitter::emit_multiply_subtract(const Node& node) {
  move(Location::in_register(real_scratch_register), allocator_.locate(node.inputs[2]));
  const Xmm left = real(node.inputs[0]);
  with_operand(node.inputs[1], [&](const Operand& right) { vfnmadd231sd(xmm15, left, right); });
  vmovaps(real_result(), xmm15);
}

void Emitter::emit_unary(const Node& node) {
  if (graph_[node.inputs[0]].type == Type::word) {
    const Reg64 input = word(node.inputs[0]);
    const Xmm result = real_result();
    if (node.operation == Operation::reinterpret) return vmovq(result, input);
    vxorps(result, result, result);  // Or the conversion would wait for the old contents.
    return vcvtsi2sd(result, result, input);
  }
  const Xmm input = real(node.inputs[0]);
  switch (node.operation) {
    case Operation::reinterpret: return vmovq(word_result(), input);
    case Operation::truncate: return vcvttsd2si(word_result(), input);
    case Operation::square_root: return vsqrtsd(real_result(), input, input);
    default:
      return vroundsd(real_result(), input, input, static_cast<std::uint8_t>(8 | node.immediate));
  }
}

Emitter::Flags Emitter::compare(const Node& node) {
  const Node& first = graph_[node.inputs[0]];
  const Ref second = node.inputs[1];
  if (first.type == Type::real) {
    // With the operands swapped, "above" is "less" and is false for NaN.
    const Xmm right = real(second);
    with_operand(node.inputs[0], [&](const Operand& left) { vucomisd(right, left); });
    return {node.condition, true};
  }
  const bool tests_bits = node.condition >= Condition::shares_bits;
  const auto constant = small_constant(second);
  const auto against = [&](const Operand& left) {
    if (constant) return tests_bits ? test(left, *constant) : cmp(left, *constant);
    if (graph_.is_constant(second)) mov(rax, graph_[second].immediate);
    const Reg64 right = graph_.is_constant(second) ? rax : word(second);
    tests_bits ? test(left, right) : cmp(left, right);
  };
  if (first.fused && first.operation == Operation::add) {
    lea(rax, ptr[word(first.inputs[0]) + graph_[first.inputs[1]].immediate]);
    with_operand(second, [&](const Operand& right) { cmp(rax, right); });
  } else if (first.fused) {
    against(Xbyak::AddressFrame(first.width * 8)[address_of(first)]);
  } else if (!constant && !tests_bits && !graph_.is_constant(second)) {
    const Reg64 left = word(node.inputs[0]);
    with_operand(second, [&](const Operand& right) { cmp(left, right); });
  } else {
    against(word(node.inputs[0]));
  }
  return {node.condition, false};
}

void Emitter::jump_if(Flags flags, bool holds, const Label& target) {
  const Condition condition = holds ? flags.condition : (!Test{flags.condition, 0, 0}).condition;
  switch (condition) {
    case Condition::equal:
      if (flags.of_reals) {
        Label& unordered = new_label();
        jp(unordered, T_SHORT);
        je(target);
        return L(unordered);
      }
      return je(target);
    case Condition::not_equal:
      if (flags.of_reals) jp(target);
      return jne(target);
    case Condition::less: return flags.of_reals ? ja(target) : jl(target);
    case Condition::not_less: return flags.of_reals ? jbe(target) : jge(target);
    case Condition::at_most: return flags.of_reals ? jae(target) : jle(target);
    case Condition::not_at_most: return flags.of_reals ? jb(target) : jg(target);
    case Condition::below: return jb(target);
    case Condition::not_below: return jae(target);
    case Condition::above: return ja(target);
    case Condition::not_above: return jbe(target);
    case Condition::shares_bits: return jnz(target);
    case Condition::shares_no_bits: return jz(target);
  }
}

// Only the conditions that translation selects on are here, and never equality of doubles.
void Emitter::emit_select(const Node& node) {
  const Flags flags = compare(node);
  const Reg64 chosen = word(node.inputs[2]);
  move(Location::in_register(scratch_register), allocator_.locate(node.inputs[3]));
  switch (flags.condition) {
    case Condition::equal: cmove(rax, chosen); break;
    case Condition::less: flags.of_reals ? cmova(rax, chosen) : cmovl(rax, chosen); break;
    case Condition::at_most: flags.of_reals ? cmovae(rax, chosen) : cmovle(rax, chosen); break;
    case Condition::below: cmovb(rax, chosen); break;
    default: throw DiagnosticError({DiagnosticKind::internal, "the JIT cannot select on this"});
  }
  mov(word_result(), rax);
}

void Emitter::emit_load(const Node& node) {
  const RegExp address = address_of(node);
  if (node.type == Type::real) return vmovsd(real_result(), qword[address]);
  const Reg64 result = word_result();
  switch (node.width) {
    case 1: return movzx(result.cvt32(), byte[address]);
    case 2: return movsx(result, Xbyak::CodeGenerator::word[address]);
    case 4: return mov(result.cvt32(), dword[address]);
    default: return mov(result, qword[address]);
  }
}

void Emitter::emit_store(const Node& node) {
  const Ref value = node.inputs[2];
  const Xbyak::Address place = Xbyak::AddressFrame(node.width * 8)[address_of(node)];
  if (const auto constant = small_constant(value)) return mov(place, *constant);
  if (graph_.is_constant(value)) {
    mov(rax, graph_[value].immediate);
    return mov(place, rax.changeBit(node.width * 8));
  }
  if (graph_[value].type == Type::real) return vmovsd(place, real(value));
  mov(place, word(value).changeBit(node.width * 8));
}

void Emitter::emit_metamethods(const Node& node) {
  const Reg64 table = word(node.inputs[0]);
  Label& done = new_label();
  xor_(eax, eax);
  test(table, table);
  jz(done, T_SHORT);
  mov(rax, qword[table + offsetof(Table, shape)]);
  mov(eax, dword[rax + offsetof(Shape, metamethods)]);
  L(done);
  mov(word_result(), rax);
}

void Emitter::emit_allocate(Ref ref, const Node& node) {
  const std::size_t size_class = Allocator::size_class(node.immediate);
  const Allocator::Run& run = state_.heap.allocator.runs[size_class];
  Label& exit = exit_label(ref);
  Label& again = new_label();
  L(again);
  mov(rax, qword[in_state(&run.cursor)]);
  cmp(rax, qword[in_state(&run.limit)]);
  je(side_path([this, &exit, &again, size = node.immediate, live = allocator_.registers()] {
    call_helper(reinterpret_cast<const void*>(helpers::refill), {{Location::Kind::constant, size}},
                live);
    test(eax, eax);
    jnz(again);
    jmp(exit);
  }));
  lea(r11, ptr[rax + Allocator::cell_sizes[size_class]]);
  mov(qword[in_state(&run.cursor)], r11);
  mov(word_result(), rax);
}

void Emitter::emit_barrier(const Node& node) {
  const Reg64 owner = word(node.inputs[0]);
  const Location tag = allocator_.locate(node.inputs[1]);
  const Location payload = allocator_.locate(node.inputs[2]);
  if (tag.kind == Location::Kind::constant && tag.value < static_cast<int>(Tag::string)) return;
  Label& done = new_label();
  cmp(byte[owner + offsetof(Object, needs_barrier)], 0);
  jne(side_path([this, &done, owner, tag, payload, live = allocator_.registers()] {
    const Location scratch = Location::in_register(scratch_register);
    if (tag.kind != Location::Kind::constant) {
      move(scratch, tag);
      cmp(eax, static_cast<int>(Tag::string));
      jb(done);
    }
    move(scratch, payload);
    cmp(byte[rax + offsetof(Object, mark)], 0);
    jne(done);
    call_helper(reinterpret_cast<const void*>(helpers::remember),
                {Location::in_register(owner.getIdx())}, live);
    jmp(done);
  }));
  L(done);
}

}  // namespace ember::jit

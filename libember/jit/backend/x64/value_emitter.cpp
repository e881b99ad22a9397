// Instruction selection, one node at a time.
#include "jit/backend/x64/value_emitter.h"

#include <utility>

namespace ember::jit::x64 {
namespace {

using Xbyak::Operand;
using Xbyak::Reg64;
using Xbyak::RegExp;
using Xbyak::Xmm;
using Xbyak::util::r11;
using Xbyak::util::rax;
using Xbyak::util::rdx;
using Xbyak::util::xmm15;

Flags flags_for_words(Condition condition) {
  switch (condition) {
    case Condition::equal:
    case Condition::shares_no_bits: return Flags::equal;
    case Condition::not_equal:
    case Condition::shares_bits: return Flags::not_equal;
    case Condition::less: return Flags::less;
    case Condition::not_less: return Flags::not_less;
    case Condition::at_most: return Flags::at_most;
    case Condition::not_at_most: return Flags::not_at_most;
    case Condition::below: return Flags::below;
    case Condition::not_below: return Flags::not_below;
    case Condition::above: return Flags::above;
    case Condition::not_above: return Flags::not_above;
  }
  __builtin_unreachable();
}

}  // namespace

Reg64 ValueEmitter::word_result(std::optional<int> preferred) {
  allocator_.release_inputs();
  return Reg64(allocator_.define(preferred));
}

Xmm ValueEmitter::float_result(std::optional<int> preferred) {
  allocator_.release_inputs();
  return Xmm(allocator_.define(preferred.value_or(0) + first_float_register) -
             first_float_register);
}

std::optional<std::int32_t> ValueEmitter::small_constant(Ref ref) const {
  const Node& node = graph_[ref];
  if (node.operation != Operation::constant || !std::in_range<std::int32_t>(node.immediate))
    return std::nullopt;
  return static_cast<std::int32_t>(node.immediate);
}

Reg64 ValueEmitter::word_or_scratch(Ref ref) {
  if (!graph_.is_constant(ref)) return word(ref);
  as_.mov(rax, graph_[ref].immediate);
  return rax;
}

template <typename Write>
void ValueEmitter::with_operand(Ref ref, const Write& write) {
  const ValueLocation location = allocator_.locate(ref);
  if (!location.is_register()) return as_.with_memory(location, write);
  graph_[ref].type == Type::floating ? write(floating(ref)) : write(word(ref));
}

RegExp ValueEmitter::address_of(const Node& node) {
  const RegExp address = word(node.inputs[0]) + node.immediate;
  const Ref index = node.inputs[1];
  if (index == no_input) return address;
  if (node.scale <= 8) return address + word(index) * node.scale;
  // A value is sixteen bytes, and an address can scale by only eight.
  assert(node.scale == 16);
  if (std::exchange(doubled_index_, index) != index) {
    const Reg64 single = word(index);
    as_.lea(r11, as_.ptr[single + single]);
  }
  return address + r11 * 8;
}

void ValueEmitter::emit_binary(const Node& node) {
  if (node.type == Type::floating) return emit_float_arithmetic(node);
  const bool is_wide =
      node.operation == Operation::divide || node.operation == Operation::multiply_high;
  is_wide ? emit_wide_arithmetic(node) : emit_word_arithmetic(node);
}

void ValueEmitter::emit_word_arithmetic(const Node& node) {
  const Operation operation = node.operation;
  const Reg64 left = word(node.inputs[0]);
  const auto constant = small_constant(node.inputs[1]);
  const Reg64 right = constant ? left : word_or_scratch(node.inputs[1]);
  const Reg64 result = word_result(left.getIdx());
  // These have forms with three operands.
  if (operation == Operation::add)
    return as_.lea(result, as_.ptr[constant ? left + *constant : left + right]);
  if (operation == Operation::multiply && constant) return as_.imul(result, left, *constant);
  if (!constant) {
    if (operation == Operation::shift_left) return as_.shlx(result, left, right);
    if (operation == Operation::shift_right) return as_.shrx(result, left, right);
    if (operation == Operation::shift_signed) return as_.sarx(result, left, right);
  }

  const Reg64 work = !constant && result == right && result != left ? rax : result;
  if (work != left) as_.mov(work, left);
  switch (operation) {
    case Operation::subtract: constant ? as_.sub(work, *constant) : as_.sub(work, right); break;
    case Operation::multiply: as_.imul(work, right); break;
    case Operation::bit_and: constant ? as_.and_(work, *constant) : as_.and_(work, right); break;
    case Operation::bit_or: constant ? as_.or_(work, *constant) : as_.or_(work, right); break;
    case Operation::bit_xor: constant ? as_.xor_(work, *constant) : as_.xor_(work, right); break;
    case Operation::shift_left: as_.shl(work, *constant & 63); break;
    case Operation::shift_right: as_.shr(work, *constant & 63); break;
    default: assert(operation == Operation::shift_signed); as_.sar(work, *constant & 63);
  }
  if (work != result) as_.mov(result, work);
}

// Both overwrite rdx, so what it holds waits in r11.
void ValueEmitter::emit_wide_arithmetic(const Node& node) {
  const bool divides = node.operation == Operation::divide;
  const Reg64 right = word(node.inputs[1]);
  as_.move(ValueLocation::in_register(scratch_register), allocator_.locate(node.inputs[0]));
  forget_scratch();
  as_.mov(r11, rdx);
  if (divides) {
    as_.xor_(rdx.cvt32(), rdx.cvt32());
    as_.div(right == rdx ? r11 : right);
  } else {
    as_.mul(right);
    as_.mov(rax, rdx);
  }
  as_.mov(rdx, r11);
  as_.mov(word_result(), rax);
}

void ValueEmitter::emit_float_arithmetic(const Node& node) {
  const Operation operation = node.operation;
  const Xmm left = floating(node.inputs[0]);
  if (operation == Operation::bit_and || operation == Operation::bit_xor) {
    // These have only packed forms, which would read sixteen bytes of memory.
    as_.move(ValueLocation::in_register(float_scratch_register), allocator_.locate(node.inputs[1]));
    const Xmm result = float_result(left.getIdx());
    return operation == Operation::bit_and ? as_.vandpd(result, left, xmm15)
                                           : as_.vxorpd(result, left, xmm15);
  }
  with_operand(node.inputs[1], [&](const Operand& right) {
    const Xmm result = float_result(left.getIdx());
    if (operation == Operation::add) return as_.vaddsd(result, left, right);
    if (operation == Operation::subtract) return as_.vsubsd(result, left, right);
    if (operation == Operation::multiply) return as_.vmulsd(result, left, right);
    if (operation == Operation::minimum) return as_.vminsd(result, left, right);
    if (operation == Operation::maximum) return as_.vmaxsd(result, left, right);
    assert(operation == Operation::divide);
    as_.vdivsd(result, left, right);
  });
}

void ValueEmitter::emit_multiply_subtract(const Node& node) {
  as_.move(ValueLocation::in_register(float_scratch_register), allocator_.locate(node.inputs[2]));
  const Xmm left = floating(node.inputs[0]);
  with_operand(node.inputs[1], [&](const Operand& right) { as_.vfnmadd231sd(xmm15, left, right); });
  as_.vmovaps(float_result(), xmm15);
}

void ValueEmitter::emit_unary(const Node& node) {
  const Operation operation = node.operation;
  if (graph_[node.inputs[0]].type == Type::word) {
    const Reg64 input = word(node.inputs[0]);
    const Xmm result = float_result();
    if (operation == Operation::reinterpret) return as_.vmovq(result, input);
    assert(operation == Operation::to_float);
    as_.vxorps(result, result, result);  // Or the conversion would wait for the old contents.
    return as_.vcvtsi2sd(result, result, input);
  }
  const Xmm input = floating(node.inputs[0]);
  if (operation == Operation::reinterpret) return as_.vmovq(word_result(), input);
  if (operation == Operation::truncate) return as_.vcvttsd2si(word_result(), input);
  if (operation == Operation::square_root) return as_.vsqrtsd(float_result(), input, input);
  assert(operation == Operation::floor || operation == Operation::ceiling);
  constexpr std::uint8_t quietly_down = 9;
  constexpr std::uint8_t quietly_up = 10;
  as_.vroundsd(float_result(), input, input,
               operation == Operation::floor ? quietly_down : quietly_up);
}

// A jump, since a value mostly keeps its type, and choosing would make every use wait for both.
void ValueEmitter::emit_convert_if(const Node& node) {
  const Reg64 selector = word(node.inputs[0]);
  const Reg64 bits = word(node.inputs[1]);
  const Xmm result = float_result();
  const Assembler::Target done = as_.new_target();
  as_.vmovq(result, bits);
  as_.cmp(selector, static_cast<std::int32_t>(node.immediate));
  as_.jump_if(Flags::not_equal, done);
  as_.vcvtsi2sd(result, result, bits);
  as_.bind(done);
}

void ValueEmitter::emit_broadcast(const Node& node) {
  as_.move(ValueLocation::in_register(float_scratch_register), allocator_.locate(node.inputs[0]));
  as_.vbroadcastsd(vector_result(), xmm15);
}

void ValueEmitter::emit_vector(const Node& node) {
  const Operation operation = node.operation;
  if (operation == Operation::broadcast) return emit_broadcast(node);
  if (operation == Operation::load || operation == Operation::store) {
    const Xbyak::Address place = as_.yword[address_of(node)];
    return operation == Operation::load ? as_.vmovupd(vector_result(), place)
                                        : as_.vmovupd(place, vector(node.inputs[2]));
  }
  const Xbyak::Ymm left = vector(node.inputs[0]);
  if (operation == Operation::square_root) return as_.vsqrtpd(vector_result(), left);
  const Xbyak::Ymm right = vector(node.inputs[1]);
  const Xbyak::Ymm result = vector_result();
  const bool of_words = node.type == Type::word;
  switch (operation) {
    case Operation::add:
      return of_words ? as_.vpaddq(result, left, right) : as_.vaddpd(result, left, right);
    case Operation::subtract:
      return of_words ? as_.vpsubq(result, left, right) : as_.vsubpd(result, left, right);
    case Operation::multiply: return as_.vmulpd(result, left, right);
    case Operation::divide: return as_.vdivpd(result, left, right);
    case Operation::bit_and: return as_.vandpd(result, left, right);
    case Operation::bit_or: return as_.vorpd(result, left, right);
    default: assert(operation == Operation::bit_xor); as_.vxorpd(result, left, right);
  }
}

// With the operands exchanged, `above` means `less`, and is false for NaN.
Comparison ValueEmitter::compare_floats(const Node& node) {
  const Xmm right = floating(node.inputs[1]);
  with_operand(node.inputs[0], [&](const Operand& left) { as_.vucomisd(right, left); });
  const bool negated = is_negation(node.condition);
  const Condition condition = negated ? opposite(node.condition) : node.condition;
  const Comparison comparison = condition == Condition::equal ? Comparison{Flags::equal, true}
                                : condition == Condition::less
                                    ? Comparison{Flags::above, false}
                                    : Comparison{Flags::not_below, false};
  return negated ? !comparison : comparison;
}

Comparison ValueEmitter::compare(const Node& node) {
  const Node& first = graph_[node.inputs[0]];
  if (first.type == Type::floating) return compare_floats(node);
  const Ref second = node.inputs[1];
  const bool of_bits = tests_bits(node.condition);
  const auto against = [&](const Operand& left) {
    if (const auto constant = small_constant(second))
      return of_bits ? as_.test(left, *constant) : as_.cmp(left, *constant);
    const Reg64 right = word_or_scratch(second);
    of_bits ? as_.test(left, right) : as_.cmp(left, right);
  };
  const auto against_operand = [&](const Reg64& left) {
    with_operand(second, [&](const Operand& right) { as_.cmp(left, right); });
  };
  if (first.fused && first.operation == Operation::add) {
    as_.lea(rax, as_.ptr[word(first.inputs[0]) + graph_[first.inputs[1]].immediate]);
    against_operand(rax);
  } else if (first.fused) {
    against(Xbyak::AddressFrame(first.width * 8)[address_of(first)]);
  } else if (!of_bits && !graph_.is_constant(second)) {
    against_operand(word(node.inputs[0]));
  } else {
    against(word(node.inputs[0]));
  }
  return {flags_for_words(node.condition), false};
}

// One choice is put in the result's register, and the other replaces it if it should.
void ValueEmitter::emit_select(const Node& node) {
  Comparison comparison = compare(node);
  assert(!comparison.minds_nan);
  Ref usual = node.inputs[3];
  Ref replacement = node.inputs[2];
  const auto is_in_register = [&](Ref ref) { return allocator_.locate(ref).is_register(); };
  if (!is_in_register(usual) && is_in_register(replacement)) {
    std::swap(usual, replacement);
    comparison = !comparison;
  }
  const ValueLocation from = allocator_.locate(usual);
  ValueLocation other = allocator_.locate(replacement);
  const Reg64 result =
      word_result(from.is_register() ? std::optional(static_cast<int>(from.value)) : std::nullopt);
  const ValueLocation to = ValueLocation::in_register(result.getIdx());
  if (!other.is_register() || other == to) {
    as_.move(ValueLocation::in_register(scratch_register), other);
    other = ValueLocation::in_register(scratch_register);
  }
  if (from != to) as_.move(to, from);
  as_.move_if(comparison.flags, result, Reg64(static_cast<int>(other.value)));
}

void ValueEmitter::emit_load(const Node& node) {
  const RegExp address = address_of(node);
  if (node.type == Type::floating) return as_.vmovsd(float_result(), as_.qword[address]);
  const Reg64 result = word_result();
  switch (node.width) {
    case 1: return as_.movzx(result.cvt32(), as_.byte[address]);
    case 2: return as_.movsx(result, as_.word[address]);
    case 4: return as_.mov(result.cvt32(), as_.dword[address]);
    default: return as_.mov(result, as_.qword[address]);
  }
}

void ValueEmitter::emit_store(const Node& node) {
  const Ref value = node.inputs[2];
  const Xbyak::Address place = Xbyak::AddressFrame(node.width * 8)[address_of(node)];
  if (const auto constant = small_constant(value)) return as_.mov(place, *constant);
  if (graph_[value].type == Type::floating && !graph_.is_constant(value))
    return as_.vmovsd(place, floating(value));
  as_.mov(place, word_or_scratch(value).changeBit(node.width * 8));
}

}  // namespace ember::jit::x64

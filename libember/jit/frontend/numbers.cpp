// Conversions between integers and floats, and division by a constant.
#include "jit/frontend/numbers.h"

#include <bit>

namespace ember::jit {
namespace {

Ref pure_call(Builder& ir, std::int64_t function, Ref first, Ref second) {
  return ir.append({.operation = Operation::call_pure,
                    .type = Type::floating,
                    .inputs = {first, second},
                    .immediate = function});
}

// What `math.floor` made of a float need not be converted back. Adding zero drops a zero's sign.
Ref integer_to_float(Builder& ir, Ref integer) {
  const Node node = ir.graph[integer];
  if (node.operation == Operation::truncate &&
      ir.optimizations.has(Optimization::constant_folding)) {
    const Operation rounding = ir.graph[node.inputs[0]].operation;
    if (rounding == Operation::floor || rounding == Operation::ceiling)
      return ir.binary(Operation::add, node.inputs[0], ir.floating(0));
  }
  return ir.unary(Operation::to_float, integer);
}

// For a number of either kind. Where paths with different kinds have just met, each converts its
// own, and a float then never leaves its register.
Ref convert_to_float(Builder& ir, Tagged number) {
  Graph& graph = ir.graph;
  if (const auto tag = known_tag(ir, number.tag)) {
    return tag == Tag::integer
               ? ir.unary(Operation::to_float, ir.as_type(Type::word, number.payload))
               : ir.as_type(Type::floating, number.payload);
  }
  const BlockIndex join = graph[number.tag].block;
  if (possible_tags(ir, number.tag) == any_tag ||
      graph[number.payload].operation != Operation::phi || graph[number.payload].block != join) {
    return ir.append({.operation = Operation::convert_if,
                      .type = Type::floating,
                      .inputs = {number.tag, ir.as_type(Type::word, number.payload)},
                      .immediate = static_cast<int>(Tag::integer)});
  }
  for (const BlockIndex from : graph.block(join).predecessors) {
    ir.extend(from, [&] {
      const Ref converted = convert_to_float(
          ir, {graph.argument_for(number.tag, from), graph.argument_for(number.payload, from)});
      graph.block(from).arguments.push_back(converted);
    });
  }
  return ir.phi(join, Type::floating);
}

}  // namespace

void expect_number(Walk& walk, Tagged value, Speculation speculation) {
  Builder& ir = walk.ir;
  static_assert(tag_node(Tag::floating) == tag_node(Tag::integer) + 1);
  if ((possible_tags(ir, ir.resolve(value.tag)) & ~number_tags) == 0) return;
  walk.guards.require(
      {Condition::below, ir.add(value.tag, -static_cast<int>(Tag::integer)), ir.word(2)},
      speculation);
}

Ref as_float(Walk& walk, Tagged value, Kinds kinds, Speculation speculation) {
  Builder& ir = walk.ir;
  kinds = kinds_of(walk, value, kinds);
  if ((kinds & seen::integer) == 0) return walk.guards.expect(value, Tag::floating, speculation);
  if ((kinds & seen::floating) == 0)
    return integer_to_float(ir, walk.guards.expect(value, Tag::integer, speculation));
  expect_number(walk, value, speculation);
  return walk.flow.is_reachable() ? convert_to_float(ir, value) : ir.floating(0);
}

Ref as_exact_float(Walk& walk, Tagged value, Kinds kinds, Speculation speculation) {
  constexpr Integer largest_exact = Integer{1} << 53;
  Builder& ir = walk.ir;
  const Ref result = as_float(walk, value, kinds, speculation);
  if ((kinds_of(walk, value, kinds) & seen::integer) == 0) return result;
  const Ref integer = ir.select(is(value, Tag::integer), word_of(walk, value), zero);
  walk.guards.require(
      {Condition::below, ir.add(integer, largest_exact), ir.word(2 * largest_exact)}, speculation);
  return result;
}

Ref as_integer(Walk& walk, Tagged value, Kinds kinds) {
  Builder& ir = walk.ir;
  if ((kinds_of(walk, value, kinds) & seen::floating) == 0)
    return walk.guards.expect(value, Tag::integer);
  const Ref number = as_float(walk, value, kinds);
  const Ref whole = ir.unary(Operation::truncate, number);
  walk.guards.require({Condition::equal, ir.unary(Operation::to_float, whole), number});
  return ir.select(is(value, Tag::integer), word_of(walk, value), whole);
}

Test are_integers(Walk& walk, Tagged first, Tagged second) {
  if (known_tag(walk, first) == Tag::integer) return is(second, Tag::integer);
  if (known_tag(walk, second) == Tag::integer) return is(first, Tag::integer);
  Builder& ir = walk.ir;
  const auto unless_integer = [&](Tagged value) {
    return ir.binary(Operation::bit_xor, value.tag, tag_node(Tag::integer));
  };
  return is_zero(ir.binary(Operation::bit_or, unless_integer(first), unless_integer(second)));
}

// Flipping a negative dividend's bits, and then the quotient's, rounds down.
Ref floor_quotient(Builder& ir, Ref dividend, Ref divisor) {
  const auto known = ir.constant_of(divisor);
  const auto constant = static_cast<Unsigned>(known.value_or(0));
  if (known > 0 && std::has_single_bit(constant))
    return ir.binary(Operation::shift_signed, dividend, ir.word(std::countr_zero(constant)));
  const Ref sign = ir.binary(Operation::shift_signed, dividend, ir.word(63));
  const Ref magnitude = ir.binary(Operation::bit_xor, dividend, sign);
  if (known <= 0)
    return ir.binary(Operation::bit_xor, ir.binary(Operation::divide, magnitude, divisor), sign);

  // Multiplying by the rounded-up reciprocal is exact for every dividend of 63 bits.
  const int bits = std::bit_width(constant);
  const auto reciprocal =
      static_cast<Integer>((static_cast<unsigned __int128>(1) << (63 + bits)) / constant + 1);
  const Ref high = ir.binary(Operation::multiply_high, magnitude, ir.word(reciprocal));
  return ir.binary(Operation::bit_xor, ir.binary(Operation::shift_right, high, ir.word(bits - 1)),
                   sign);
}

Ref call_pure(Builder& ir, double (*function)(double), Ref argument) {
  return pure_call(ir, reinterpret_cast<std::int64_t>(function), argument, no_input);
}

Ref call_pure(Builder& ir, double (*function)(double, double), Ref first, Ref second) {
  return pure_call(ir, reinterpret_cast<std::int64_t>(function), first, second);
}

}  // namespace ember::jit

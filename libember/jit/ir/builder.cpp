// Making nodes: constant folding, value numbering, and deciding tests.
#include "jit/ir/builder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/arithmetic.h"

namespace ember::jit {
namespace {

std::optional<Arithmetic> arithmetic_of(Operation operation) {
  switch (operation) {
    case Operation::add: return Arithmetic::add;
    case Operation::subtract: return Arithmetic::subtract;
    case Operation::multiply: return Arithmetic::multiply;
    case Operation::bit_and: return Arithmetic::bit_and;
    case Operation::bit_or: return Arithmetic::bit_or;
    case Operation::bit_xor: return Arithmetic::bit_xor;
    case Operation::shift_left: return Arithmetic::shift_left;
    case Operation::shift_right: return Arithmetic::shift_right;
    default: return std::nullopt;
  }
}

bool commutes(Operation operation) {
  return operation == Operation::add || operation == Operation::multiply ||
         operation == Operation::bit_and || operation == Operation::bit_or ||
         operation == Operation::bit_xor;
}

bool holds(Condition condition, std::int64_t left, std::int64_t right) {
  switch (condition) {
    case Condition::equal: return left == right;
    case Condition::less: return left < right;
    case Condition::at_most: return left <= right;
    case Condition::below: return static_cast<Unsigned>(left) < static_cast<Unsigned>(right);
    case Condition::above: return static_cast<Unsigned>(left) > static_cast<Unsigned>(right);
    case Condition::shares_bits: return (left & right) != 0;
    default: return !holds(opposite(condition), left, right);
  }
}

}  // namespace

Builder::Builder(Graph& graph, Optimizations optimizations)
    : graph(graph), optimizations(optimizations) {
  for (BlockIndex block = 1; block < graph.block_count(); ++block)
    facts_.add_block(block, root_block);
}

Builder Builder::for_editing(Graph& graph) {
  Optimizations local_only;
  local_only.switch_off(Optimization::value_numbering);
  local_only.switch_off(Optimization::check_elimination);
  return {graph, local_only};
}

BlockIndex Builder::new_block(BlockIndex dominator) {
  const BlockIndex block = graph.add_block();
  facts_.add_block(block, dominator);
  return block;
}

void Builder::switch_to(BlockIndex block) {
  facts_.switch_to(block);
  current_ = block;
}

Ref Builder::phi(BlockIndex block, Type type) {
  const Ref ref = graph.add_node({.operation = Operation::phi, .type = type, .block = block});
  graph.block(block).phis.push_back(ref);
  return ref;
}

void Builder::jump(BlockIndex target, List<Ref> arguments) {
  append({.operation = Operation::jump});
  Block& block = graph.block(current_);
  block.arguments = std::move(arguments);
  block.successors = {target};
  graph.block(target).predecessors.push_back(current_);
}

std::array<BlockIndex, 2> Builder::branch(Test test, std::uint32_t offered_exit) {
  const BlockIndex source = current_;
  append({.operation = Operation::branch,
          .condition = test.condition,
          .inputs = {resolve(test.left), resolve(test.right)},
          .exit = offered_exit});
  const std::array targets = {new_block(source), new_block(source)};
  graph.block(source).successors = {targets[0], targets[1]};
  for (const BlockIndex target : targets) {
    graph.block(target).predecessors = {source};
    graph.block(target).is_cold = graph.block(source).is_cold;
    switch_to(target);
    assume(target == targets[0] ? test : !test);
  }
  return targets;
}

Ref Builder::append(Node node) {
  const bool is_constant = node.operation == Operation::constant;
  node.block = is_constant ? root_block : current_;
  node.origin = origin;
  // Equal constants are always one node, since that is how they are compared.
  if (is_constant || (effect_of(node.operation) == Effect::pure &&
                      optimizations.has(Optimization::value_numbering))) {
    if (const OptionalRef existing = facts_.find_or_add_value(node, graph.node_count()))
      return resolve(*existing);
  }
  const Ref ref = graph.add_node(node);
  if (!is_constant) graph.block(current_).nodes.push_back(ref);
  return ref;
}

Ref Builder::constant(Type type, std::int64_t bits) {
  return append({.operation = Operation::constant, .type = type, .immediate = bits});
}

Ref Builder::floating(double value) {
  return constant(Type::floating, std::bit_cast<std::int64_t>(value));
}

std::optional<std::int64_t> Builder::constant_of(Ref ref) const {
  const Node& node = graph[resolve(ref)];
  return node.operation == Operation::constant ? std::optional(node.immediate) : std::nullopt;
}

// For words, with a constant on the right.
OptionalRef Builder::fold(Operation operation, Ref left, Ref right) {
  const std::int64_t second = graph[right].immediate;
  const auto arithmetic = arithmetic_of(operation);
  if (!arithmetic) return {};
  if (const auto first = constant_of(left))
    return word(integer_arithmetic(*arithmetic, *first, second));
  if (operation == Operation::subtract)
    return add(left, integer_arithmetic(Arithmetic::negate, second, 0));
  if (const Node inner = graph[left];
      operation == Operation::add && graph.is_offset_from(left, inner.inputs[0])) {
    return binary(operation, inner.inputs[0], binary(operation, inner.inputs[1], right));
  }
  if (operation == Operation::multiply && second > 0 &&
      std::has_single_bit(static_cast<Unsigned>(second))) {
    return binary(Operation::shift_left, left,
                  word(std::countr_zero(static_cast<Unsigned>(second))));
  }
  if (second == 0 && operation != Operation::multiply && operation != Operation::bit_and)
    return left;
  return {};
}

Ref Builder::binary(Operation operation, Ref left, Ref right) {
  left = resolve(left);
  right = resolve(right);
  const Type type = graph[left].type;
  if (type == Type::word && optimizations.has(Optimization::constant_folding)) {
    if (commutes(operation) && graph.is_constant(left)) std::swap(left, right);
    if (graph.is_constant(right)) {
      if (const OptionalRef folded = fold(operation, left, right)) return *folded;
    }
  }
  return append({.operation = operation, .type = type, .inputs = {left, right}});
}

Ref Builder::unary(Operation operation, Ref input) {
  input = resolve(input);
  if (operation == Operation::to_float && graph.is_constant(input) &&
      optimizations.has(Optimization::constant_folding)) {
    return floating(static_cast<double>(graph[input].immediate));
  }
  const Type type = describe(operation).signature[0] == 'w' ? Type::word : Type::floating;
  return append({.operation = operation, .type = type, .inputs = {input}});
}

Ref Builder::as_type(Type type, Ref bits) {
  bits = resolve(bits);
  const Node& node = graph[bits];
  if (node.type == type) return bits;
  if (node.operation == Operation::constant)
    return type == Type::word ? word(node.immediate) : constant(type, node.immediate);
  if (node.operation == Operation::reinterpret) return node.inputs[0];
  return append({.operation = Operation::reinterpret, .type = type, .inputs = {bits}});
}

Ref Builder::select(Test test, Ref if_true, Ref if_false) {
  if_true = resolve(if_true);
  if_false = resolve(if_false);
  const Type type = graph[if_true].type;
  if (const auto known = decide(test); known || if_true == if_false)
    return known == false ? as_type(type, if_false) : if_true;
  return as_type(type,
                 append({.operation = Operation::select,
                         .type = Type::word,
                         .condition = test.condition,
                         .inputs = {resolve(test.left), resolve(test.right),
                                    as_type(Type::word, if_true), as_type(Type::word, if_false)}}));
}

// Moves constant terms into the offset.
Address Builder::simplified(Address address) const {
  const auto is_small = [&](Ref constant) {
    const std::int64_t value = graph[constant].immediate;
    return value > -(1 << 24) && value < (1 << 24);
  };
  const auto absorb = [&](Ref& ref, std::int64_t scale) {
    ref = resolve(ref);
    const Node& node = graph[ref];
    if (!graph.is_offset_from(ref, node.inputs[0]) || !is_small(node.inputs[1])) return;
    address.offset += graph[node.inputs[1]].immediate * scale;
    ref = node.inputs[0];
  };
  absorb(address.base, 1);
  if (address.index == no_input) return address;
  absorb(address.index, address.scale);
  if (graph.is_constant(address.index) && is_small(address.index))
    return {address.base, address.offset + graph[address.index].immediate * address.scale};
  return address;
}

Ref Builder::load(Address address, int width, Type type) {
  address = simplified(address);
  return append({.operation = Operation::load,
                 .type = type,
                 .width = static_cast<std::uint8_t>(width),
                 .scale = address.scale,
                 .inputs = {address.base, address.index},
                 .immediate = address.offset});
}

void Builder::store(Address address, Ref value, int width) {
  address = simplified(address);
  value = resolve(value);
  if (graph[value].operation == Operation::reinterpret) value = graph[value].inputs[0];
  append({.operation = Operation::store,
          .width = static_cast<std::uint8_t>(width),
          .scale = address.scale,
          .inputs = {address.base, address.index, value},
          .immediate = address.offset});
}

void Builder::substitute(Ref original, Ref constant, Ref first) {
  List<std::pair<Ref, Ref>> replacements = {{original, constant}};
  for (Ref ref = first; ref < graph.node_count(); ++ref) {
    Node& node = graph[ref];
    for (const auto& [old, replacement] : replacements)
      std::replace(node.inputs.begin(), node.inputs.end(), old, replacement);
    Budget::spend(replacements.size());
    const auto [left, right, if_true, if_false, unused] = node.inputs;
    const bool tests = node.operation == Operation::guard || node.operation == Operation::select;
    if (!tests || !graph.is_constant(left) || !graph.is_constant(right) ||
        graph[left].type != Type::word) {
      continue;
    }
    const bool truth = holds(node.condition, graph[left].immediate, graph[right].immediate);
    if (node.operation == Operation::select) {
      replacements.emplace_back(ref, truth ? if_true : if_false);
    } else if (truth) {
      node = {.block = node.block};
    }
  }
}

std::optional<bool> Builder::decide(Test test) const {
  test = {test.condition, resolve(test.left), resolve(test.right)};
  const Node& left = graph[test.left];
  if (left.type == Type::word) {
    if (left.operation == Operation::constant && graph.is_constant(test.right))
      return holds(test.condition, left.immediate, graph[test.right].immediate);
    if (test.left == test.right && !tests_bits(test.condition)) return holds(test.condition, 0, 0);
  }
  const bool negated = is_negation(test.condition);
  const auto outcome = facts_.outcome_of(negated ? !test : test);
  return outcome ? std::optional(*outcome != negated) : std::nullopt;
}

void Builder::assume(Test test) {
  if (!optimizations.has(Optimization::check_elimination)) return;
  test = {test.condition, resolve(test.left), resolve(test.right)};
  const bool negated = is_negation(test.condition);
  facts_.add_outcome(current_, negated ? !test : test, !negated);
  // Equal doubles may differ in their bits, as the two zeros do.
  if (test.condition != Condition::equal || graph[test.left].type != Type::word) return;
  if (graph.is_constant(test.left)) std::swap(test.left, test.right);
  if (graph.is_constant(test.right) && !graph.is_constant(test.left))
    facts_.add_equality(current_, test.left, test.right);
}

}  // namespace ember::jit

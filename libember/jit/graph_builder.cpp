// Making nodes: folding, sharing, and the facts that dominate the current block.
#include "jit/graph_builder.h"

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

// The values of facts about tests.
constexpr Ref test_holds = 1;
constexpr Ref test_fails = 2;

bool is_negated(Condition condition) { return (static_cast<int>(condition) & 1) != 0; }

bool holds(Condition condition, std::int64_t left, std::int64_t right) {
  switch (condition) {
    case Condition::equal: return left == right;
    case Condition::less: return left < right;
    case Condition::at_most: return left <= right;
    case Condition::below: return static_cast<Unsigned>(left) < static_cast<Unsigned>(right);
    default: return (left & right) != 0;
  }
}

}  // namespace

BlockIndex GraphBuilder::new_block(BlockIndex dominator) {
  Block& block = graph.blocks.emplace_back();
  block.dominator = dominator;
  block.dominator_depth = graph.blocks[dominator].dominator_depth + 1;
  dominates_current_.push_back(0);
  return static_cast<BlockIndex>(graph.blocks.size() - 1);
}

BlockIndex GraphBuilder::common_dominator(BlockIndex first, BlockIndex second) const {
  while (first != second) {
    if (graph.blocks[first].dominator_depth < graph.blocks[second].dominator_depth) {
      std::swap(first, second);
    }
    first = graph.blocks[first].dominator;
  }
  return first;
}

void GraphBuilder::switch_to(BlockIndex block) {
  BlockIndex shared = block;
  for (; dominates_current_[shared] == 0; shared = graph.blocks[shared].dominator) {
    dominates_current_[shared] = 1;
  }
  for (; marked_ != shared; marked_ = graph.blocks[marked_].dominator)
    dominates_current_[marked_] = 0;
  current_ = marked_ = block;
}

void GraphBuilder::place_block(BlockIndex block) { graph.order.push_back(block); }

Ref GraphBuilder::phi(BlockIndex block, Type type) {
  graph.nodes.push_back({.operation = Operation::phi, .type = type, .block = block});
  graph.blocks[block].phis.push_back(static_cast<Ref>(graph.nodes.size() - 1));
  return graph.blocks[block].phis.back();
}

void GraphBuilder::jump(BlockIndex target, List<Ref> arguments) {
  append({.operation = Operation::jump});
  graph.blocks[current_].arguments = std::move(arguments);
  graph.blocks[current_].successors = {target};
  graph.blocks[target].predecessors.push_back(current_);
}

std::array<BlockIndex, 2> GraphBuilder::branch(Test test) {
  const BlockIndex origin = current_;
  append({.operation = Operation::branch,
          .condition = test.condition,
          .inputs = {resolve(test.left), resolve(test.right)}});
  const std::array targets = {new_block(origin), new_block(origin)};
  graph.blocks[origin].successors = {targets[0], targets[1]};
  for (const BlockIndex target : targets) {
    graph.blocks[target].predecessors = {origin};
    switch_to(target);
    assume(target == targets[0] ? test : !test);
  }
  return targets;
}

std::size_t GraphBuilder::find_bucket(const Key& key) const {
  std::size_t hash = static_cast<std::size_t>(key.immediate) * 31 + key.kind;
  for (const Ref input : key.inputs) hash = hash * 1'000'003 + input;
  const std::size_t mask = known_.size() - 1;
  std::size_t place = (hash * 0x9e37'79b9'7f4a'7c15 >> 32) & mask;
  while (known_[place].first_fact != 0 && known_[place].key != key) place = (place + 1) & mask;
  return place;
}

std::uint32_t& GraphBuilder::facts_about(const Key& key) {
  if (2 * facts_.size() > known_.size()) {
    for (const Bucket& bucket : std::exchange(known_, std::vector<Bucket>(4 * known_.size()))) {
      if (bucket.first_fact != 0) known_[find_bucket(bucket.key)] = bucket;
    }
  }
  Bucket& bucket = known_[find_bucket(key)];
  bucket.key = key;
  return bucket.first_fact;
}

GraphBuilder::Key GraphBuilder::key_of(const Node& node) {
  return {{node.inputs[0], node.inputs[1], node.inputs[2], node.inputs[3]},
          node.immediate,
          static_cast<std::uint32_t>(node.operation) << 16 |
              static_cast<std::uint32_t>(node.type) << 8 |
              static_cast<std::uint32_t>(node.condition)};
}

GraphBuilder::Key GraphBuilder::key_of(Test test) const {
  return key_of({.operation = Operation::guard,
                 .condition = test.condition,
                 .inputs = {resolve(test.left), resolve(test.right)}});
}

Ref GraphBuilder::find_fact(std::uint32_t first) const {
  for (std::uint32_t index = first; index != 0; index = facts_[index].next) {
    if (dominates_current_[facts_[index].block] != 0) return facts_[index].value;
  }
  return 0;
}

void GraphBuilder::add_fact(std::uint32_t& first, BlockIndex block, Ref value) {
  facts_.push_back({block, value, first});
  first = static_cast<std::uint32_t>(facts_.size() - 1);
}

Ref GraphBuilder::append(Node node) {
  const auto ref = static_cast<Ref>(graph.nodes.size());
  const bool floats = node.operation == Operation::constant || node.operation == Operation::pinned;
  node.block = floats ? 0 : current_;
  node.place = place;
  if (effect_of(node.operation) == Effect::pure) {
    std::uint32_t& facts = facts_about(key_of(node));
    if (const Ref existing = find_fact(facts)) return resolve(existing);
    add_fact(facts, node.block, ref);
  }
  graph.nodes.push_back(node);
  if (floats) return ref;
  graph.blocks[current_].nodes.push_back(ref);
  return ref;
}

Ref GraphBuilder::constant(Type type, std::int64_t bits) {
  return append({.operation = Operation::constant, .type = type, .immediate = bits});
}

Ref GraphBuilder::real(double value) {
  return constant(Type::real, std::bit_cast<std::int64_t>(value));
}

Ref GraphBuilder::pinned(int machine_register) {
  return append(
      {.operation = Operation::pinned, .type = Type::word, .immediate = machine_register});
}

std::optional<std::int64_t> GraphBuilder::constant_of(Ref ref) const {
  ref = resolve(ref);
  return graph.is_constant(ref) ? std::optional(graph[ref].immediate) : std::nullopt;
}

Ref GraphBuilder::binary(Operation operation, Ref left, Ref right) {
  left = resolve(left);
  right = resolve(right);
  const Type type = graph[left].type;
  if (type == Type::word) {
    if (commutes(operation) && graph.is_constant(left)) std::swap(left, right);
    const auto first = constant_of(left);
    const auto second = constant_of(right);
    const auto arithmetic = arithmetic_of(operation);
    if (first && second && arithmetic)
      return word(integer_arithmetic(*arithmetic, *first, *second));
    if (second && operation == Operation::subtract) {
      return add(left, integer_arithmetic(Arithmetic::negate, *second, 0));
    }
    const Node inner = graph[left];
    if (second && operation == Operation::add && inner.operation == Operation::add &&
        graph.is_constant(inner.inputs[1])) {
      return binary(operation, inner.inputs[0], binary(operation, inner.inputs[1], right));
    }
    if (second && operation == Operation::multiply && *second > 0 &&
        std::has_single_bit(static_cast<Unsigned>(*second))) {
      return binary(Operation::shift_left, left,
                    word(std::countr_zero(static_cast<Unsigned>(*second))));
    }
    if (second == 0 && arithmetic && operation != Operation::multiply &&
        operation != Operation::bit_and) {
      return left;
    }
  }
  return append({.operation = operation, .type = type, .inputs = {left, right}});
}

Ref GraphBuilder::unary(Operation operation, Type type, Ref input, std::int64_t immediate) {
  input = resolve(input);
  if (operation == Operation::to_real && graph.is_constant(input)) {
    return real(static_cast<double>(graph[input].immediate));
  }
  return append({.operation = operation, .type = type, .inputs = {input}, .immediate = immediate});
}

Ref GraphBuilder::as_type(Type type, Ref bits) {
  bits = resolve(bits);
  const Node node = graph[bits];
  if (node.type == type) return bits;
  if (node.operation == Operation::constant) return constant(type, node.immediate);
  if (node.operation == Operation::reinterpret) return node.inputs[0];
  return unary(Operation::reinterpret, type, bits);
}

Ref GraphBuilder::select(Test test, Ref if_true, Ref if_false) {
  if_true = resolve(if_true);
  if_false = resolve(if_false);
  const Type type = graph[if_true].type;
  if (const auto known = decide(test); known || if_true == if_false) {
    return known == false ? as_type(type, if_false) : if_true;
  }
  return as_type(type,
                 append({.operation = Operation::select,
                         .type = Type::word,
                         .condition = test.condition,
                         .inputs = {resolve(test.left), resolve(test.right),
                                    as_type(Type::word, if_true), as_type(Type::word, if_false)}}));
}

Address GraphBuilder::folded(Address address) const {
  const auto is_small = [](std::int64_t value) { return value > -(1 << 24) && value < (1 << 24); };
  const auto fold = [&](Ref& ref, std::int64_t scale) {
    ref = resolve(ref);
    const Node& node = graph[ref];
    if (node.operation != Operation::add || !graph.is_constant(node.inputs[1]) ||
        !is_small(graph[node.inputs[1]].immediate)) {
      return;
    }
    address.offset += graph[node.inputs[1]].immediate * scale;
    ref = node.inputs[0];
  };
  fold(address.base, 1);
  if (address.index == 0) return address;
  fold(address.index, address.scale);
  if (graph.is_constant(address.index) && is_small(graph[address.index].immediate)) {
    return {address.base, address.offset + graph[address.index].immediate * address.scale};
  }
  return address;
}

Ref GraphBuilder::load(Address address, int width, Type type) {
  address = folded(address);
  return append({.operation = Operation::load,
                 .type = type,
                 .width = static_cast<std::uint8_t>(width),
                 .scale = address.scale,
                 .inputs = {address.base, address.index},
                 .immediate = address.offset});
}

void GraphBuilder::store(Address address, Ref value, int width) {
  address = folded(address);
  value = resolve(value);
  if (graph[value].operation == Operation::reinterpret) value = graph[value].inputs[0];
  append({.operation = Operation::store,
          .width = static_cast<std::uint8_t>(width),
          .scale = address.scale,
          .inputs = {address.base, address.index, value},
          .immediate = address.offset});
}

// What was added since then is simplified as it would have been, had the value been known.
void GraphBuilder::replace_since(Ref original, Ref constant, Ref first_node) {
  List<std::pair<Ref, Ref>> replacements = {{original, constant}};
  for (Ref ref = first_node; ref < graph.nodes.size(); ++ref) {
    Node& node = graph[ref];
    for (const auto& [old, replacement] : replacements)
      std::replace(node.inputs.begin(), node.inputs.end(), old, replacement);
    const auto [left, right, if_true, if_false, unused] = node.inputs;
    const bool tests = node.operation == Operation::guard || node.operation == Operation::select;
    if (!tests || !graph.is_constant(left) || !graph.is_constant(right) ||
        graph[left].type != Type::word) {
      continue;
    }
    const bool truth = decide({node.condition, left, right}) == true;
    if (node.operation == Operation::select) {
      replacements.emplace_back(ref, truth ? if_true : if_false);
    } else if (truth) {
      node.operation = Operation::removed;
    }
  }
}

std::optional<bool> GraphBuilder::decide(Test test) const {
  if (is_negated(test.condition)) {
    const auto opposite = decide(!test);
    return opposite ? std::optional(!*opposite) : std::nullopt;
  }
  const Ref left = resolve(test.left);
  const Ref right = resolve(test.right);
  if (graph[left].type == Type::word) {
    if (graph.is_constant(left) && graph.is_constant(right)) {
      return holds(test.condition, graph[left].immediate, graph[right].immediate);
    }
    if (left == right && test.condition != Condition::shares_bits)
      return holds(test.condition, 0, 0);
  }
  const Ref fact = find_fact(known_[find_bucket(key_of(test))].first_fact);
  return fact != 0 ? std::optional(fact == test_holds) : std::nullopt;
}

void GraphBuilder::assume(Test test) {
  const bool negated = is_negated(test.condition);
  add_fact(facts_about(key_of(negated ? !test : test)), current_,
           negated ? test_fails : test_holds);
  if (test.condition != Condition::equal || graph[test.left].type != Type::word) return;
  Ref variable = resolve(test.left);
  Ref value = resolve(test.right);
  if (graph.is_constant(variable)) std::swap(variable, value);
  if (!graph.is_constant(value) || graph.is_constant(variable)) return;
  equalities_.resize(graph.nodes.size());
  add_fact(equalities_[variable], current_, value);
}

}  // namespace ember::jit

// Reads places and names off the tree, starting from a frame's position.
#include "walker/tree_code.h"

#include <algorithm>

#include "runtime/heap/marker.h"
#include "runtime/state.h"
#include "syntax/origins.h"
#include "walker/dump.h"

namespace ember {

using ast::Kind;

namespace {

Span end_of(Span span, std::uint32_t line) { return {span.end, span.end, line}; }

Metamethod event_of(ast::BinaryOperator op) {
  using enum ast::BinaryOperator;
  if (op == equal || op == not_equal) return Metamethod::equal;
  if (op == less || op == greater) return Metamethod::less;
  if (op == less_equal || op == greater_equal) return Metamethod::less_equal;
  return metamethod_for(ast::arithmetic_of(op));
}

Metamethod event_at(Position position) {
  const ast::Node& node = position.node();
  if (position.phase() == Phase::store) return Metamethod::new_index;
  if (position.phase() == Phase::leave) return Metamethod::close;
  switch (node.kind) {
    case Kind::name:
    case Kind::field:
    case Kind::index:
    case Kind::method_call: return Metamethod::index;
    case Kind::concat: return Metamethod::concatenate;
    case Kind::operation: return event_of(node.as<ast::Operation>().op);
    case Kind::unary:
      switch (node.as<ast::Unary>().op) {
        case ast::UnaryOperator::negate: return Metamethod::negate;
        case ast::UnaryOperator::bit_not: return Metamethod::bit_not;
        default: return Metamethod::length;
      }
    default: return Metamethod::close;
  }
}

std::string_view name_in(const ast::List<ast::Variable>& variables, int slot) {
  for (const ast::Variable& variable : variables) {
    if (variable.constant == nullptr && variable.slot == slot) return variable.name;
  }
  return {};
}

// Among the variables that the first `count` statements declare.
std::string_view name_in(const ast::Block& block, std::size_t count, int slot) {
  for (std::size_t index = 0; slot >= block.level && index < count; ++index) {
    const ast::Statement& statement = block.statements[index];
    if (const auto* local = statement.try_as<ast::Local>()) {
      if (const std::string_view name = name_in(local->variables, slot); !name.empty()) return name;
    } else if (const auto* definition = statement.try_as<ast::LocalFunction>()) {
      if (definition->variable->slot == slot) return definition->variable->name;
    }
  }
  return {};
}

std::string_view name_in(const ast::Block& block, int slot) {
  return name_in(block, block.statements.size(), slot);
}

// Among the slots of a `for`. Its own variables exist only inside its body.
std::string_view name_in_loop(const ast::Node& node, bool inside_body, int slot) {
  if (const auto* loop = node.try_as<ast::NumericFor>()) {
    const int first = loop->variable->slot;
    if (slot < first && slot >= first - ast::numeric_for_slots) return ast::loop_state_name;
    if (slot == first && inside_body) return loop->variable->name;
  } else if (const auto* loop = node.try_as<ast::GenericFor>()) {
    const int first = loop->variables[0].slot;
    if (slot < first && slot >= first - ast::generic_for_slots) return ast::loop_state_name;
    if (inside_body) return name_in(loop->variables, slot);
  }
  return {};
}

// Among the variables that a node's parent makes visible to it.
std::string_view name_from_parent(const OutlineEntry& entry, int slot) {
  const ast::Node& parent = *entry.parent;
  if (parent.is<ast::Block>()) return name_in(parent.as<ast::Block>(), entry.index, slot);
  if (entry.node->is<ast::Block>()) return name_in_loop(parent, true, slot);
  if (parent.is<ast::Repeat>()) return name_in(*parent.as<ast::Repeat>().body, slot);
  if (parent.is<ast::Local>() && entry.node->is<ast::Variable>()) {
    return name_in(parent.as<ast::Local>().variables, slot);
  }
  return {};
}

}  // namespace

TreeCode::TreeCode(Backend& backend, LoadedTree& tree, const ast::Function& function)
    : Code(backend), tree(tree), function(function) {
  parameter_count = static_cast<std::uint8_t>(function.parameters.size());
  upvalue_count = static_cast<std::uint8_t>(function.captures.size());
  has_varargs = function.has_varargs;
  first_line = function.span.line;
  last_line = first_line == 0 ? 0 : function.body->end_line;
  ordinal = function.ordinal;
  source = tree.chunk->source;
}

void TreeCode::trace(Marker& marker) { marker.mark_object(&tree); }

Position TreeCode::position_of(const Frame& frame) const {
  const Position position(frame);
  return position.is_set() ? position : Position(function, Phase::enter);
}

const OutlineEntry& TreeCode::entry_of(const ast::Node& node) const {
  if (!outline_) outline_.emplace(function);
  return outline_->find(node);
}

Span TreeCode::span_at(Position position) const {
  const ast::Node& node = position.node();
  const Phase phase = position.phase();
  if (tree.stripped) return {};
  if (phase == Phase::store) {
    const ast::Node* statement = entry_of(node).parent;
    if (statement->is<ast::Suffixed>()) statement = entry_of(*statement).parent;
    return on_line(node.span, statement->span.line);
  }
  switch (node.kind) {
    case Kind::function: {
      const ast::Block& body = *node.as<ast::Function>().body;
      if (phase == Phase::enter)
        return body.statements.empty() ? node.span : body.statements[0].span;
      if (phase == Phase::leave) return end_of(node.span, body.end_line);
      return on_line(node.span, body.end_line);
    }
    case Kind::block: return end_of(node.span, node.span.line);
    case Kind::clause: return on_line(node.span, node.as<ast::Clause>().body->open_line);
    case Kind::while_: return on_line(node.span, node.as<ast::While>().body->span.line);
    case Kind::numeric_for:
      if (phase == Phase::main) return node.span;
      return on_line(node.span, node.as<ast::NumericFor>().body->open_line);
    case Kind::generic_for: {
      const auto& loop = node.as<ast::GenericFor>();
      if (phase == Phase::leave) return end_of(node.span, loop.body->end_line);
      if (phase == Phase::enter) return on_line(loop.values[0].span, loop.body->open_line);
      return loop.values[0].span;
    }
    case Kind::method_call: {
      if (phase == Phase::main) return node.span;
      const Span name = node.as<ast::MethodCall>().name_span;
      return {node.span.begin, std::max(node.span.begin, name.end), name.line};
    }
    default: return node.span;
  }
}

Origin TreeCode::operand_origin(const Frame& frame, int operand) const {
  return tree.stripped ? Origin() : named_origin(position_of(frame), operand);
}

Origin TreeCode::named_origin(Position position, int operand) const {
  const ast::Node& node = position.node();
  if (position.phase() == Phase::leave) return {};
  switch (node.kind) {
    case Kind::name:
      return node.as<ast::Name>().global ? origin_of_environment(node.as<ast::Name>()) : Origin();
    case Kind::method_call:
      if (position.phase() == Phase::main) return origin_of_method(node.as<ast::MethodCall>());
      [[fallthrough]];
    case Kind::field:
    case Kind::index:
    case Kind::call: {
      const OutlineEntry& entry = entry_of(node);
      return origin_of_prefix(entry.parent->as<ast::Suffixed>(), entry.index);
    }
    case Kind::operation: {
      const auto& operation = node.as<ast::Operation>();
      if (ast::is_comparison(operation.op)) return {};
      if (operand == 1) return origin_of(*operation.operand);
      const OutlineEntry& entry = entry_of(node);
      return origin_of_prefix(entry.parent->as<ast::Binary>(), entry.index);
    }
    case Kind::unary: return origin_of(*node.as<ast::Unary>().operand);
    case Kind::concat: {
      const auto& operands = node.as<ast::Concat>().operands;
      const auto index = static_cast<std::size_t>(operand);
      if (index >= operands.size() || operands[index].is<ast::String>()) return {};
      return origin_of(operands[index]);
    }
    case Kind::variable: return {OriginKind::local, node.as<ast::Variable>().name, node.span};
    case Kind::numeric_for: {
      const auto& loop = node.as<ast::NumericFor>();
      const ast::Expression* control = operand == 0   ? loop.start
                                       : operand == 1 ? loop.limit
                                                      : loop.step;
      if (control == nullptr || control->is<ast::IntegerLiteral>()) return {};
      return origin_of(*control);
    }
    case Kind::generic_for: {
      const Span span = node.as<ast::GenericFor>().values[0].span;
      if (position.phase() == Phase::enter) return {OriginKind::local, ast::loop_state_name, span};
      return {OriginKind::for_iterator, origin_word(OriginKind::for_iterator), span};
    }
    default: return {};
  }
}

Origin TreeCode::callee_origin(const Frame& frame) const {
  const Position position = position_of(frame);
  const Kind kind = position.node().kind;
  if (position.phase() == Phase::main &&
      (kind == Kind::call || kind == Kind::method_call || kind == Kind::generic_for)) {
    return operand_origin(frame, 0);
  }
  return {OriginKind::metamethod, event_name(event_at(position)), span_at(position)};
}

std::string_view TreeCode::local_name(const Frame* frame, int slot) const {
  if (tree.stripped) return {};
  std::string_view name = name_in(function.parameters, slot);
  if (frame == nullptr || !name.empty()) return name;

  const Position position = position_of(*frame);
  const ast::Node* node = &position.node();
  if (node == &function) {
    return position.phase() == Phase::leave ? name_in(*function.body, slot) : name;
  }
  name = name_in_loop(*node, false, slot);
  while (name.empty() && node != &function) {
    const OutlineEntry& entry = entry_of(*node);
    tree.state.charge_values(entry.index);
    name = name_from_parent(entry, slot);
    node = entry.parent;
  }
  return name;
}

std::string_view TreeCode::upvalue_name(int index) const {
  return tree.stripped ? std::string_view() : function.captures[index].name;
}

std::vector<std::uint32_t> TreeCode::active_lines() const {
  std::vector<std::uint32_t> lines;
  for (const OutlineEntry& entry : list_nodes(function)) {
    switch (entry.node->kind) {
      case Kind::block:
      case Kind::do_:
      case Kind::if_:
      case Kind::while_:
      case Kind::repeat:
      case Kind::label:
      case Kind::variable:
      case Kind::local_function: break;
      default: lines.push_back(span_at(*entry.node).line);
    }
  }
  tree.state.charge(static_cast<Integer>(lines.size()));
  std::sort(lines.begin(), lines.end());
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  std::erase(lines, 0U);
  return lines;
}

int TreeCode::native_depth(const Frame& frame) const {
  int depth = 0;
  for (const ast::Node* node = &position_of(frame).node(); node != &function; ++depth) {
    node = entry_of(*node).parent;
  }
  return depth;
}

std::size_t TreeCode::extent() const {
  if (node_count_ == 0) node_count_ = list_nodes(function).size();
  return node_count_;
}

std::string TreeCode::dump(bool strip) const {
  std::string bytes = dump_tree(*tree.chunk, function, strip || tree.stripped);
  tree.state.charge(static_cast<Integer>(bytes.size()));
  return bytes;
}

}  // namespace ember

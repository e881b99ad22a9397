// Constants and fused nodes are written where they are used, and the rest by number.
#include "jit/ir/printer.h"

#include <bit>

#include "support/format.h"

namespace ember::jit {
namespace {

constexpr std::array condition_names = {
#define X(name) std::string_view(#name),
    EMBER_IR_CONDITIONS(X)
#undef X
};

std::string address_text(const Graph& graph, const Node& node);

std::string operand_text(const Graph& graph, Ref ref) {
  const Node& node = graph[ref];
  if (node.fused && node.operation == Operation::load) return address_text(graph, node);
  if (node.fused) {
    return formatted("{}{:+}", operand_text(graph, node.inputs[0]),
                     graph[node.inputs[1]].immediate);
  }
  if (ref == frame_base || ref == current_thread) return std::string(describe(node.operation).name);
  if (node.operation != Operation::constant) return formatted("v{}", ref);
  if (node.type == Type::floating) return formatted("{:#}", std::bit_cast<double>(node.immediate));
  return node.immediate >= (1LL << 32) ? formatted("{:#x}", node.immediate)
                                       : formatted("{}", node.immediate);
}

std::string address_text(const Graph& graph, const Node& node) {
  std::string text = formatted("[{}", operand_text(graph, node.inputs[0]));
  if (node.inputs[1] != no_input)
    append_formatted(text, "+{}*{}", operand_text(graph, node.inputs[1]), node.scale);
  return formatted("{}{:+}]:{}", text, node.immediate, node.width);
}

}  // namespace

std::string node_text(const Graph& graph, Ref ref) {
  const Node& node = graph[ref];
  const Operation operation = node.operation;
  std::string text = node.type != Type::none ? formatted("v{} = ", ref) : "";
  text += describe(operation).name;
  if (node.type == Type::floating) text += ".float";
  if (node.is_vector()) text += ".vector";
  if (has_condition(operation))
    append_formatted(text, " {}", condition_names[static_cast<std::size_t>(node.condition)]);
  const bool has_address = operation == Operation::load || operation == Operation::store;
  if (has_address) text += " " + address_text(graph, node);
  for (std::size_t index = has_address ? 2 : 0; index < node.inputs.size(); ++index) {
    if (node.inputs[index] != no_input) text += " " + operand_text(graph, node.inputs[index]);
  }
  if (operation == Operation::allocate || operation == Operation::charge_fuel ||
      operation == Operation::move_base) {
    append_formatted(text, " {}", node.immediate);
  }
  if (effect_of(operation) == Effect::ends_block) {
    const Block& block = graph.block(node.block);
    for (const BlockIndex successor : block.successors)
      append_formatted(text, " -> b{}", successor);
    for (const Ref argument : block.arguments) text += " " + operand_text(graph, argument);
  }
  if (node.exit != Node::no_exit) append_formatted(text, " (exit {})", node.exit);
  return text;
}

std::string label_text(const Graph& graph, BlockIndex index) {
  const Block& block = graph.block(index);
  std::string text =
      formatted("b{}{}{}:", index, block.kind == Block::Kind::loop_header ? " loop" : "",
                block.is_cold ? " cold" : "");
  for (const Ref phi : block.phis) append_formatted(text, " v{}", phi);
  return text;
}

std::string graph_text(const Graph& graph) {
  std::string text;
  for (const BlockIndex index : graph.order) {
    append_formatted(text, "{}\n", label_text(graph, index));
    for (const Ref ref : graph.block(index).nodes) {
      if (graph[ref].operation != Operation::removed)
        append_formatted(text, "  {}\n", node_text(graph, ref));
    }
  }
  return text;
}

}  // namespace ember::jit

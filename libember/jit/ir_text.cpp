// Nodes as text, for listings.
#include <bit>

#include "jit/ir.h"
#include "jit/registers.h"
#include "support/format.h"

namespace ember::jit {
namespace {

constexpr std::array operation_names = {
#define X(name, effect, meaning) std::string_view(#name),
    EMBER_IR_OPERATIONS(X)
#undef X
};
constexpr std::array condition_names = {
#define X(name) std::string_view(#name),
    EMBER_IR_CONDITIONS(X)
#undef X
};

std::string address_text(const Graph& graph, const Node& node);

std::string operand_text(const Graph& graph, Ref ref) {
  const Node& node = graph[ref];
  if (node.fused && node.operation == Operation::load) return address_text(graph, node);
  if (node.fused) return formatted("v{}{:+}", node.inputs[0], graph[node.inputs[1]].immediate);
  if (node.operation == Operation::pinned) {
    return node.immediate == base_register     ? "base"
           : node.immediate == thread_register ? "thread"
                                               : "state";
  }
  if (node.operation != Operation::constant) return formatted("v{}", ref);
  if (node.type == Type::real) return formatted("{:#}", std::bit_cast<double>(node.immediate));
  return node.immediate >= (1LL << 32) ? formatted("{:#x}", node.immediate)
                                       : formatted("{}", node.immediate);
}

std::string address_text(const Graph& graph, const Node& node) {
  std::string text = formatted("[{}", operand_text(graph, node.inputs[0]));
  if (node.inputs[1] != 0) {
    append_formatted(text, "+{}*{}", operand_text(graph, node.inputs[1]), node.scale);
  }
  return formatted("{}{:+}]:{}", text, node.immediate, node.width);
}

}  // namespace

std::string node_text(const Graph& graph, Ref ref) {
  const Node& node = graph[ref];
  const Operation operation = node.operation;
  std::string text = node.type != Type::none ? formatted("v{} = ", ref) : "";
  text += operation_names[static_cast<std::size_t>(operation)];
  if (node.type == Type::real) text += ".real";
  if (operation == Operation::guard || operation == Operation::branch ||
      operation == Operation::select) {
    append_formatted(text, " {}", condition_names[static_cast<std::size_t>(node.condition)]);
  }
  const bool has_address = operation == Operation::load || operation == Operation::store;
  if (has_address) text += " " + address_text(graph, node);
  for (std::size_t index = has_address ? 2 : 0; index < node.inputs.size(); ++index) {
    if (node.inputs[index] != 0) text += " " + operand_text(graph, node.inputs[index]);
  }
  if (operation == Operation::allocate || operation == Operation::spend ||
      operation == Operation::rebase) {
    append_formatted(text, " {}", node.immediate);
  }
  if (effect_of(operation) == Effect::ends_block) {
    const Block& block = graph.blocks[node.block];
    for (const BlockIndex successor : block.successors)
      append_formatted(text, " -> b{}", successor);
    for (const Ref argument : block.arguments) text += " " + operand_text(graph, argument);
  }
  if (node.exit != 0) append_formatted(text, " (exit {})", node.exit);
  return text;
}

}  // namespace ember::jit

// Looking through phis, for what a value may be.
#include "jit/frontend/state/tagged.h"

namespace ember::jit {
namespace {

constexpr int max_phi_depth = 3;

}  // namespace

unsigned possible_tags(const Builder& ir, Ref tag, Ref ignored, int depth) {
  const Graph& graph = ir.graph;
  if (tag == ignored) return 0;
  if (graph.is_constant(tag)) return tag_bit(static_cast<Tag>(graph[tag].immediate));
  // The header of a loop that is being walked does not have all its paths yet.
  const Block& block = graph.block(graph[tag].block);
  if (graph[tag].operation != Operation::phi || block.kind != Block::Kind::plain ||
      depth == max_phi_depth) {
    return any_tag;
  }
  unsigned tags = 0;
  for (const BlockIndex from : block.predecessors) {
    if (tags != any_tag)
      tags |= possible_tags(ir, graph.argument_for(tag, from), ignored, depth + 1);
  }
  return tags;
}

bool may_be_new_object(const Graph& graph, Ref payload, int depth) {
  const Node& node = graph[payload];
  if (node.operation != Operation::phi || node.type != Type::word || depth == max_phi_depth)
    return node.operation == Operation::allocate;
  const BlockIndex first = graph.block(node.block).predecessors.front();
  return may_be_new_object(graph, graph.argument_for(payload, first), depth + 1);
}

}  // namespace ember::jit

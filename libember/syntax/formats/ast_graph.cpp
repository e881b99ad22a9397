// Draws a tree for Graphviz, with statements in orange and expressions in blue.
#include "support/text.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/ast_stream.h"

namespace ember {

using namespace ast;

namespace {

constexpr std::size_t widest_label = 40;

std::size_t append_dot_node(std::string& graph, const Node& node, const Aliases& aliases,
                            std::size_t& node_count) {
  const std::size_t number = node_count++;
  std::string heading;
  append_node_heading(heading, node, aliases);
  append_formatted(graph, "  n{} [label=\"", number);
  append_dot_text(graph, heading, widest_label);
  const char* color = is_a<Statement>(node.kind)    ? "#ffe0b8"
                      : is_a<Expression>(node.kind) ? "#d6e9ff"
                                                    : "#eeeeee";
  append_formatted(graph, "\", fillcolor=\"{}\"];\n", color);

  // Edges are named only where the node has children in more than one role.
  std::string_view first_role;
  bool has_several_roles = false;
  for_each_child(node, [&](const Role& role, const Node&) {
    if (first_role.empty()) first_role = role.name;
    has_several_roles |= role.name != first_role;
  });
  for_each_child(node, [&](const Role& role, const Node& child) {
    const std::size_t child_number = append_dot_node(graph, child, aliases, node_count);
    append_formatted(graph, "  n{} -> n{}", number, child_number);
    if (has_several_roles) append_formatted(graph, " [label=\" {}\"]", role.name);
    graph += ";\n";
  });
  return number;
}

}  // namespace

std::string ast_as_dot(const Chunk& chunk, bool strip) {
  std::string graph = R"(digraph ast {
  graph [ordering=out, ranksep=0.3];
  node [shape=box, style="rounded,filled", fontname="monospace", fontsize=11, height=0.3];
  edge [arrowhead=none, fontname="sans-serif", fontsize=9, fontcolor="#555555"];
)";
  std::size_t node_count = 0;
  append_dot_node(graph, *chunk.main->body, Aliases(*chunk.main->body, strip), node_count);
  return graph += "}\n";
}

}  // namespace ember

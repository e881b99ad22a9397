// Draws a tree for Graphviz, with statements in orange and expressions in blue.
#include "support/text.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/ast_stream.h"

namespace ember {

using namespace ast;

namespace {

constexpr std::size_t widest_label = 40;

class GraphWriter {
public:
  GraphWriter(std::string& graph, const Aliases& aliases) : graph_(graph), aliases_(aliases) {}

  // Gives the number of the node's box.
  std::size_t draw(const Node& node) {
    if (const auto* chain = node.try_as<Binary>()) return draw_nested(*chain);
    const std::size_t number = box(node);
    // Edges are named only where the node has children in more than one role.
    std::string_view first_role;
    bool has_several_roles = false;
    for_each_child(node, [&](const Role& role, const Node&) {
      if (first_role.empty()) first_role = role.name;
      has_several_roles |= role.name != first_role;
    });
    for_each_child(node, [&](const Role& role, const Node& child) {
      edge(number, draw(child), has_several_roles ? role.name : "");
    });
    return number;
  }

private:
  // The tree keeps a chain flat, but it means one operator over another: (1 - 2) - 3.
  std::size_t draw_nested(const Binary& chain) {
    std::size_t left = draw(*chain.first);
    for (const Operation& operation : chain.operations) {
      const std::size_t right = draw(*operation.operand);
      const std::size_t number = box(operation);
      edge(number, left, "");
      edge(number, right, "");
      left = number;
    }
    return left;
  }

  [[gnu::noinline]] std::size_t box(const Node& node) {
    const auto* operation = node.try_as<Operation>();
    std::string heading(operation != nullptr ? word_of(operation->op) : "");
    if (operation == nullptr) append_node_heading(heading, node, aliases_);
    append_formatted(graph_, "  n{} [label=\"", box_count_);
    append_dot_text(graph_, heading, widest_label);
    const bool is_statement = is_a<Statement>(node.kind);
    if (is_statement && node.span.line != 0) append_formatted(graph_, "\\nline {}", node.span.line);
    const char* color = is_statement                                          ? "#ffe0b8"
                        : is_a<Expression>(node.kind) || operation != nullptr ? "#d6e9ff"
                                                                              : "#eeeeee";
    append_formatted(graph_, "\", fillcolor=\"{}\"];\n", color);
    return box_count_++;
  }

  void edge(std::size_t from, std::size_t to, std::string_view label) {
    append_formatted(graph_, "  n{} -> n{}", from, to);
    if (!label.empty()) append_formatted(graph_, " [label=\" {}\"]", label);
    graph_ += ";\n";
  }

  std::string& graph_;
  const Aliases& aliases_;
  std::size_t box_count_ = 0;
};

}  // namespace

std::string ast_as_dot(const Chunk& chunk, bool strip) {
  std::string graph = R"(digraph ast {
  graph [ordering=out, ranksep=0.3];
  node [shape=box, style="rounded,filled", fontname="monospace", fontsize=11, height=0.3];
  edge [arrowhead=none, fontname="sans-serif", fontsize=9, fontcolor="#555555"];
)";
  const Aliases aliases(*chunk.main->body, strip);
  GraphWriter(graph, aliases).draw(*chunk.main->body);
  return graph += "}\n";
}

}  // namespace ember

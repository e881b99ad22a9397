// Writes a tree for people: as indented text, one node to a line, and as a graph.
#include "support/text.h"
#include "syntax/ast_description.h"
#include "syntax/ast_forms.h"
#include "syntax/ast_stream.h"
#include "syntax/positions.h"
#include "syntax/text_values.h"

namespace ember {

using namespace ast;

namespace {

struct ValueWriter : IgnoringVisitor {
  void value(std::string_view, Number value) { append_number(text += ' ', value); }
  void value(std::string_view, std::string_view value) { append_quoted(text += ' ', value); }
  void name(std::string_view, std::string_view name) { append_name(text += ' ', name); }
  void choice(std::string_view, auto choice) { flag(word_of(choice), !word_of(choice).empty()); }
  void flag(std::string_view member, bool flag) {
    if (flag) (text += ' ') += member;
  }

  std::string& text;
};

struct PositionWriter : IgnoringVisitor {
  void line(std::string_view member, std::uint32_t line) {
    if (line != own_line) append_formatted(text, " {} {}", member, line);
  }
  void position(std::string_view, Span span) { append_position(text, span); }

  std::string& text;
  std::uint32_t own_line;
};

void write_node(StreamWriter& writer, std::string& line, const Node& node, std::string_view label,
                std::size_t depth) {
  line.assign(2 * depth, ' ');
  if (!label.empty()) (line += label) += ' ';
  append_node_heading(line, node);
  append_position(line, node.span);
  PositionWriter positions{{}, line, node.span.line};
  describe(node, positions);
  writer.write(line += '\n');
  for_each_child(node, [&](const Role& role, const Node& child) {
    write_node(writer, line, child, role.label, depth + 1);
  });
}

// Graphviz gives a meaning to backslashes and to `&name;`, even inside quotes.
void append_dot_label(std::string& graph, std::string_view text) {
  constexpr std::size_t longest = 40;
  for (std::size_t count = 0; !text.empty() && count < longest; ++count) {
    const std::string_view character = text.substr(0, first_character(text).size);
    if (character == "\"" || character == "\\") graph += '\\';
    graph += character == "&" ? "&amp;" : character;
    text.remove_prefix(character.size());
  }
  if (!text.empty()) graph += "...";
}

std::size_t append_dot_node(std::string& graph, const Node& node, std::size_t& node_count) {
  const std::size_t number = node_count++;
  std::string heading;
  append_node_heading(heading, node);
  append_formatted(graph, "  n{} [label=\"", number);
  append_dot_label(graph, heading);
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
    const std::size_t child_number = append_dot_node(graph, child, node_count);
    append_formatted(graph, "  n{} -> n{}", number, child_number);
    if (has_several_roles) append_formatted(graph, " [label=\" {}\"]", role.name);
    graph += ";\n";
  });
  return number;
}

}  // namespace

void append_node_heading(std::string& line, const Node& node) {
  line += kind_name(node.kind);
  ValueWriter values{{}, line};
  describe(node, values);
}

void write_ast_text(StreamWriter& writer, const Block& body) {
  std::string line;
  write_node(writer, line, body, "", 0);
}

std::string ast_as_dot(const Chunk& chunk) {
  std::string graph = R"(digraph ast {
  graph [ordering=out, ranksep=0.3];
  node [shape=box, style="rounded,filled", fontname="monospace", fontsize=11, height=0.3];
  edge [arrowhead=none, fontname="sans-serif", fontsize=9, fontcolor="#555555"];
)";
  std::size_t node_count = 0;
  append_dot_node(graph, *chunk.main->body, node_count);
  return graph += "}\n";
}

}  // namespace ember

// Writes a tree as indented text, one node to a line.
#include <algorithm>

#include "support/text.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/positions.h"
#include "syntax/formats/resolutions.h"
#include "syntax/formats/text_values.h"

namespace ember {

using namespace ast;

namespace {

struct ValueWriter : IgnoringVisitor {
  void value(std::string_view, Number value) { append_number(text += ' ', value); }
  void value(std::string_view, std::string_view value) { append_quoted(text += ' ', value); }
  void name(std::string_view, std::string_view name) {
    append_name(text += ' ', aliases.of(node, name));
  }
  void choice(std::string_view, auto choice) { flag(word_of(choice), !word_of(choice).empty()); }
  void flag(std::string_view member, bool flag) {
    if (flag) (text += ' ') += member;
  }

  std::string& text;
  const Node& node;
  const Aliases& aliases;
};

struct PositionWriter : IgnoringVisitor {
  void line(std::string_view member, std::uint32_t line) {
    if (line != own_line) append_formatted(text, " {} {}", member, line);
  }
  void position(std::string_view, Span span) { append_position(text, span); }

  std::string& text;
  std::uint32_t own_line;
};

// Not inlined, so that its string is not on the stack for every level of a tree.
[[gnu::noinline]] void annotate(std::string& line, const Node& node) {
  constexpr std::size_t comment_column = 40;
  const std::string resolution = resolution_of(node);
  if (resolution.empty()) return;
  line.resize(std::max(comment_column, line.size() + 1), ' ');
  (line += "; ") += resolution;
}

void write_node(StreamWriter& writer, const Aliases& aliases, Annotations annotations,
                std::string& line, const Node& node, std::string_view label, std::size_t depth) {
  line.assign(2 * depth, ' ');
  if (!label.empty()) (line += label) += ' ';
  append_node_heading(line, node, aliases);
  append_position(line, node.span);
  PositionWriter positions{{}, line, node.span.line};
  describe(node, positions);
  if (annotations == Annotations::included) annotate(line, node);
  writer.write(line += '\n');
  for_each_child(node, [&](const Role& role, const Node& child) {
    write_node(writer, aliases, annotations, line, child, role.label, depth + 1);
  });
}

}  // namespace

void append_node_heading(std::string& line, const Node& node, const Aliases& aliases) {
  line += kind_name(node.kind);
  ValueWriter values{{}, line, node, aliases};
  describe(node, values);
}

void write_ast_text(StreamWriter& writer, const Block& body, const Aliases& aliases,
                    Annotations annotations) {
  std::string line;
  write_node(writer, aliases, annotations, line, body, "", 0);
}

}  // namespace ember

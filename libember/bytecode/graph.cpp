// Draws basic blocks, with an arrow for each way that control can leave one. Jumps forward
// are blue and jumps back red, dashed and labelled if conditional. A block that nothing enters is
// grey.
#include "bytecode/graph.h"

#include "bytecode/branches.h"
#include "bytecode/flow.h"
#include "bytecode/listing.h"
#include "support/format.h"
#include "support/source_lines.h"
#include "support/text.h"

namespace ember {
namespace {

// A DOT string holding one left-justified line. A long one is cut, to keep the boxes narrow.
void append_label_line(std::string& dot, std::string_view text) {
  constexpr std::size_t widest = 60;
  append_dot_text(dot += '"', text, widest);
  dot += "\\l\"";
}

void append_block(std::string& dot, const Program& program, const Prototype& prototype,
                  const SourceLines& source, std::uint32_t start, std::uint32_t end,
                  bool is_entered) {
  const auto node = [&](std::uint32_t offset) {
    return formatted("f{}_{}", prototype.ordinal, offset);
  };
  append_formatted(dot, "    {} [label=\"L{}:\\l\"", node(start), start);
  for (std::uint32_t offset = start; offset < end; ++offset) {
    const auto& spans = prototype.spans;
    if (!spans.empty() && (offset == start || spans[offset].line != spans[offset - 1].line)) {
      const std::string quote = source.quote(spans[offset].line);
      append_label_line(dot += "\n      + ", formatted("-- line {}{}{}", spans[offset].line,
                                                       quote.empty() ? "" : ": ", quote));
    }
    dot += "\n      + ";
    append_label_line(
        dot, formatted("{:04}  {}", offset, format_instruction(program, prototype, offset)));
  }
  dot += is_entered ? "];\n" : ", style=dotted, fontcolor=gray];\n";

  for (const auto& [target, condition, is_jump] : exits_of(prototype.code[end - 1], end - 1)) {
    const char* style = !is_jump          ? "weight=4"
                        : target <= start ? "color=firebrick"
                                          : "color=royalblue";
    append_formatted(dot, "    {} -> {} [{}", node(start), node(target), style);
    if (!condition.empty())
      append_formatted(dot, "{}, label=\" {}\"", is_jump ? ", style=dashed" : "", condition);
    dot += "];\n";
  }
}

void append_function(std::string& dot, const Program& program, const Prototype& prototype,
                     const SourceLines& source) {
  append_formatted(dot, "  subgraph cluster_f{} {{\n    label=", prototype.ordinal);
  append_label_line(dot, formatted("f{}: {}", prototype.ordinal, prototype.name));
  dot += ";\n";
  const std::vector<std::uint32_t> starts = find_block_starts(prototype);
  std::vector<bool> is_entered(prototype.code.size() + 1);
  is_entered.front() = true;
  for (std::size_t offset = 0; offset < prototype.code.size(); ++offset) {
    if (falls_through(prototype.code[offset].opcode)) is_entered[offset + 1] = true;
    if (const auto target = jump_target(prototype.code[offset])) is_entered[*target] = true;
  }
  for (std::size_t block = 0; block + 1 < starts.size(); ++block) {
    append_block(dot, program, prototype, source, starts[block], starts[block + 1],
                 is_entered[starts[block]]);
  }
  dot += "  }\n";
  for (const Prototype& child : prototype.children) append_function(dot, program, child, source);
}

}  // namespace

std::string control_flow_graph(const Program& program, bool strip) {
  std::string dot =
      "digraph bytecode {\n"
      "  graph [fontname=monospace, labeljust=l, color=gray];\n"
      "  node [shape=box, fontname=monospace, fontsize=10];\n"
      "  edge [fontname=monospace, fontsize=10];\n";
  append_function(dot, program, program.main, SourceLines(strip ? nullptr : program.source.get()));
  return dot + "}\n";
}

}  // namespace ember

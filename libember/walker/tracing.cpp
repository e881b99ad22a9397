// The walker's trace. A node has a line when the walker enters it, indented under its parent. An
// expression's value follows on that line if it has no children, and otherwise on a line of its
// own.
#include "runtime/traced_values.h"
#include "support/format.h"
#include "syntax/formats/ast_forms.h"
#include "walker/activation.h"

namespace ember {

void Activation::trace(const ast::Node& node, const Value* result, bool is_end) {
  if (!state_.traces.write_instruction) return;
  std::string line =
      formatted("{} {:>4}  {}{}", traced_frame(thread_), node.span.line,
                std::string(2 * std::size_t{traced_depth_}, ' '), is_end ? "end " : "");
  append_node_heading(line, node, {});
  if (result != nullptr) line = formatted("{:<55} ; {}", line, traced_text(state_, *result));
  state_.traces.write_instruction(line);
}

Value Activation::evaluate_traced(const ast::Expression& expression) {
  const bool has_children = expression.kind > ast::Kind::function;
  if (has_children) trace(expression);
  ++traced_depth_;
  const Value value = evaluate_untraced(expression);
  --traced_depth_;
  trace(expression, &value, has_children);
  return value;
}

Activation::Flow Activation::execute_traced(const ast::Statement& statement) {
  trace(statement);
  ++traced_depth_;
  const Flow flow = execute(statement);
  --traced_depth_;
  return flow;
}

}  // namespace ember

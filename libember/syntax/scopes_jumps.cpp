// Labels, `goto` and `break`: where each jump lands, and whether it must close variables on its
// way.
#include "support/format.h"
#include "syntax/scopes.h"

namespace ember {

using namespace ast;

namespace {

// Lua looks at a label once it has passed the labels that follow it, each of which takes a level.
Lookahead after_labels(const Label& label) {
  const List<Statement>& statements = label.block->statements;
  for (std::size_t position = label.position; position < statements.size(); ++position) {
    if (!statements[position].is<Label>() || position - label.position == max_syntax_levels) {
      return {statements[position].span.begin};
    }
  }
  return {label.block->span.end};
}

}  // namespace

void Scopes::add_break(Break& jump) {
  OpenFunction& function = functions_.back();
  if (!function.loops.empty()) jump.level = slots_at(function.loops.back());
  function.jumps.push_back({&jump, function.innermost, !function.loops.empty()});
}

void Scopes::add_goto(Goto& jump) {
  OpenFunction& function = functions_.back();
  LabelName& name = function.label_names[jump.name];
  jump.target = name.visible;
  jump.backward = name.visible != nullptr;
  if (!jump.backward) name.waiting.push_back(function.jumps.size());
  function.jumps.push_back({&jump, function.innermost, !function.loops.empty()});
}

void Scopes::add_label(Label& label, bool ends_block) {
  OpenFunction& function = functions_.back();
  const OpenBlock& block = blocks_.back();
  label.block = block.node;
  label.ordinal = function.node->label_count++;
  label.level = ends_block ? block.node->level : slots_at(function.innermost);

  LabelName& name = function.label_names[label.name];
  if (name.visible != nullptr) {
    const Span first = name.visible->span;
    report(label.span, formatted("label '{}' already defined on line {}", label.name, first.line),
           after_labels(label))
        .notes.push_back({"it is also defined here", {chunk_.source, first}});
    return;
  }
  name.visible = &label;
  function.labels.push_back(&label);
  // Only the jumps from inside the label's block can see it.
  for (; !name.waiting.empty() && name.waiting.back() >= block.jumps_before;
       name.waiting.pop_back()) {
    land(name.waiting.back(), label, ends_block);
  }
}

void Scopes::land(std::size_t jump, const Label& label, bool ends_block) {
  const OpenFunction& function = functions_.back();
  auto& node = function.jumps[jump].node->as<Goto>();
  node.target = &label;
  if (ends_block) return;

  const Variable* skipped = nullptr;
  for (std::int32_t index = function.innermost;
       index != none && declarations_[index].jumps_before > jump;
       index = declarations_[index].outer) {
    skipped = declarations_[index].variable;
  }
  if (skipped == nullptr) return;
  Diagnostic& error = report(node.span,
                             formatted("<goto {}> at line {} jumps into the scope of local '{}'",
                                       node.name, node.span.line, skipped->name),
                             after_labels(label));
  error.notes.push_back({"the jump skips this declaration", {chunk_.source, skipped->span}});
  error.help = "declare the variable before the `goto`, or inside a `do ... end` of its own";
}

// Only now is it known which variables are captured: a closure may come after the jump.
void Scopes::finish_jumps() {
  const OpenFunction& function = functions_.back();
  const auto report_stranded = [&](const Statement& jump, std::string_view what, const char* help) {
    if (function.node->has_syntax_error) return;
    const Lookahead after_function{function.node->span.end};
    report(jump.span, formatted("{} at line {}", what, jump.span.line), after_function).help = help;
  };
  for (const auto& [node, innermost, in_loop] : function.jumps) {
    if (node->is<Break>() && in_loop) {
      auto& jump = node->as<Break>();
      jump.needs_close = needs_close(innermost, jump.level);
    } else if (node->is<Break>()) {
      report_stranded(*node, "break outside loop",
                      "`break` leaves a `for`, `while` or `repeat` of its own function");
    } else if (auto& jump = node->as<Goto>(); jump.target != nullptr) {
      jump.needs_close = needs_close(innermost, jump.target->level);
    } else {
      report_stranded(jump, formatted("no visible label '{}' for <goto>", jump.name),
                      "the label must be in this block or one around it, in the same function");
    }
  }
}

}  // namespace ember

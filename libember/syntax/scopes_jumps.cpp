// Labels, `goto` and `break`: where each jump lands, and whether it must close variables on its
// way.
#include "support/format.h"
#include "syntax/scopes.h"

namespace ember {

using namespace ast;

void Scopes::add_break(Break& jump) {
  OpenFunction& function = functions_.back();
  if (!function.loops.empty()) {
    jump.level = slots_at(function.loops.back());
    function.jumps.push_back({&jump, function.innermost});
  } else if (!function.node->has_syntax_error) {
    report(jump.span, formatted("break outside loop at line {}", jump.span.line)).help =
        "`break` leaves a `for`, `while` or `repeat` of its own function";
  }
}

void Scopes::add_goto(Goto& jump) {
  OpenFunction& function = functions_.back();
  LabelName& name = function.label_names[jump.name];
  jump.target = name.visible;
  jump.backward = name.visible != nullptr;
  if (!jump.backward) name.waiting.push_back(function.jumps.size());
  function.jumps.push_back({&jump, function.innermost});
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
    report(label.span, formatted("label '{}' already defined on line {}", label.name, first.line))
        .notes.push_back({"it is first defined here", {chunk_.source, first}});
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
  Diagnostic& error =
      report(node.span, formatted("<goto {}> at line {} jumps into the scope of local '{}'",
                                  node.name, node.span.line, skipped->name));
  error.notes.push_back({"the jump skips this declaration", {chunk_.source, skipped->span}});
  error.help = "declare the variable before the `goto`, or inside a `do ... end` of its own";
}

// Only now is it known which variables are captured: a closure may come after the jump.
void Scopes::finish_jumps() {
  const OpenFunction& function = functions_.back();
  for (const auto& [node, innermost] : function.jumps) {
    if (node->is<Break>()) {
      auto& jump = node->as<Break>();
      jump.needs_close = needs_close(innermost, jump.level);
    } else if (auto& jump = node->as<Goto>(); jump.target != nullptr) {
      jump.needs_close = needs_close(innermost, jump.target->level);
    } else if (!function.node->has_syntax_error) {
      report(jump.span,
             formatted("no visible label '{}' for <goto> at line {}", jump.name, jump.span.line))
          .help = "the label must be in this block or one around it, in the same function";
    }
  }
}

}  // namespace ember

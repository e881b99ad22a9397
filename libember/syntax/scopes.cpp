// Variables: their slots, their visibility, and how closures capture them.
#include "syntax/scopes.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "support/format.h"
#include "syntax/resolver.h"

namespace ember {

using namespace ast;

namespace {

// Few variables are visible at once, so a rough hash will do.
std::uint8_t name_hash(std::string_view name) {
  if (name.empty()) return 0;
  return static_cast<std::uint8_t>(name.size() * 59 + name.front() * 17 +
                                   name[name.size() / 2] * 5 + name.back());
}

}  // namespace

Scopes::Scopes(Chunk& chunk, std::vector<Diagnostic>& errors) : chunk_(chunk), errors_(errors) {
  visible_by_hash_.fill(none);
}

Diagnostic& Scopes::report(Span span, std::string message, std::optional<Lookahead> lookahead) {
  return errors_.emplace_back(Diagnostic{.kind = DiagnosticKind::syntax,
                                         .message = std::move(message),
                                         .location = {chunk_.source, span},
                                         .lookahead = lookahead});
}

void Scopes::report_limit(OpenFunction& function, Span span, std::string_view what, int limit) {
  if (std::exchange(function.over_limit, true)) return;
  const std::string where = function.node == chunk_.main
                                ? "main function"
                                : formatted("function at line {}", function.node->span.line);
  report(span, formatted("too many {} (limit is {}) in {}", what, limit, where),
         Lookahead{span.end, true})
      .help = "group some of the variables in a table";
}

void Scopes::open_function(Function& function) {
  functions_.push_back({.node = &function, .declarations_before = declarations_.size()});
  if (&function == chunk_.main) functions_.back().captures.push_back({"_ENV", true, 0, nullptr});
  function.slot_count = 0;
  function.label_count = 0;
}

void Scopes::close_function() {
  finish_jumps();
  const std::vector<Capture>& captures = functions_.back().captures;
  auto* kept = static_cast<Capture*>(chunk_.arena.allocate(captures.size() * sizeof(Capture)));
  std::uninitialized_copy(captures.begin(), captures.end(), kept);
  functions_.back().node->captures = {kept, captures.size()};
  declarations_.resize(functions_.back().declarations_before);
  functions_.pop_back();
}

void Scopes::open_block(Block& block) {
  const OpenFunction& function = functions_.back();
  block.level = slots_at(function.innermost);
  blocks_.push_back({&block, function.innermost, function.jumps.size(), function.labels.size()});
}

void Scopes::close_block() {
  OpenFunction& function = functions_.back();
  const OpenBlock& block = blocks_.back();
  block.node->needs_close = needs_close(function.innermost, block.node->level);
  undeclare_until(block.outer);
  for (; function.labels.size() > block.labels_before; function.labels.pop_back()) {
    function.label_names[function.labels.back()->name].visible = nullptr;
  }
  blocks_.pop_back();
}

void Scopes::open_loop(Span span, int hidden_slots, bool last_is_closed) {
  functions_.back().loops.push_back(functions_.back().innermost);
  for (int slot = 1; slot <= hidden_slots; ++slot) {
    auto* hidden = chunk_.arena.make<Variable>();
    hidden->span = span;
    hidden->name = loop_state_name;
    if (slot == hidden_slots && last_is_closed) hidden->attribute = Attribute::close;
    declare(*hidden);
  }
}

void Scopes::close_loop() {
  undeclare_until(functions_.back().loops.back());
  functions_.back().loops.pop_back();
}

void Scopes::declare(Variable& variable) {
  OpenFunction& function = functions_.back();
  Declaration declaration =
      function.innermost == none ? Declaration{} : declarations_[function.innermost];
  if (declaration.active_count == max_local_variables) {
    report_limit(function, variable.span, "local variables", max_local_variables);
    return;
  }
  variable.slot = static_cast<std::uint8_t>(declaration.active_slots);
  ++declaration.active_count;
  if (variable.constant == nullptr) ++declaration.active_slots;
  function.node->slot_count = std::max(function.node->slot_count, declaration.active_slots);

  const auto index = static_cast<std::int32_t>(declarations_.size());
  declaration.variable = &variable;
  declaration.outer = std::exchange(function.innermost, index);
  declaration.same_hash = std::exchange(visible_by_hash_[name_hash(variable.name)], index);
  declaration.function = static_cast<std::uint32_t>(functions_.size() - 1);
  declaration.jumps_before = static_cast<std::uint32_t>(function.jumps.size());
  declaration.has_variable_to_close |= variable.attribute == Attribute::close;
  declarations_.push_back(declaration);
}

void Scopes::undeclare_until(std::int32_t outer) {
  std::int32_t& innermost = functions_.back().innermost;
  for (; innermost != outer; innermost = declarations_[innermost].outer) {
    const Declaration& declaration = declarations_[innermost];
    visible_by_hash_[name_hash(declaration.variable->name)] = declaration.same_hash;
  }
}

std::uint8_t Scopes::slots_at(std::int32_t declaration) const {
  return declaration == none ? 0 : declarations_[declaration].active_slots;
}

bool Scopes::has_variable_to_close() const {
  const std::int32_t innermost = functions_.back().innermost;
  return innermost != none && declarations_[innermost].has_variable_to_close;
}

bool Scopes::needs_close(std::int32_t innermost, std::uint8_t level) const {
  for (; slots_at(innermost) > level; innermost = declarations_[innermost].outer) {
    const Variable& variable = *declarations_[innermost].variable;
    if (variable.captured || variable.attribute == Attribute::close) return true;
  }
  return false;
}

std::int32_t Scopes::find(std::string_view name) const {
  std::int32_t index = visible_by_hash_[name_hash(name)];
  while (index != none && declarations_[index].variable->name != name) {
    index = declarations_[index].same_hash;
  }
  return index;
}

Variable* Scopes::bind(Name& name) {
  std::int32_t found = find(name.name);
  name.global = found == none && name.name != "_ENV";
  if (name.global) found = find("_ENV");

  Variable* variable = found == none ? nullptr : declarations_[found].variable;
  const std::size_t current = functions_.size() - 1;
  name.variable = variable;
  if (variable != nullptr && variable->constant != nullptr) {
    name.storage = Storage::constant;
  } else if (variable != nullptr && declarations_[found].function == current) {
    name.storage = Storage::local;
    name.index = variable->slot;
  } else {
    name.storage = Storage::upvalue;
    name.index = capture(current, found, name.span);
  }
  return name.global ? nullptr : variable;
}

// Gives the function an upvalue for the declaration, and so every function in between. The
// outermost _ENV has no declaration, and the main function has it from the start.
std::uint8_t Scopes::capture(std::size_t function, std::int32_t declaration, Span use) {
  Variable* variable = declaration == none ? nullptr : declarations_[declaration].variable;
  std::vector<Capture>& captures = functions_[function].captures;
  for (std::size_t index = 0; index < captures.size(); ++index) {
    if (captures[index].variable == variable) return static_cast<std::uint8_t>(index);
  }
  if (captures.size() == max_captures) {
    report_limit(functions_[function], use, "upvalues", max_captures);
    return 0;
  }

  Capture added{variable == nullptr ? "_ENV" : variable->name, false, 0, variable};
  if (variable != nullptr && declarations_[declaration].function == function - 1) {
    variable->captured = true;
    added.from_slot = true;
    added.index = variable->slot;
  } else {
    added.index = capture(function - 1, declaration, use);
  }
  captures.push_back(added);
  return static_cast<std::uint8_t>(captures.size() - 1);
}

}  // namespace ember

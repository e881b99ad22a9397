// Local variables that are unused, unset or hidden, and values that nothing can read.
//
// A closure may be called at any time after it is made. So its reads see the value at its creation
// and every later one, and what it writes may be seen by any later read.
#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analysis/checks/checks.h"
#include "support/characters.h"
#include "support/format.h"

namespace ember::analysis {
namespace {

using Point = FlowGraph::Point;

int digit_of(LocalKind kind) { return static_cast<int>(kind); }

std::string_view noun_for(LocalKind kind) {
  constexpr std::array nouns = {"variable", "argument", "loop variable"};
  return nouns[digit_of(kind) - 1];
}

Rule unused_rule(LocalKind kind) {
  constexpr std::array rules = {Rule::unused_variable, Rule::unused_argument,
                                Rule::unused_loop_variable};
  return rules[digit_of(kind) - 1];
}

bool is_implicit_self(const Local& local) {
  return local.variable->span.begin == local.variable->span.end;
}

// Changing such a value changes nothing that the rest of the program can see.
bool is_new_table(const LocalUse& write) {
  return write.value != nullptr && write.value->is<ast::Table>();
}

bool is_function(const LocalUse& write) {
  return write.value != nullptr && write.value->is<ast::Function>();
}

std::ptrdiff_t count(const Local& local, LocalUse::Kind kind) {
  return std::ranges::count(local.uses, kind, &LocalUse::kind);
}

bool all_writes(const Local& local, bool (*condition)(const LocalUse&)) {
  return std::ranges::all_of(local.uses, [&](const LocalUse& use) {
    return use.kind != LocalUse::write || condition(use);
  });
}

class LocalChecker {
public:
  LocalChecker(Flow& flow, Findings& findings)
      : flow_(flow), graph_(flow.graph), findings_(findings), writer_at_(flow.graph.size()) {}

  void run() {
    find_live_locals();
    for (const Mention& mention : findings_.document.symbols().mentions) {
      const Symbol& symbol = *mention.symbol;
      const bool is_name = symbol.variable != nullptr || symbol.kind == SymbolKind::global;
      if (is_name && symbol.name.starts_with('_') &&
          (symbol.variable == nullptr || mention.span != symbol.span)) {
        underscore_uses_[symbol.name].push_back(mention.span.begin);
      }
    }
    for (const Local& local : flow_.locals) {
      const std::string_view name = local.variable->name;
      if (name == "_" || name == "_ENV") continue;
      if (local.hides != nullptr) report_hiding(local);
      const bool is_meant_unused = local.variable->attribute == ast::Attribute::close ||
                                   (local.kind == LocalKind::argument && name.starts_with('_'));
      if (!is_meant_unused) check_use(local);
    }
    for (const auto& [index, value] : unused_results_) {
      findings_.list[index].is_secondary = used_values_.contains(value);
    }
    for (const ast::Function* function : flow_.unused_varargs) report_varargs(*function);
  }

private:
  void find_live_locals() {
    std::vector<Local*> pending;
    for (Local& local : flow_.locals) {
      // One that nothing reads is reported itself, and what it reads is spared until it is gone.
      if (local.is_read_elsewhere || count(local, LocalUse::read) == 0 ||
          !all_writes(local, is_function)) {
        pending.push_back(&local);
      }
    }
    while (!pending.empty()) {
      Local* local = pending.back();
      pending.pop_back();
      if (std::exchange(local->is_live, true)) continue;
      pending.insert(pending.end(), local->reads_of_its_function.begin(),
                     local->reads_of_its_function.end());
    }
  }

  // An implicit `self` is shown at the name of its method.
  Span span_of(const Local& local) const {
    Span span = local.variable->span;
    std::string_view before = findings_.document.text().substr(0, span.end);
    span.begin = span.end - characters::take_last_word(before).size();
    return span;
  }

  Finding& report(const Local& local, Rule rule, int code, Span span, std::string message) {
    Finding& finding = findings_.add(rule, code, local.variable->name, span, std::move(message));
    finding.is_implicit_self = is_implicit_self(local);
    return finding;
  }

  void note_unused_result(const LocalUse& write) {
    if (write.value == nullptr || !ast::has_multiple_values(*write.value)) return;
    unused_results_.emplace_back(findings_.list.size() - 1, write.value);
  }

  void report_hiding(const Local& local) {
    const Local& hidden = *local.hides;
    const bool is_same_scope = hidden.scope == local.scope;
    const int family = is_same_scope ? 410 : hidden.function == local.function ? 420 : 430;
    report(local, is_same_scope ? Rule::redefined_variable : Rule::shadowed_variable,
           family + digit_of(hidden.kind), span_of(local),
           formatted("'{}' {} the {} of line {}", local.variable->name,
                     is_same_scope ? "redefines" : "shadows", noun_for(hidden.kind),
                     hidden.variable->span.line))
        .is_implicit_self &= is_implicit_self(hidden);
    findings_.add_note(span_of(hidden), "it was declared here");
  }

  void check_use(const Local& local) {
    const std::string_view name = local.variable->name;
    const std::string_view noun = noun_for(local.kind);
    const int digit = digit_of(local.kind);
    const bool is_read = count(local, LocalUse::read) > 0;
    const bool is_mutated = count(local, LocalUse::mutate) > 0;
    const auto report_unused = [&](int code, std::string message) -> Finding& {
      // A function that was declared ahead is shown where it is defined.
      Span span = span_of(local);
      for (const LocalUse& use : local.uses) {
        if (code == 211 && is_function(use)) span = use.span;
      }
      Finding& finding = report(local, unused_rule(local.kind), code, span, std::move(message));
      if (!local.uses.empty()) note_unused_result(local.uses.front());
      return finding;
    };
    if (!is_read && !is_mutated && !local.variable->assigned) {
      const bool is_named_function = !local.uses.empty() && is_function(local.uses.front());
      offer_renaming(local, report_unused(210 + digit,
                                          formatted("unused {} '{}'",
                                                    is_named_function ? "function" : noun, name)));
    } else if (!is_read && !is_mutated) {
      report_unused(all_writes(local, is_function) ? 211 : 230 + digit,
                    formatted("{} '{}' is set but never read", noun, name));
    } else if (!is_read && all_writes(local, is_new_table)) {
      report_unused(241, formatted("table '{}' is filled but never read", name));
    } else if (count(local, LocalUse::write) == 0) {
      report(local, Rule::unset_variable, 221, span_of(local),
             formatted("variable '{}' is never set", name));
    } else if (!local.is_live) {
      report_unused(
          211,
          formatted("function '{}' is used only by itself, or by other unused functions", name));
    } else if (local.variable->assigned) {
      for (const LocalUse& use : local.uses) {
        if (use.kind == LocalUse::write && !use.is_in_closure) writer_at_[use.point] = &local;
      }
      check_values(local);
      check_reads(local);
    } else {
      used_values_.insert(local.uses.front().value);
    }
  }

  // The new name must not capture a use of another variable, which could only come later in the
  // same function.
  void offer_renaming(const Local& local, Finding& finding) {
    if (is_implicit_self(local)) {
      finding.diagnostic.help = "write it as `function table.name(_, ...)` if that is meant";
      return;
    }
    if (local.kind == LocalKind::variable) return;
    const std::string_view old = local.variable->name;
    const std::string name = local.kind == LocalKind::argument ? formatted("_{}", old) : "_";
    finding.diagnostic.help = formatted("name it `{}` if that is meant", name);
    const auto uses = underscore_uses_.find(name);
    if (uses != underscore_uses_.end()) {
      const auto next = std::ranges::lower_bound(uses->second, local.variable->span.begin);
      if (next != uses->second.end() && *next < local.function->span.end) return;
    }
    finding.diagnostic.fix = Fix{local.variable->span, name};
    finding.has_safe_fix = true;
  }

  bool is_in_scope(const Local& local, Point point) const {
    return point > local.declaration && point < local.end;
  }

  // For each use, whether it is a write whose value can reach a use of this kind.
  std::vector<bool> values_reaching(const Local& local, LocalUse::Kind kind) {
    std::vector<bool> reaches(local.uses.size());
    const auto collect = [&] {
      for (std::size_t index = 0; index < reaches.size(); ++index) {
        if (graph_.was_reached(local.uses[index].point)) reaches[index] = true;
      }
    };
    graph_.begin_search();
    for (const LocalUse& use : local.uses) {
      if (use.kind != kind) continue;
      graph_.spread(use.point, FlowGraph::backward, [&](Point point) {
        return is_in_scope(local, point) && writer_at_[point] != &local;
      });
    }
    collect();
    graph_.begin_search();
    for (const LocalUse& use : local.uses) {
      if (use.kind == kind && use.is_in_closure) spread_in_scope(local, use.point);
    }
    collect();
    // What a closure writes is seen by other closures, and by whatever comes after its creation.
    bool is_used_in_closure = false;
    graph_.begin_search();
    for (const LocalUse& use : local.uses) {
      if (use.kind != kind) continue;
      is_used_in_closure |= use.is_in_closure;
      spread_in_scope(local, use.point, FlowGraph::backward);
    }
    for (std::size_t index = 0; index < reaches.size(); ++index) {
      const LocalUse& use = local.uses[index];
      if (use.is_in_closure) reaches[index] = is_used_in_closure || graph_.was_reached(use.point);
    }
    return reaches;
  }

  void spread_in_scope(const Local& local, Point start,
                       FlowGraph::Direction direction = FlowGraph::forward) {
    graph_.spread(start, direction, [&](Point point) { return is_in_scope(local, point); });
  }

  void check_values(const Local& local) {
    const std::vector<bool> is_read = values_reaching(local, LocalUse::read);
    const std::vector<bool> is_mutated = values_reaching(local, LocalUse::mutate);
    for (std::size_t index = 0; index < local.uses.size(); ++index) {
      const LocalUse& use = local.uses[index];
      if (use.kind != LocalUse::write) continue;
      const std::string_view name = local.variable->name;
      if (is_read[index] || (is_mutated[index] && !is_new_table(use))) {
        used_values_.insert(use.value);
      } else if (is_mutated[index]) {
        report(local, Rule::unused_value, 331, use.span,
               formatted("the table given to '{}' here is filled but never read", name));
      } else {
        const bool is_initial = use.point == local.declaration;
        report(local, Rule::unused_value, 310 + (is_initial ? digit_of(local.kind) : 1),
               is_initial ? span_of(local) : use.span,
               formatted("the value given to '{}' here is never read", name));
        note_unused_result(use);
      }
    }
  }

  void check_reads(const Local& local) {
    const LocalUse& first = local.uses.front();
    if (first.point == local.declaration) return;
    graph_.begin_search();
    for (const LocalUse& use : local.uses) {
      if (use.kind == LocalUse::write) spread_in_scope(local, use.point);
    }
    std::vector<const LocalUse*> unset;
    for (const LocalUse& use : local.uses) {
      if (use.kind == LocalUse::write || use.is_in_closure) continue;
      if (!graph_.was_reached(use.point)) unset.push_back(&use);
    }
    if (unset.empty()) return;
    // No value reaches unreachable code either, but that has a finding of its own.
    graph_.begin_search();
    spread_in_scope(local, local.declaration);
    for (const LocalUse* use : unset) {
      if (!graph_.was_reached(use->point)) continue;
      report(local, Rule::unset_variable, use->kind == LocalUse::read ? 321 : 341, use->span,
             formatted("variable '{}' is still nil here", local.variable->name));
    }
  }

  void report_varargs(const ast::Function& function) {
    const std::string_view text = findings_.document.text();
    const Span last = function.parameters.empty() ? function.span : function.parameters.back().span;
    const auto begin = static_cast<std::uint32_t>(text.find("...", last.begin));
    const auto line = last.line + std::count(&text[last.begin], &text[begin], '\n');
    findings_.add(Rule::unused_argument, 212, "...",
                  {begin, begin + 3, static_cast<std::uint32_t>(line)}, "unused arguments '...'");
  }

  Flow& flow_;
  FlowGraph& graph_;
  Findings& findings_;
  std::vector<const Local*> writer_at_;  // By point.
  std::pmr::unordered_set<const ast::Expression*> used_values_{flow_.memory.get()};
  // The findings about one result of a call, by their index, each with that call.
  std::vector<std::pair<std::size_t, const ast::Expression*>> unused_results_;
  // Where each name that begins with `_` is used, other than in its declaration.
  std::unordered_map<std::string_view, std::vector<std::uint32_t>> underscore_uses_;
};

}  // namespace

void check_locals(Flow& flow, Findings& findings) { LocalChecker(flow, findings).run(); }

}  // namespace ember::analysis

// The kinds of mistake, described once, and one mistake that was found.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/document.h"

namespace ember::analysis {

enum class Severity : bool { warning, error };

// X(identifier, name, severity, the names that lua-language-server has for it)
// clang-format off
#define EMBER_RULES(X) \
  X(syntax_error,          "syntax-error",          error,   "") \
  X(bad_setting,           "bad-setting",           error,   "") \
  X(undefined_global,      "undefined-global",      error,   "deprecated") \
  X(undefined_field,       "undefined-field",       error,   "deprecated") \
  X(missing_field,         "missing-field",         error,   "undefined-field") \
  X(accidental_global,     "accidental-global",     warning, "lowercase-global global-element") \
  X(read_only_write,       "read-only-write",       warning, "duplicate-set-field inject-field lowercase-global") \
  X(unused_variable,       "unused-variable",       warning, "unused-local unused-function") \
  X(unused_argument,       "unused-argument",       warning, "unused-local unused-vararg") \
  X(unused_loop_variable,  "unused-loop-variable",  warning, "unused-local") \
  X(unused_value,          "unused-value",          warning, "unused-local") \
  X(unused_label,          "unused-label",          warning, "") \
  X(unset_variable,        "unset-variable",        warning, "need-check-nil") \
  X(redefined_variable,    "redefined-variable",    warning, "redefined-local") \
  X(shadowed_variable,     "shadowed-variable",     warning, "redefined-local") \
  X(unreachable_code,      "unreachable-code",      warning, "code-after-break") \
  X(repeated_key,          "repeated-key",          warning, "duplicate-index") \
  X(unbalanced_assignment, "unbalanced-assignment", warning, "unbalanced-assignments redundant-value") \
  X(reversed_loop,         "reversed-loop",         warning, "count-down-loop") \
  X(negated_operand,       "negated-operand",       warning, "")
// clang-format on

enum class Rule : std::uint8_t {
#define X(identifier, name, severity, other_names) identifier,
  EMBER_RULES(X)
#undef X
};

struct RuleDescription {
  std::string_view name;
  Severity severity;
  std::string_view other_names;  // Split by spaces.
};

inline constexpr std::array rule_descriptions = {
#define X(identifier, name, severity, other_names) \
  RuleDescription{name, Severity::severity, other_names},
    EMBER_RULES(X)
#undef X
};

constexpr const RuleDescription& describe(Rule rule) {
  return rule_descriptions[static_cast<std::size_t>(rule)];
}

struct Finding {
  Rule rule;
  int code;  // luacheck's number, which settings select by. It is finer than a rule.
  std::string_view subject;  // The variable, field or label that it is about, if any.
  Diagnostic diagnostic;
  bool has_safe_fix = false;  // The diagnostic's fix is no guess, and breaks no working program.
  bool is_secondary = false;  // It is about one result of a call, and another result is used.
  bool is_implicit_self = false;
  const Mention* mention = nullptr;  // Of a name that may be misspelt.
};

// Where the checks of one document put what they find.
struct Findings {
  // The reference is good until the next call.
  Finding& add(Rule rule, int code, std::string_view subject, Span span, std::string message) {
    // The kind says when the mistake would show.
    const auto kind = rule == Rule::bad_setting ? DiagnosticKind::syntax : DiagnosticKind::runtime;
    return list.emplace_back(
        Finding{rule, code, subject, {kind, std::move(message), {document.source(), span}}});
  }
  void add_note(Span span, std::string message) {
    list.back().diagnostic.notes.push_back({std::move(message), {document.source(), span}});
  }

  const Document& document;
  std::vector<Finding> list{};
};

}  // namespace ember::analysis

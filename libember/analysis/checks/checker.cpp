// Runs the checks, and keeps the findings that the settings want.
#include "analysis/checks/checker.h"

#include <algorithm>

#include "analysis/checks/checks.h"
#include "support/format.h"

namespace ember::analysis {
namespace {

void add_syntax_errors(Findings& findings) {
  for (const Diagnostic& error : findings.document.syntax_errors()) {
    // The other fixes are guesses at what was meant.
    const std::string_view old = error.fix ? findings.document.text(error.fix->span) : "";
    findings.list.push_back(
        {Rule::syntax_error, 11, "", error, old == "!=" || old == "&&" || old == "||"});
  }
}

}  // namespace

std::vector<Finding> check(const Document& document, Tracer& tracer,
                           const Configuration& configuration) {
  Findings findings{document};
  add_syntax_errors(findings);
  if (tracer.workspace().is_definitions(document)) return std::move(findings.list);

  const Directives directives(configuration, findings);
  check_names(tracer, directives, findings);
  if (document.syntax_errors().empty()) {
    Flow flow = find_flow(document.chunk());
    check_locals(flow, findings);
    check_statements(flow, findings);
  }

  std::vector<Finding> wanted;
  try {
    for (Finding& finding : findings.list) {
      if (directives.wants(finding)) wanted.push_back(std::move(finding));
    }
  } catch (const DiagnosticError& malformed_pattern) {
    wanted.push_back(findings.add(Rule::bad_setting, 21, "", {0, 0, 1}, malformed_pattern.what()));
  }
  std::ranges::sort(wanted, {}, [](const Finding& finding) {
    return std::pair(finding.diagnostic.location.span.begin, finding.code);
  });
  if (wanted.size() > max_findings) {
    wanted.erase(wanted.begin() + max_findings + 1, wanted.end());
    Finding& last = wanted.back();
    last = {
        last.rule,
        last.code,
        "",
        {last.diagnostic.kind, formatted("too many findings; the first {} are shown", max_findings),
         last.diagnostic.location}};
  }
  for (Finding& finding : wanted) {
    if (finding.mention == nullptr) continue;
    suggest_name(tracer, directives.settings_at(finding.mention->span.line), finding);
  }
  return wanted;
}

std::string apply_safe_fixes(std::string_view text, const std::vector<Finding>& findings) {
  std::string result;
  std::size_t copied = 0;
  for (const Finding& finding : findings) {
    if (!finding.has_safe_fix || finding.diagnostic.fix->span.begin < copied) continue;
    const auto& [span, replacement] = *finding.diagnostic.fix;
    result.append(text.substr(copied, span.begin - copied)).append(replacement);
    copied = span.end;
  }
  return result.append(text.substr(copied));
}

}  // namespace ember::analysis

// Making and counting findings.
#include "policy/finding.h"

#include <algorithm>

namespace ember::policy {

std::string_view severity_name(Severity severity) {
  return severity == Severity::warning ? "warn" : severity == Severity::denial ? "deny" : "error";
}

Finding finding_for(const Diagnostic& diagnostic) {
  return {.message = diagnostic.message,
          .help = diagnostic.help,
          .place = find_place(diagnostic.location)};
}

Judgement failure_of(std::string subject, Finding error) {
  return {.subject = std::move(subject), .findings = {std::move(error)}};
}

std::size_t Report::count(Severity severity) const {
  std::size_t total = 0;
  for (const Judgement& judgement : judgements) {
    total += std::ranges::count(judgement.findings, severity, &Finding::severity);
  }
  return total;
}

std::size_t Report::documents() const {
  if (combined_documents > 0) return combined_documents;
  return std::ranges::count(judgements, true, &Judgement::ran_policies);
}

bool Report::passed() const {
  return std::ranges::all_of(judgements, [&](const Judgement& judgement) {
    return std::ranges::none_of(judgement.findings,
                                [&](const Finding& finding) { return is_failure(finding); });
  });
}

}  // namespace ember::policy

// What judging gives. None of it refers to a document's text, which can be dropped once judged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/excerpt.h"

namespace ember::policy {

// An error is whatever kept a policy from running to its end on a document.
enum class Severity : std::uint8_t { warning, denial, error };

// "warn", "deny" or "error".
std::string_view severity_name(Severity severity);

struct Finding {
  Severity severity = Severity::error;
  std::string message{};
  std::string help{};
  std::string policy{};          // Its name. Empty if none is concerned.
  std::optional<Place> place{};  // In the document.
  std::string path{};            // To that place from the document's root: "spec.ports[1]".
  std::optional<Place> rule{};   // In the policy.
};

// An error whose place is the diagnostic's.
Finding finding_for(const Diagnostic& diagnostic);

struct Printout {
  std::string script;  // Its path.
  std::string text;
};

// What came of one document, one test, or one file that could not be read.
struct Judgement {
  std::string subject{};
  bool ran_policies = false;
  std::vector<Finding> findings{};  // By policy, and then as they were made.
  std::vector<Printout> printouts{};
};

Judgement failure_of(std::string subject, Finding error);

struct Report {
  std::size_t count(Severity severity) const;
  // How many judgements ran the policies.
  std::size_t documents() const;
  bool is_failure(const Finding& finding) const {
    return finding.severity != Severity::warning || fails_on_warning;
  }
  bool passed() const;

  std::vector<std::string> policies{};  // Their names.
  std::vector<Judgement> judgements{};
  std::size_t combined_documents = 0;  // How many were judged at once, if any.
  std::size_t other_files = 0;         // Those in a folder that are not documents.
  std::size_t excluded = 0;            // Files and folders that a pattern left out.
  std::size_t empty_files = 0;         // Those that were read, and held no document.
  std::optional<std::size_t> tests{};  // How many ran, if this is a report of tests.
  bool fails_on_warning = false;
};

}  // namespace ember::policy

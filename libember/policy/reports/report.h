// A report as text. Whatever a policy or a document says stays text in each format: it can forge
// neither a finding nor a command to a CI runner.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "policy/finding.h"

namespace ember::policy {

enum class ReportFormat : std::uint8_t { human, json, github, sarif, junit };

std::optional<ReportFormat> report_format_named(std::string_view name);

std::string render(const Report& report, ReportFormat format, bool uses_color);
// What the scripts printed, with each line marked as theirs.
std::string render_printouts(const Report& report);

// The rest is for the formats themselves.

std::string render_sarif(const Report& report);
std::string render_junit(const Report& report);
// Whole lines, as a person reads them.
std::string render_finding(const Finding& finding, bool uses_color);
// With the rule's line and the help, for a format that shows only a message and one place.
std::string full_message(const Finding& finding);
// In the document if it has one, and otherwise in the policy.
const std::optional<Place>& main_place(const Finding& finding);

}  // namespace ember::policy

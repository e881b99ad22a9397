// The mistakes that can be found without running a file.
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/checks/finding.h"
#include "analysis/checks/settings.h"
#include "analysis/tracer.h"

namespace ember::analysis {

// One more is added to say that the rest were left out.
inline constexpr std::size_t max_findings = 500;

// In source order. The document must be in the tracer's workspace.
std::vector<Finding> check(const Document& document, Tracer& tracer,
                           const Configuration& configuration);

// The text with the safe fixes made.
std::string apply_safe_fixes(std::string_view text, const std::vector<Finding>& findings);

}  // namespace ember::analysis

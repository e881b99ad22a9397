// The families of checks. Each adds all that it finds; checker.cpp applies the settings.
#pragma once

#include "analysis/checks/directives.h"
#include "analysis/checks/finding.h"
#include "analysis/checks/flow.h"
#include "analysis/tracer.h"

namespace ember::analysis {

// These two need a tree with no errors.
void check_locals(Flow& flow, Findings& findings);
void check_statements(Flow& flow, Findings& findings);

// "string.format". Empty unless the symbol has a global root.
std::string global_path(const Symbol& symbol);

// Globals, their fields, and the fields of modules.
void check_names(Tracer& tracer, const Directives& directives, Findings& findings);
// Gives one of those findings its help. This is slow, so it is only for the ones that are shown.
void suggest_name(Tracer& tracer, const Settings& settings, Finding& finding);

}  // namespace ember::analysis

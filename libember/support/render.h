// The one renderer of diagnostics, for people and for programs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/diagnostic.h"

namespace ember {

enum class ErrorFormat : std::uint8_t { human, json, github };

struct RenderOptions {
  ErrorFormat format = ErrorFormat::human;
  bool color = false;
  bool as_warning = false;
  std::string_view name{};  // Of the check that found it, if one did.
};

// Whole lines; exactly one in the formats for programs.
std::string render(const Diagnostic& diagnostic, RenderOptions options = {});

// As the JSON format spells it: "syntax", "instruction_budget".
std::string_view kind_name(DiagnosticKind kind);

// 1 when the script is wrong, 2 for usage, 70 when Ember is wrong.
int exit_status(DiagnosticKind kind);

}  // namespace ember

// Budgets as people write them, on the command line and in the REPL.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/diagnostic.h"

namespace ember {

// What the suffix K stands for; M, G and T are its powers.
enum class LimitUnit : std::uint16_t { count = 1000, bytes = 1024 };

// Reads `64M`, `1e9` or `1_000`; `none` gives nothing. Anything else is a usage error about `name`.
std::optional<std::uint64_t> parse_limit(std::string_view name, std::string_view text,
                                         LimitUnit unit);

// For a program or an input that is too large even to be read.
DiagnosticError memory_budget_error();

}  // namespace ember

// Reads a budget.
#include "support/limit.h"

#include <cctype>
#include <string>

#include "support/diagnostic.h"
#include "support/format.h"
#include "support/numeral.h"

namespace ember {

std::optional<std::uint64_t> parse_limit(std::string_view name, std::string_view text,
                                         LimitUnit unit) {
  if (text == "none") return std::nullopt;
  std::string digits;
  for (const unsigned char byte : text) {
    if (byte != '_') digits += static_cast<char>(std::toupper(byte));
  }
  if (unit == LimitUnit::bytes && digits.ends_with('B') && !digits.starts_with("0X")) {
    digits.erase(digits.size() - (digits.ends_with("IB") ? 2 : 1));
  }
  double scale = 1;
  constexpr std::string_view suffixes = "KMGT";
  if (const auto power = digits.empty() ? suffixes.npos : suffixes.find(digits.back());
      power != suffixes.npos) {
    scale = std::pow(static_cast<double>(unit), static_cast<double>(power + 1));
    digits.pop_back();
  }
  if (const auto number = parse_number(digits)) {
    const double value = scale * as_float(*number);
    const bool whole = scale != 1 || value == std::floor(value);
    if (whole && value >= 0 && value <= 1e18) return static_cast<std::uint64_t>(std::round(value));
  }
  throw DiagnosticError({.kind = DiagnosticKind::usage,
                         .message = formatted("'{}' is not a value for {}", text, name),
                         .help = "write a whole number up to 1e18, like 1_000 or 64M; or none"});
}

DiagnosticError memory_budget_error() {
  return DiagnosticError({.kind = DiagnosticKind::memory_budget,
                          .message = "memory budget exhausted",
                          .help = "raise it with `--max-memory`"});
}

}  // namespace ember

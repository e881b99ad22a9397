// Reads a list of optimisations.
#include "jit/ir/optimizations.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/format.h"

namespace ember::jit {
namespace {

[[noreturn]] void reject(std::string_view name) {
  Diagnostic diagnostic{DiagnosticKind::usage, formatted("'{}' is not an optimisation", name)};
  diagnostic.help = "the names are: all";
  for (const std::string_view known : optimization_names) diagnostic.help.append(", ") += known;
  throw DiagnosticError(std::move(diagnostic));
}

}  // namespace

Optimizations Optimizations::without(std::string_view names) {
  Optimizations result;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    const auto* found = std::find(optimization_names.begin(), optimization_names.end(), name);
    if (name == "all") {
      result.off_ = ~0U;
    } else if (found != optimization_names.end()) {
      result.switch_off(static_cast<Optimization>(found - optimization_names.begin()));
    } else {
      reject(name);
    }
  }
  return result;
}

}  // namespace ember::jit

// The names that a REPL session knows, for Tab and for `.globals`. Nothing here runs script code.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "repl/evaluator.h"

namespace ember {

using NameSet = std::set<std::string, std::less<>>;

// Keywords, variables, or the fields after `a.b.` or `a.b:`, at the end of the line.
Completions complete_name(ReplEvaluator& evaluator, std::string_view line);

// The value of `a`, `a.b.c` or `a.b:c`. Nil for any other text.
Value value_named(ReplEvaluator& evaluator, std::string_view path);

NameSet global_names(ReplEvaluator& evaluator);

// A line for each local, and for each global that is not `predefined`.
std::string list_variables(ReplEvaluator& evaluator, const NameSet& predefined);

}  // namespace ember

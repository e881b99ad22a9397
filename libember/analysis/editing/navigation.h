// Where a symbol is defined, and where it is used, in any file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/tracer.h"

namespace ember::analysis {

// More than one for a global that several files set, and for a field of a table that cannot be
// traced: then any field of its name may be it.
std::vector<const Symbol*> definitions_of(const Symbol& symbol, Tracer& tracer);
// The one that says most about it: for `local f = m.f`, that of the function itself.
const Symbol& best_definition_of(const Symbol& symbol, Tracer& tracer);

struct References {
  std::vector<const Mention*> mentions;
  // Fields of the same name, on tables that cannot be traced. They may or may not be this one.
  std::size_t untraced_count = 0;
};

// A field takes in those that it overrides, or that override it.
References references_to(const Symbol& symbol, Tracer& tracer);

// The name itself, without the quotes of `t["name"]` or the colons of a label. It is empty if the
// name is spelt with escapes.
Span name_span_of(const Mention& mention);

// Why these mentions of the symbol cannot take the new name. Empty if they can.
std::string obstacle_to_renaming(const Symbol& symbol, const References& references,
                                 std::string_view new_name, Tracer& tracer);

}  // namespace ember::analysis

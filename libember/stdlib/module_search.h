// The functions that find modules.
#pragma once

#include <string_view>

#include "runtime/native.h"

namespace ember {

// The first searcher knows this module, which is not in `package.preload`.
inline constexpr const char* json_module_name = "ember.json";

// Pushes the field of the `package` table, and gives it.
Value push_package_field(const NativeCall& call, std::string_view name);

Outcome search_path(NativeCall call);

// The searchers. Each gives a loader and where it came from, or says what it tried.
Outcome search_preloaded(NativeCall call);
Outcome search_sources(NativeCall call);
Outcome search_native_modules(NativeCall call);
// Looks for "a.b" in the library of "a".
Outcome search_native_packages(NativeCall call);

}  // namespace ember

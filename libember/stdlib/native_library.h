// Shared libraries that hold C modules.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/native.h"

namespace ember {

enum class NativeLookup : std::uint8_t { found, no_library, no_function };

// Pushes the function that opens the module, or the system's message. It needs --allow-native.
NativeLookup push_module_opener(const NativeCall& call, std::string_view path,
                                std::string_view module);

// `package.loadlib`.
Outcome load_library(NativeCall call);

}  // namespace ember

// Paths with `..` and every link resolved, which can be compared as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/state.h"

namespace ember {

// In instructions.
inline constexpr int system_call_cost = 100;

// A link at the very end is followed for its contents, but not when it is renamed or removed.
enum class LastLink : std::uint8_t { follow, keep };

// Unlike `realpath`, this also resolves a path that does not exist yet, and a link to one. It gives
// an empty path, which is under no root, if it cannot tell. It is charged.
std::string resolve_path(State& state, const std::string& path, LastLink last_link);

// Whether the path is the root, or is under it.
bool is_within(std::string_view path, std::string_view root);
bool is_within_any(std::string_view path, const std::vector<std::string>& roots);

}  // namespace ember

// A call tree as text: tables for people, and folded stacks for flame graphs.
#pragma once

#include <string>

#include "profiler/call_tree.h"
#include "profiler/setbacks.h"

namespace ember::profiler {

enum class Quantity : std::uint8_t { time, memory };

// `setbacks` is null if there is no JIT.
std::string time_report(const CallTree& tree, const Setbacks* setbacks);
std::string memory_report(const CallTree& tree);
// A line for each stack: its functions from the outermost on, and its milliseconds or bytes.
std::string folded_stacks(const CallTree& tree, Quantity quantity);

// "file:line".
std::string place_text(const Routine& routine, std::uint32_t line);

}  // namespace ember::profiler

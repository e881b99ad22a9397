// The globals that `ember check` and `ember lsp` take as defined.
#pragma once

#include <algorithm>
#include <string_view>

#include "analysis/document.h"
#include "common/command_line.h"

namespace ember::tools {

// Lua's own, and those that --globals names.
inline analysis::Names known_globals(const CommandLine& line) {
  analysis::Names names = analysis::standard_globals();
  for (const std::string& list : line.values(Flag::globals)) {
    for (std::size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
      end = std::min(list.find_first_of(", ", begin), list.size());
      if (end > begin) names.insert(list.substr(begin, end - begin));
    }
  }
  return names;
}

}  // namespace ember::tools

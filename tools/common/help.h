// Lays out --help: the usage, and then the flags under headings.
#pragma once

#include <string>
#include <string_view>

#include "common/flags.h"

namespace ember::tools {

enum class HelpLength : bool { one_screen, whole };

// To fit one screen, the last headings list their flags without meanings.
std::string help_text(std::string_view usage, FlagGroups groups, HelpLength length);

}  // namespace ember::tools

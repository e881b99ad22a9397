// Sorts flags under headings, and shortens the least needed ones until the text fits.
#include "common/help.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/command_line.h"
#include "support/format.h"

namespace ember::tools {
namespace {

constexpr std::ptrdiff_t screen_lines = 24;
constexpr std::size_t screen_columns = 80;

struct Heading {
  std::string_view title;
  FlagGroups groups;
};

// The most needed come first. The first takes the groups that no other names.
constexpr std::array<Heading, 7> headings = {{
    {"Options", 0},
    {"Budgets", budget_flags},
    {"Permissions", permission_flags},
    {"Running", run_flags | document_flags | runner_flags},
    {"Measuring", measure_flags},
    {"Traces", trace_flags | parser_flags},
    {"General", general_flags},
}};

std::size_t heading_of(const FlagDescription& flag) {
  const auto* found = std::ranges::find_if(
      headings, [&](const Heading& heading) { return (heading.groups & flag.group) != 0; });
  return found == headings.end() ? 0 : found - headings.begin();
}

std::string names_only(std::string_view title, const std::vector<Flag>& flags) {
  constexpr std::size_t indentation = 12;
  std::string text;
  std::string line = formatted("{:<{}}", formatted("{}:", title), indentation);
  for (const Flag flag : flags) {
    const std::string name = spelling(flag);
    if (line.size() + 1 + name.size() > screen_columns) {
      text += line + '\n';
      line.assign(indentation, ' ');
    }
    line += ' ' + name;
  }
  return text + line + '\n';
}

}  // namespace

std::string help_text(std::string_view usage, FlagGroups groups, HelpLength length) {
  std::array<std::vector<Flag>, headings.size()> flags;
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) != 0 && !flag.is_hidden())
      flags[heading_of(flag)].push_back(flag.flag);
  }
  for (std::size_t explained = headings.size();; --explained) {
    std::string text = formatted("{}\n", usage);
    for (std::size_t index = 0; index < headings.size(); ++index) {
      if (flags[index].empty()) continue;
      const std::string_view title = headings[index].title;
      text += index < explained ? formatted("{}:\n{}", title, flag_rows(flags[index]))
                                : names_only(title, flags[index]);
    }
    if (explained < headings.size()) text += "`--help-all` explains every flag.\n";
    const bool fits = std::ranges::count(text, '\n') <= screen_lines;
    if (fits || explained == 0 || length == HelpLength::whole) return text;
  }
}

}  // namespace ember::tools

// The words that an executable was given, sorted into flags and operands.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/flags.h"

namespace ember::tools {

using Words = std::vector<std::string>;

[[noreturn]] void usage_error(std::string message, std::string help = {});

// "--max-memory", or "-e".
std::string spelling(Flag flag);

// One line for each flag of the groups.
std::string flag_help(FlagGroups groups);

class CommandLine {
public:
  // Takes flags off the front of `words`. It stops at an operand, and after `--` or `-e TEXT`,
  // since what follows a script is the script's own.
  void take_flags(Words& words, FlagGroups groups);
  // Takes all the words: flags wherever they stand, and the others as operands.
  void take_all(Words words, FlagGroups groups);

  bool has(Flag flag) const { return value(flag).has_value(); }
  // The last one given. It is empty for a flag given without a value.
  std::optional<std::string> value(Flag flag) const;
  Words values(Flag flag) const;

  // The flags of these groups, as words for another executable.
  Words words_for(FlagGroups groups) const;

  Words operands;

private:
  struct Given {
    Flag flag;
    std::string value;
  };

  std::vector<Given> given_;
  bool flags_ended_ = false;
};

}  // namespace ember::tools

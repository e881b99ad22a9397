// The words that an executable was given, sorted into flags and operands.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/flags.h"

namespace boost::program_options {
class variables_map;
}

namespace ember::tools {

using Words = std::vector<std::string>;

[[noreturn]] void usage_error(std::string message, std::string help = {});

// "--max-memory", or "-e".
std::string spelling(Flag flag);

// The flag of these groups that a word gives, with or without its value.
std::optional<Flag> flag_in(std::string_view word, FlagGroups groups);

// The flag that a word was probably meant to be, or nothing.
std::string nearest_flag(std::string_view word, FlagGroups groups);

// One line for each flag, with its meaning.
std::string flag_rows(const std::vector<Flag>& flags);

class CommandLine {
public:
  CommandLine();
  ~CommandLine();

  // Takes flags off the front of `words`. It stops at an operand, and after `--` or `-e TEXT`,
  // since what follows a script has rules of its own.
  void take_flags(Words& words, FlagGroups groups);
  // Takes all the words: flags wherever they stand, and the others as operands.
  void take_all(Words words, FlagGroups groups);
  // Whether a `--` has been taken.
  bool flags_ended() const { return flags_ended_; }

  bool has(Flag flag) const;
  // The last one given. It is empty for a flag given without a value.
  std::optional<std::string> value(Flag flag) const;
  Words values(Flag flag) const;
  // A usage error if -e or --input was given twice, since one of the two would be ignored.
  void refuse_repeats() const;

  // The flags of these groups, as words for another executable.
  Words words_for(FlagGroups groups) const;

  Words operands;

private:
  std::unique_ptr<boost::program_options::variables_map> values_;  // Each is a `Words`.
  bool flags_ended_ = false;
};

}  // namespace ember::tools

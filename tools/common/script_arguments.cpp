// Each rule here turns a command that would silently do less than it says into a usage error.
#include "common/script_arguments.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "support/format.h"
#include "support/stream.h"

namespace ember::tools {
namespace {

bool is_existing_script(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  if (path.ends_with(".lua") || path.ends_with(".ember") || path.ends_with(".embc")) return true;
  if (path == "-" || access(path.c_str(), R_OK) != 0) return false;
  const std::string start = InputFile(path).peek();
  const std::string_view line = std::string_view(start).substr(0, start.find('\n'));
  if (!line.starts_with("#!")) return detect_stream(start).kind != StreamKind::source;
  return line.find("lua") != line.npos || line.find("ember") != line.npos;
}

void take_words_after_text(CommandLine& line, const Words& words, FlagGroups groups) {
  constexpr std::string_view escape = "to pass it to the script, put `--` before it";
  for (auto next = words.begin(); next != words.end();) {
    const std::string& word = *next++;
    if (line.flags_ended()) {
      line.operands.push_back(word);
    } else if (const auto flag = flag_in(word, groups); flag || word == "--") {
      Words own = {word};
      const bool value_follows = flag && describe(*flag).needs_value() && word == spelling(*flag);
      if (value_follows && next != words.end()) own.push_back(*next++);
      line.take_flags(own, groups);
    } else if (const std::string nearest = word.starts_with("--") ? nearest_flag(word, groups) : "";
               !nearest.empty()) {
      usage_error(formatted("unknown flag '{}'", word),
                  formatted("did you mean `{}`? If not, {}", nearest, escape));
    } else if (line.operands.empty() && is_existing_script(word)) {
      usage_error(formatted("-e gives the script, so '{}' would not run", word),
                  formatted("`ember lua` runs both; {}", escape));
    } else {
      line.operands.push_back(word);
    }
  }
}

void refuse_late_budgets(const Words& operands) {
  for (std::size_t index = 1; index < operands.size() && operands[index] != "--"; ++index) {
    // Many scripts have a `--timeout` of their own.
    if (const auto flag = flag_in(operands[index], budget_flags); flag && flag != Flag::timeout) {
      usage_error(formatted("{} comes after the script, where it sets no budget", spelling(*flag)),
                  formatted("put it before '{0}'; if it is the script's own, put `--` before '{0}'",
                            operands[0]));
    }
  }
}

}  // namespace

void take_script_arguments(CommandLine& line, Words words, FlagGroups groups) {
  if (line.has(Flag::evaluate)) return take_words_after_text(line, words, groups);
  line.operands = std::move(words);
  if (!line.flags_ended()) refuse_late_budgets(line.operands);
}

}  // namespace ember::tools

// Parses the flags of flags.h with Boost.Program_options.
#include "common/command_line.h"

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <climits>
#include <utility>

#include "support/diagnostic.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::tools {
namespace {

namespace options = boost::program_options;

bool is_operand(std::string_view word) { return word == "-" || !word.starts_with('-'); }

options::options_description describe_to_boost(FlagGroups groups) {
  options::options_description description;
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) == 0) continue;
    auto* value = options::value<std::string>();
    if (flag.value.empty()) value->zero_tokens();
    if (flag.value.starts_with('[')) value->implicit_value("", "");
    description.add_options()(flag.names, value);
  }
  return description;
}

bool needs_value(std::string_view word) {
  return std::any_of(flag_descriptions.begin(), flag_descriptions.end(), [&](const auto& flag) {
    return !flag.value.empty() && !flag.value.starts_with('[') && spelling(flag.flag) == word;
  });
}

// Boost offers this the remaining words before it looks at each. It claims those that must not be
// taken for flags: a flag's value, and everything from the script on.
std::vector<options::option> claim_plain_words(Words& words) {
  std::vector<options::option> claimed;
  const std::string first = words[0];
  if (needs_value(first)) {
    if (words.size() == 1) usage_error(formatted("{} needs a value", first));
    claimed.emplace_back(first.starts_with("--") ? first.substr(2) : first, Words{words[1]})
        .original_tokens = {first};
    words.erase(words.begin(), words.begin() + 2);
    if (first != "-e") return claimed;
  } else if (!is_operand(first) && first != "--") {
    return claimed;
  }
  for (std::string& word : std::exchange(words, {})) {
    // As after `--`, so that a flag with an optional value does not swallow the word.
    claimed.emplace_back("", Words{std::move(word)}).position_key = INT_MAX;
  }
  return claimed;
}

[[noreturn]] void unknown_flag(std::string_view word, FlagGroups groups) {
  word = word.substr(0, word.find('='));
  Diagnostic diagnostic{.kind = DiagnosticKind::usage,
                        .message = formatted("unknown flag '{}'", word),
                        .help = "`--help` lists the flags"};
  NearestName nearest(word);
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) != 0) nearest.consider(spelling(flag.flag));
  }
  nearest.suggest(diagnostic);
  throw DiagnosticError(std::move(diagnostic));
}

std::vector<options::option> parse(const Words& words, FlagGroups groups) {
  namespace style = options::command_line_style;
  const auto description = describe_to_boost(groups);
  try {
    return options::command_line_parser(words)
        .options(description)
        .style(style::unix_style & ~style::allow_guessing)
        .extra_style_parser(claim_plain_words)
        .run()
        .options;
  } catch (const options::unknown_option& error) {
    unknown_flag(error.get_option_name(), groups);
  } catch (const options::error& error) {
    usage_error(error.what());
  }
}

}  // namespace

void usage_error(std::string message, std::string help) {
  throw DiagnosticError(
      {.kind = DiagnosticKind::usage, .message = std::move(message), .help = std::move(help)});
}

std::string spelling(Flag flag) {
  const std::string_view names = describe(flag).names;
  if (names.starts_with(',')) return formatted("-{}", names.substr(1));
  return formatted("--{}", names.substr(0, names.find(',')));
}

std::string flag_help(FlagGroups groups) {
  std::string text;
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) == 0) continue;
    const std::string_view names = flag.names;
    std::string usage = spelling(flag.flag);
    if (const auto comma = names.find(','); comma != 0 && comma != std::string_view::npos) {
      usage = formatted("-{}, {}", names.substr(comma + 1), usage);
    }
    append_formatted(usage, "{}{}", flag.value.starts_with('[') ? "" : " ", flag.value);
    append_formatted(text, "  {:<23} {}\n", usage, flag.help);
  }
  return text;
}

void CommandLine::take_flags(Words& words, FlagGroups groups) {
  if (flags_ended_ || words.empty() || is_operand(words[0])) return;
  const std::vector<options::option> parsed = parse(words, groups);
  words.clear();
  for (const options::option& option : parsed) {
    if (option.string_key.empty()) {
      words.push_back(option.value[0]);
      continue;
    }
    const std::string word = (option.string_key.starts_with('-') ? "" : "--") + option.string_key;
    for (const FlagDescription& flag : flag_descriptions) {
      if (spelling(flag.flag) != word) continue;
      const std::string value = option.value.empty() ? "" : option.value[0];
      const bool may_be_empty = flag.value.empty() || flag.value.starts_with('[');
      if (value.empty() && !may_be_empty && flag.flag != Flag::evaluate) {
        usage_error(formatted("{} needs a value", word));
      }
      given_.push_back({flag.flag, value});
    }
  }
  const bool just_evaluated = std::any_of(
      parsed.begin(), parsed.end(), [](const auto& option) { return option.string_key == "-e"; });
  if (!words.empty() && words[0] == "--" && !just_evaluated) {
    words.erase(words.begin());
    flags_ended_ = true;
  }
}

void CommandLine::take_all(Words words, FlagGroups groups) {
  for (auto next = words.begin(); next != words.end();) {
    if (flags_ended_ || is_operand(*next)) {
      operands.push_back(std::move(*next++));
    } else {
      words.erase(words.begin(), next);
      take_flags(words, groups);
      next = words.begin();
    }
  }
}

std::optional<std::string> CommandLine::value(Flag flag) const {
  const Words all = values(flag);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

Words CommandLine::values(Flag flag) const {
  Words all;
  for (const Given& given : given_) {
    if (given.flag == flag) all.push_back(given.value);
  }
  return all;
}

Words CommandLine::words_for(FlagGroups groups) const {
  Words words;
  for (const auto& [flag, value] : given_) {
    if ((describe(flag).group & groups) == 0) continue;
    words.push_back(spelling(flag));
    if (!words.back().starts_with("--")) {
      words.push_back(value);
    } else if (!value.empty()) {
      words.back() += "=" + value;
    }
  }
  return words;
}

}  // namespace ember::tools

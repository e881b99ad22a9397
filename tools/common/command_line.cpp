// Boost.Program_options parses the flags of flags.h, stores their values and lays out their help.
#include "common/command_line.h"

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <climits>
#include <sstream>
#include <utility>

#include "support/diagnostic.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::tools {
namespace {

namespace options = boost::program_options;

bool is_operand(std::string_view word) { return word == "-" || !word.starts_with('-'); }

// What Boost files the flag's values under.
std::string key_of(const FlagDescription& flag) {
  return flag.long_name.empty() ? std::string{'-', flag.letter} : std::string(flag.long_name);
}

bool is_spelt_out(const FlagDescription& flag, std::string_view word) {
  return word.starts_with("--") && !flag.long_name.empty() &&
         word.substr(2, word.find('=') - 2) == flag.long_name;
}

void describe_to_boost(options::options_description& description, const FlagDescription& flag) {
  auto* value = options::value<Words>()->composing()->value_name(std::string(flag.value));
  if (flag.value.empty()) value->zero_tokens();
  if (flag.value.starts_with('[')) value->implicit_value({""}, "");
  description.add_options()(flag.names, value, flag.help);
}

// Describing every flag would be a third of a stage's start-up, so this leaves out those that the
// words cannot mean.
options::options_description flags_mentioned(const Words& words, FlagGroups groups) {
  options::options_description description;
  for (const FlagDescription& flag : flag_descriptions) {
    const auto mentions = [&](std::string_view word) {
      if (word.starts_with("--")) return is_spelt_out(flag, word);
      return flag.letter != 0 && word.starts_with('-') && word.find(flag.letter) != word.npos;
    };
    if ((flag.group & groups) != 0 && std::ranges::any_of(words, mentions)) {
      describe_to_boost(description, flag);
    }
  }
  return description;
}

// Boost offers this the remaining words before it looks at each. It claims those that must not be
// taken for flags: a flag's value, and everything from the script on.
std::vector<options::option> claim_plain_words(Words& words) {
  std::vector<options::option> claimed;
  const std::string first = words[0];
  if (const auto flag = flag_in(first, ~FlagGroups{0}); flag && describe(*flag).needs_value()) {
    std::string value;
    if (first == spelling(*flag)) {
      if (words.size() == 1) usage_error(formatted("{} needs a value", first));
      value = std::move(words[1]);
      words.erase(words.begin());
    } else {
      value = first.substr(first.starts_with("--") ? first.find('=') + 1 : 2);
    }
    words.erase(words.begin());
    if (value.empty() && flag != Flag::evaluate && flag != Flag::started_by) {
      usage_error(formatted("{} needs a value", spelling(*flag)));
    }
    claimed.emplace_back(key_of(describe(*flag)), Words{value}).original_tokens = {first};
    if (flag != Flag::evaluate) return claimed;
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
  const std::string nearest = nearest_flag(word, groups);
  usage_error(
      formatted("unknown flag '{}'", word.substr(0, word.find('='))),
      nearest.empty() ? "`--help` lists the flags" : formatted("did you mean `{}`?", nearest));
}

}  // namespace

void usage_error(std::string message, std::string help) {
  throw DiagnosticError(
      {.kind = DiagnosticKind::usage, .message = std::move(message), .help = std::move(help)});
}

std::string spelling(Flag flag) {
  const std::string key = key_of(describe(flag));
  return key.starts_with('-') ? key : "--" + key;
}

std::optional<Flag> flag_in(std::string_view word, FlagGroups groups) {
  if (is_operand(word)) return std::nullopt;
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) == 0) continue;
    const bool is_short = word[1] == flag.letter && (word.size() == 2 || flag.needs_value());
    if (is_short || is_spelt_out(flag, word)) return flag.flag;
  }
  return std::nullopt;
}

std::string nearest_flag(std::string_view word, FlagGroups groups) {
  NearestName nearest(word.substr(0, word.find('=')));
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) != 0 && !flag.is_hidden()) nearest.consider(spelling(flag.flag));
  }
  return nearest.best();
}

// The man pages and completions read this text, and rely on one line for each flag, with two blanks
// before its meaning.
std::string flag_rows(const std::vector<Flag>& flags) {
  constexpr unsigned line_length = 100;
  constexpr unsigned meaning_column = 26;
  options::options_description description(line_length);
  for (const Flag flag : flags) describe_to_boost(description, describe(flag));
  std::ostringstream text;
  description.print(text, meaning_column);
  return std::move(text).str();
}

CommandLine::CommandLine() : values_(std::make_unique<options::variables_map>()) {}
CommandLine::~CommandLine() = default;

void CommandLine::take_flags(Words& words, FlagGroups groups) {
  if (flags_ended_ || words.empty() || is_operand(words[0])) return;
  namespace style = options::command_line_style;
  const auto description = flags_mentioned(words, groups);
  try {
    const options::parsed_options parsed = options::command_line_parser(words)
                                               .options(description)
                                               .style(style::unix_style & ~style::allow_guessing)
                                               .extra_style_parser(claim_plain_words)
                                               .run();
    options::store(parsed, *values_);
    words.clear();
    for (const options::option& option : parsed.options) {
      if (option.string_key.empty()) words.push_back(option.value[0]);
    }
  } catch (const options::unknown_option& error) {
    unknown_flag(error.get_option_name(), groups);
  } catch (const options::error& error) {
    usage_error(error.what());
  }
  if (!words.empty() && words[0] == "--") {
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

bool CommandLine::has(Flag flag) const { return values_->contains(key_of(describe(flag))); }

std::optional<std::string> CommandLine::value(Flag flag) const {
  const Words all = values(flag);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

Words CommandLine::values(Flag flag) const {
  const auto found = values_->find(key_of(describe(flag)));
  if (found == values_->end()) return {};
  return describe(flag).value.empty() ? Words{""} : found->second.as<Words>();
}

void CommandLine::refuse_repeats() const {
  for (const Flag flag : {Flag::evaluate, Flag::input}) {
    if (values(flag).size() < 2) continue;
    usage_error(formatted("give {} only once", spelling(flag)),
                flag == Flag::evaluate ? "join the texts, or use `ember lua`" : "");
  }
}

Words CommandLine::words_for(FlagGroups groups) const {
  Words words;
  for (const FlagDescription& flag : flag_descriptions) {
    if ((flag.group & groups) == 0) continue;
    for (const std::string& value : values(flag.flag)) {
      words.push_back(spelling(flag.flag));
      if (flag.long_name.empty()) {
        words.push_back(value);
      } else if (!value.empty()) {
        words.back() += "=" + value;
      }
    }
  }
  return words;
}

}  // namespace ember::tools

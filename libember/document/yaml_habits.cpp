// Tabs, no-break spaces, templates, Markdown fences and the markers of a merge conflict.
#include "document/yaml_habits.h"

#include <algorithm>

namespace ember::document {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

std::size_t line_begin(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).find_last_of("\r\n") + 1;
}

bool is_indentation(char byte) { return byte == ' ' || byte == '-'; }

std::optional<YamlHabit> habit_of_line(std::string_view text, std::size_t begin) {
  const std::string_view line = text.substr(begin, text.find_first_of("\r\n", begin) - begin);
  if (line.starts_with("```")) return {{begin, "remove this Markdown fence"}};
  if (line.starts_with("<<<<<<<")) return {{begin, "resolve this merge conflict"}};
  // `${{ name }}` is plain text, which GitHub Actions fills in.
  if (const std::size_t braces = line.find("{{");
      braces != line.npos && !line.substr(0, braces).ends_with('$')) {
    return {{begin + braces, "if this is a template, judge what it renders"}};
  }
  return find_false_space(text, begin + std::min(line.find_first_not_of(' '), line.size()));
}

}  // namespace

std::optional<YamlHabit> find_yaml_habit(std::string_view text, std::size_t offset) {
  if (text.substr(offset).starts_with('\t')) return {{offset, "indent with spaces"}};
  const std::size_t begin = line_begin(text, offset);
  const std::size_t previous_end = text.substr(0, begin).find_last_not_of(" \r\n");
  const std::optional<YamlHabit> habit = habit_of_line(text, begin);
  if (habit || previous_end == text.npos) return habit;
  return habit_of_line(text, line_begin(text, previous_end));
}

std::optional<YamlHabit> find_false_space(std::string_view text, std::size_t offset) {
  // Only a scalar that starts its line can have been meant for a key or an item.
  std::size_t begin = offset;
  while (begin > 0 && is_indentation(text[begin - 1])) --begin;
  if (begin > 0 && text[begin - 1] != '\n' && text[begin - 1] != '\r') return std::nullopt;
  const std::string_view word = text.substr(offset, text.find_first_of(" \r\n", offset) - offset);
  const std::size_t found = word.find(no_break_space);
  if (found == word.npos) return std::nullopt;
  const std::string_view before = word.substr(0, found);
  if (!before.empty() && before != "-" && !before.ends_with(':')) return std::nullopt;
  return {{offset + found, "replace this no-break space (U+00A0) with a space, or quote the text"}};
}

}  // namespace ember::document

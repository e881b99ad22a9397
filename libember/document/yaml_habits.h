// What people leave in YAML files by habit. The parser's message for these names only a symptom.
#pragma once

#include <optional>
#include <string_view>

namespace ember::document {

struct YamlHabit {
  std::size_t offset;
  std::string_view help;
};

// What may be to blame for an error at `offset`: something on that line, or on the one before.
std::optional<YamlHabit> find_yaml_habit(std::string_view text, std::size_t offset);

// For the plain scalar at `offset`: a no-break space that stands where YAML needs a space. That is
// valid, but it turns a member into text, or hides its key.
std::optional<YamlHabit> find_false_space(std::string_view text, std::size_t offset);

}  // namespace ember::document

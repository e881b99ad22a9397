// Lines end as Lua's do: at \n, \r, or a pair of the two.
#include "support/source_lines.h"

#include <algorithm>

#include "support/characters.h"
#include "support/text.h"

namespace ember {

SourceLines::SourceLines(const Source* source) {
  if (source == nullptr || !source->text) return;
  for (std::string_view rest = without_byte_order_mark(*source->text); !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    lines_.push_back(characters::trimmed(rest.substr(0, end)));
    rest.remove_prefix(end);
    const bool is_pair = rest.starts_with("\r\n") || rest.starts_with("\n\r");
    rest.remove_prefix(std::min<std::size_t>(is_pair ? 2 : 1, rest.size()));
  }
}

std::string SourceLines::quote(std::uint32_t line) const {
  constexpr std::size_t longest = 120;
  if (line == 0 || line > lines_.size()) return "";
  std::string text;
  for (std::string_view rest = lines_[line - 1]; !rest.empty();) {
    if (text.size() >= longest) return text + "...";
    const Character character = first_character(rest);
    text += is_printable(character) ? rest.substr(0, character.size) : rest[0] == '\t' ? " " : "?";
    rest.remove_prefix(character.size);
  }
  return text;
}

}  // namespace ember

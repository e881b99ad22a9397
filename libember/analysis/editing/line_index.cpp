// Positions are found by stepping forward from the nearest mark.
#include "analysis/editing/line_index.h"

#include <algorithm>
#include <tuple>

#include "support/characters.h"
#include "support/text.h"

namespace ember::analysis {

LineIndex::LineIndex(std::string_view text) : text_(text), marks_{{0, {}}} {
  constexpr std::uint32_t longest_gap = 256;
  for (Mark mark = marks_.front(); mark.offset < text.size();) {
    step(mark);
    if (mark.position.character == 0 || mark.offset - marks_.back().offset >= longest_gap) {
      marks_.push_back(mark);
    }
  }
}

// Moves past one character or line break.
void LineIndex::step(Mark& mark) const {
  const std::string_view rest = text_.substr(mark.offset);
  if (characters::is_newline(rest.front())) {
    mark = {mark.offset + (rest.starts_with("\r\n") ? 2 : 1), {mark.position.line + 1, 0}};
    return;
  }
  const Character character = first_character(rest);
  mark.offset += character.size;
  mark.position.character += character.code > 0xFFFF ? 2 : 1;
}

EditorPosition LineIndex::position_of(std::uint32_t offset) const {
  Mark mark = std::partition_point(marks_.begin(), marks_.end(),
                                   [&](const Mark& each) { return each.offset <= offset; })[-1];
  while (mark.offset < std::min<std::size_t>(offset, text_.size())) step(mark);
  return mark.position;
}

std::uint32_t LineIndex::offset_of(EditorPosition position) const {
  Mark mark = std::partition_point(marks_.begin(), marks_.end(), [&](const Mark& each) {
    return std::tie(each.position.line, each.position.character) <=
           std::tie(position.line, position.character);
  })[-1];
  if (mark.position.line < position.line) return static_cast<std::uint32_t>(text_.size());
  while (mark.position.character < position.character && mark.offset < text_.size() &&
         !characters::is_newline(text_[mark.offset])) {
    step(mark);
  }
  return mark.offset;
}

}  // namespace ember::analysis

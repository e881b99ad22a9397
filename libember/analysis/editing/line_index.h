// Between byte offsets and an editor's positions, which count lines from 0 and count characters in
// UTF-16 code units.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ember::analysis {

struct EditorPosition {
  std::uint32_t line = 0;
  std::uint32_t character = 0;
};

class LineIndex {
public:
  // The text must outlive the index.
  explicit LineIndex(std::string_view text);

  EditorPosition position_of(std::uint32_t offset) const;
  // A position past the end of its line, or of the text, means that end.
  std::uint32_t offset_of(EditorPosition position) const;

private:
  // Marks stand at the start of each line, and every so often in a long one.
  struct Mark {
    std::uint32_t offset;
    EditorPosition position;
  };

  void step(Mark& mark) const;

  std::string_view text_;
  std::vector<Mark> marks_;
};

}  // namespace ember::analysis

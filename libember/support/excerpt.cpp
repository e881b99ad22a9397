// Positions and excerpts. A span may come from an edited stream, so none is trusted to fit.
#include "support/excerpt.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "support/characters.h"
#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr std::size_t window_size = 100;  // In bytes, as is the next.
constexpr std::size_t window_lead = 40;
constexpr std::string_view ellipsis = "...";

// Empty spans at offset 0 come from streams that give lines but no offsets.
bool points_into_text(const Location& location) {
  const auto& [source, span] = location;
  return source && source->text && span.line != 0 && span.begin <= source->text->size() &&
         (span.end != 0 || source->text->empty());
}

std::size_t line_begin(std::string_view text, std::size_t offset) {
  const std::size_t previous = text.substr(0, offset).find_last_of("\r\n");
  if (previous != std::string_view::npos) return previous + 1;
  return std::min(offset, text.size() - without_byte_order_mark(text).size());
}

// The end of the input is shown just after the last thing in it, not on an empty line below.
std::size_t visible_offset(std::string_view text, std::size_t offset) {
  return offset < text.size() ? offset : text.find_last_not_of(" \t\r\n") + 1;
}

Position position_at(std::string_view text, std::size_t offset) {
  Position position{1, 1};
  const std::size_t begin = line_begin(text, offset);
  for (std::size_t at = 0; at < begin; ++at) {
    if (!characters::is_newline(text[at])) continue;
    ++position.line;
    // As in Lua, CR LF and LF CR are each one break.
    if (at + 1 < begin && characters::is_newline(text[at + 1]) && text[at + 1] != text[at]) ++at;
  }
  for (std::size_t at = begin; at < offset; at += first_character(text.substr(at)).size) {
    ++position.column;
  }
  return position;
}

// Terminal cells, by the C library's Unicode tables, whatever the user's locale is.
std::size_t cell_width(char32_t code) {
  if (code < 0x80) return 1;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return width < 0 ? 1 : static_cast<std::size_t>(width);
}

void append_escaped(std::string& text, Character character) {
  const auto code = static_cast<std::uint32_t>(character.code);
  if (character.valid && code >= 0x80) {
    append_formatted(text, "\\u{{{:X}}}", code);
  } else {
    append_formatted(text, "\\x{:02X}", code);
  }
}

// Whether `character` is safe to show after `text`.
bool may_follow(std::string_view text, Character character) {
  return character.code == '[' ? !ends_with_command_prefix(text) : is_printable(character);
}

// Returns the width in cells.
std::size_t append_visible(std::string& text, std::string_view bytes) {
  std::size_t width = 0;
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    const std::size_t size_before = text.size();
    const bool is_shown = may_follow(text, character);
    if (is_shown) {
      text += bytes.substr(0, character.size);
    } else if (character.code == '\t') {
      text += "    ";
    } else {
      append_escaped(text, character);
    }
    width += is_shown ? cell_width(character.code) : text.size() - size_before;
    bytes.remove_prefix(character.size);
  }
  return width;
}

// Moves back to the first byte of a character.
std::size_t character_begin(std::string_view text, std::size_t offset) {
  for (int step = 0; step < 3 && offset > 0 && offset < text.size(); ++step) {
    if (characters::is_continuation(text[offset])) --offset;
  }
  return offset;
}

}  // namespace

Position start_position(const Location& location) {
  if (!points_into_text(location)) return {location.span.line, 0};
  const std::string_view text = *location.source->text;
  return position_at(text, visible_offset(text, location.span.begin));
}

Position end_position(const Location& location) {
  const Span span = location.span;
  if (!points_into_text(location) || span.end <= span.begin) return start_position(location);
  const std::string_view text = *location.source->text;
  if (span.begin == text.size()) return start_position(location);
  return position_at(text, std::min<std::size_t>(span.end, text.size()));
}

std::optional<Excerpt> excerpt(const Location& location) {
  if (!points_into_text(location)) return std::nullopt;
  const std::string_view text = *location.source->text;
  const std::size_t offset = visible_offset(text, location.span.begin);
  const std::size_t start = line_begin(text, offset);
  const std::string_view line = text.substr(start, text.find_first_of("\r\n", offset) - start);
  const std::size_t begin = offset - start;

  const bool starts_far_in = line.size() > window_size && begin > window_size - window_lead;
  const std::size_t left = starts_far_in ? character_begin(line, begin - window_lead) : 0;
  const std::size_t right = character_begin(line, std::min(line.size(), left + window_size));
  const std::size_t end = std::min(std::max<std::size_t>(location.span.end, offset) - start, right);

  Excerpt result;
  if (left > 0) result.caret_indent = append_visible(result.text, ellipsis);
  result.caret_indent += append_visible(result.text, line.substr(left, begin - left));
  const std::size_t marked = append_visible(result.text, line.substr(begin, end - begin));
  result.caret_count = std::max<std::size_t>(marked, 1);
  append_visible(result.text, line.substr(end, right - end));
  if (right < line.size()) result.text += ellipsis;
  return result;
}

// A runner's search may pass over invisible characters, so all beyond ASCII are passed over here.
bool ends_with_command_prefix(std::string_view text) {
  int hashes = 0;
  for (; hashes < 2 && !text.empty(); text.remove_suffix(1)) {
    const char byte = text.back();
    const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
    if (byte == '#') {
      ++hashes;
    } else if (static_cast<unsigned char>(byte) < 0x80 && (hashes != 0 || !is_letter)) {
      return false;
    }
  }
  return hashes == 2;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (may_follow(result, character) || character.code == '\n' || character.code == '\t') {
      result += text.substr(0, character.size);
    } else {
      append_escaped(result, character);
    }
    text.remove_prefix(character.size);
  }
  return result;
}

}  // namespace ember

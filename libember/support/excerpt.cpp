// Positions and excerpts. A span may come from an edited stream, so none is trusted to fit.
#include "support/excerpt.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "support/bytes.h"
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

// The line that holds the offset, but no more of it than a window could show.
std::string_view line_around(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 2 * window_size;
  const std::size_t mark_size = text.size() - without_byte_order_mark(text).size();
  std::size_t begin = std::min(offset, std::max(offset - std::min(offset, reach), mark_size));
  begin += text.substr(begin, offset - begin).find_last_of("\r\n") + 1;
  const std::string_view rest = text.substr(offset, reach);
  return text.substr(begin, offset - begin + std::min(rest.find_first_of("\r\n"), rest.size()));
}

// The end of the input is shown just after the last thing in it, not on an empty line below.
std::size_t visible_offset(std::string_view text, std::size_t offset) {
  return offset < text.size() ? offset : text.find_last_not_of(" \t\r\n") + 1;
}

using Cursor = PlaceFinder::Cursor;

// It stops past the target if that is inside a character or a line break.
Cursor advanced(Cursor cursor, std::string_view text, std::size_t target) {
  auto& offset = cursor.offset;
  auto& position = cursor.position;
  if (offset == 0) offset = text.size() - without_byte_order_mark(text).size();
  while (offset < target) {
    const std::uint64_t word = target - offset >= 8 ? read_word<std::uint64_t>(&text[offset]) : 0;
    if ((flag_bytes_below(word, '\r' + 1) | (word & in_every_byte(0x80))) == 0) {
      offset += 8;
      position.column += 8;
    } else if (const char byte = text[offset]; characters::is_newline(byte)) {
      position = {position.line + 1, 1};
      // As in Lua, CR LF and LF CR are each one break.
      const char next = ++offset < text.size() ? text[offset] : byte;
      if (characters::is_newline(next) && next != byte) ++offset;
    } else {
      offset += (byte & 0x80) == 0 ? 1 : first_character(text.substr(offset)).size;
      ++position.column;
    }
  }
  return cursor;
}

Position position_at(std::string_view text, std::size_t offset) {
  return advanced({}, text, offset).position;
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
  const std::string_view line = line_around(text, offset);
  const auto start = static_cast<std::size_t>(line.data() - text.data());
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

std::string file_name_of(const Source& source) {
  return source.name.starts_with('@') ? source.name.substr(1) : short_source_name(source.name);
}

std::optional<Place> find_place(const Location& location) {
  if (!location.source) return std::nullopt;
  return Place{file_name_of(*location.source), start_position(location), end_position(location),
               excerpt(location)};
}

Place PlaceFinder::find(std::uint32_t begin, std::uint32_t end) {
  const std::string_view text = *source_->text;
  const Position start = position_at(visible_offset(text, begin));
  const bool is_empty = end <= begin || begin >= text.size();
  return {file_name_of(*source_), start,
          is_empty ? start : position_at(std::min<std::size_t>(end, text.size())),
          excerpt({source_, {begin, end, start.line}})};
}

Position PlaceFinder::position_at(std::size_t offset) {
  constexpr std::size_t spacing = 512;
  const std::string_view text = *source_->text;
  while (checkpoints_.size() <= offset / spacing) {
    const Cursor last = checkpoints_.empty() ? Cursor() : checkpoints_.back();
    checkpoints_.push_back(advanced(last, text, checkpoints_.size() * spacing));
  }
  return advanced(checkpoints_[offset / spacing], text, offset).position;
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

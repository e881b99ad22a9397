// Tells the formats apart, cuts a file into sections, and hands each to its format's reader.
#include "document/reading.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "document/tree_builder.h"
#include "support/characters.h"
#include "support/json_problem.h"
#include "support/text.h"

namespace ember::document {
namespace {

using characters::trimmed;

bool starts_with_bracket(std::string_view text) {
  return text.starts_with('{') || text.starts_with('[');
}

// Whether the line has YAML's `---` or `...`, and then at most a comment.
bool is_bare_marker(std::string_view line, std::string_view marker) {
  if (!line.starts_with(marker)) return false;
  const std::string_view rest = trimmed(line.substr(marker.size()));
  return rest.empty() || rest.starts_with('#');
}

class Splitter {
public:
  explicit Splitter(std::string_view text) : text_(text) {}

  std::vector<Section> split(Format format) && {
    if (format == Format::json_lines) {
      while (next_line("\r\n")) cut(line_begin_, line_number_);
    } else if (format == Format::yaml) {
      split_yaml();
    }
    cut(text_.size(), line_number_);
    return std::move(sections_);
  }

private:
  // As kubectl does, it cuts at markers before any parsing. No valid scalar can hold one. Any that
  // have more on their line are left to the parser.
  void split_yaml() {
    bool has_directive = false;  // It needs the `---` that follows.
    while (next_line("\n")) {
      // Files that were joined may each have brought a byte order mark.
      const std::string_view line = without_byte_order_mark(line_);
      const bool is_start = is_bare_marker(line, "---") && !has_directive;
      if (is_start || is_bare_marker(line, "...")) {
        // A comment stays, since a lone CR may end it and start the document.
        const std::size_t kept = line.size() - std::min(line.find('#'), line.size());
        cut(line_begin_, kept > 0 ? line_number_ : line_number_ + 1);
        open_.begin += static_cast<std::uint32_t>(line_.size() - kept);
      }
      has_directive = line.starts_with('%') || (has_directive && !line.starts_with("---"));
    }
  }

  bool next_line(std::string_view breaks) {
    line_number_ += line_.ends_with('\n') ? 1 : 0;
    line_begin_ += line_.size();
    const std::string_view rest = text_.substr(line_begin_);
    const std::size_t end = breaks.size() == 1 ? rest.find(breaks[0]) : rest.find_first_of(breaks);
    line_ = end == rest.npos ? rest : rest.substr(0, end + 1);
    return !line_.empty();
  }

  void cut(std::size_t end, std::uint32_t next_line_number) {
    const std::string_view body =
        without_byte_order_mark(text_.substr(open_.begin, end - open_.begin));
    open_.end = static_cast<std::uint32_t>(end);
    open_.begin = static_cast<std::uint32_t>(end - body.size());
    if (!trimmed(body).empty()) sections_.push_back(open_);
    open_ = {open_.end, open_.end, next_line_number};
  }

  std::string_view text_;
  std::string_view line_;  // With its line break.
  std::size_t line_begin_ = 0;
  std::uint32_t line_number_ = 1;
  Section open_;
  std::vector<Section> sections_;
};

void read_section(TreeBuilder& builder, Format format) {
  const std::string_view text = builder.text();
  if (const std::size_t valid = valid_utf8_length(text); valid < text.size()) {
    builder.fail(builder.node(valid, valid + 1), describe_bad_encoding(text, valid).message);
  }
  if (format == Format::json || format == Format::json_lines) return read_json(builder);
#ifdef EMBER_WITHOUT_YAML_AND_TOML
  throw DiagnosticError({DiagnosticKind::usage, "this build of Ember reads no YAML or TOML"});
#else
  format == Format::yaml ? read_yaml(builder) : read_toml(builder);
#endif
}

}  // namespace

std::optional<Format> format_named(std::string_view name) {
  constexpr auto names = std::to_array<std::pair<std::string_view, Format>>({
      {"json", Format::json},
      {"jsonl", Format::json_lines},
      {"ndjson", Format::json_lines},
      {"yaml", Format::yaml},
      {"yml", Format::yaml},
      {"toml", Format::toml},
  });
  const auto lower = [](unsigned char byte) { return std::tolower(byte); };
  for (const auto& [known, format] : names) {
    if (std::ranges::equal(name, known, {}, lower)) return format;
  }
  return std::nullopt;
}

std::optional<Format> format_of_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot == path.npos ? std::nullopt : format_named(path.substr(dot + 1));
}

Format guess_format(std::string_view text) {
  text = trimmed(without_byte_order_mark(text));
  if (!starts_with_bracket(text)) return Format::yaml;
  // Within one JSON value, no bracket opens straight after one closes.
  const std::string_view first_line = trimmed(text.substr(0, text.find('\n')));
  const bool is_whole = first_line.ends_with('}') || first_line.ends_with(']');
  const bool another_follows = starts_with_bracket(trimmed(text.substr(first_line.size())));
  return is_whole && another_follows ? Format::json_lines : Format::json;
}

std::string_view format_title(Format format) {
  return format == Format::yaml ? "YAML" : format == Format::toml ? "TOML" : "JSON";
}

std::string as_utf8(std::string text) {
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF")) return text;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) return text;
  std::string converted(text.size() / 2 * 3, '\0');
  char* from = text.data();
  char* to = converted.data();
  std::size_t unread = text.size();
  std::size_t room = converted.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  converted.resize(converted.size() - room);
  // What cannot be converted is refused later, as text that is not UTF-8.
  return unread == 0 && converted.size() < UINT32_MAX ? std::move(converted) : std::move(text);
}

std::vector<Section> split(std::string_view text, Format format) {
  return Splitter(text).split(format);
}

Tree read(const SourcePointer& source, Section section, Format format, std::size_t most_bytes) {
  TreeBuilder builder(source, section, format, most_bytes);
  read_section(builder, format);
  return std::move(builder).finish();
}

Input read_one(SourcePointer source, Format format, std::size_t most_bytes) {
  if (format == Format::json) return source;
  std::vector<Section> sections = split(*source->text, format);
  // No text at all is a TOML table.
  if (sections.empty() && format == Format::toml) sections.emplace_back();
  std::optional<Tree> only;
  for (const Section& section : sections) {
    Tree tree = read(source, section, format, most_bytes);
    std::erase_if(tree.roots, [](const Node& root) { return root.kind == Kind::null; });
    if (tree.roots.empty()) continue;
    if (only || tree.roots.size() > 1) {
      const std::uint32_t begin = tree.roots.back().begin;
      throw DiagnosticError({.kind = DiagnosticKind::syntax,
                             .message = "expected one document, but here is another",
                             .location = {source, {begin, begin + 1, section.line}},
                             .help = "`ember policy` judges each document of a file"});
    }
    only = std::move(tree);
  }
  if (only) return std::move(*only);
  throw DiagnosticError({.kind = DiagnosticKind::syntax,
                         .message = "expected a document, but there is none",
                         .location = {std::move(source), {}}});
}

}  // namespace ember::document

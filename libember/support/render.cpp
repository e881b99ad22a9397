// Diagnostics as text for a terminal, as JSON, and as GitHub annotations.
#include "support/render.h"

#include <sysexits.h>

#include <algorithm>
#include <span>

#include "support/excerpt.h"
#include "support/format.h"
#include "support/render_parts.h"
#include "support/text.h"

namespace ember {
namespace {

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

// A script chooses this text, and must not be able to forge a line of its own with it. GitHub
// reads `::` as a command even after blanks, hence the bar.
std::string inert(std::string_view text) { return replaced(printable(text), "\n", "\n  | "); }

// A name begins a line, so a colon that has only blanks before it could begin a command.
std::string inert_name(std::string_view name) {
  std::string text = inert(name);
  const auto first =
      std::ranges::find_if(text, [](char byte) { return byte > ' ' && byte < 0x7F; });
  if (first != text.end() && *first == ':') text.replace(first, first + 1, "\\x3A");
  return text;
}

std::string_view code_of(Color color) {
  switch (color) {
    case Color::bold: return "1";
    case Color::red: return "1;31";
    case Color::yellow: return "1;33";
    case Color::blue: return "1;34";
    case Color::cyan: break;
  }
  return "1;36";
}

std::string heading(std::string_view file, Position position) {
  std::string text = inert_name(file);
  if (position.line != 0) append_formatted(text, ":{}", position.line);
  if (position.column != 0) append_formatted(text, ":{}", position.column);
  return text;
}

class HumanRenderer {
public:
  HumanRenderer(const Diagnostic& diagnostic, bool color)
      : diagnostic_(diagnostic), color_(color) {}

  std::string render(bool as_warning, std::string_view name) && {
    const bool internal = diagnostic_.kind == DiagnosticKind::internal;
    const std::string_view label = as_warning ? "warning" : internal ? "internal error" : "error";
    const std::string message =
        name.empty() ? diagnostic_.message : formatted("{} [{}]", diagnostic_.message, name);
    std::vector<Paragraph> paragraphs = {{label, as_warning ? Color::yellow : Color::red, message,
                                          find_place(diagnostic_.location)}};
    for (const Note& note : diagnostic_.notes) {
      paragraphs.push_back({"note", Color::blue, note.message, find_place(note.location)});
    }
    if (!diagnostic_.help.empty()) paragraphs.push_back({"help", Color::cyan, diagnostic_.help});
    text_ = render_paragraphs(paragraphs, color_);
    traceback();
    return std::move(text_);
  }

private:
  static constexpr std::size_t longest_cycle = 8;

  static bool same_frame(const TracebackEntry& left, const TracebackEntry& right) {
    // A file that loads itself is a new source each time, so sources go by name.
    const auto name = [](const TracebackEntry& entry) -> std::string_view {
      return entry.location.source ? std::string_view(entry.location.source->name) : "";
    };
    return left.function == right.function && name(left) == name(right) &&
           left.location.span.line == right.location.span.line;
  }

  // The run of repeats that begins `frames`: how long one cycle is, and how many frames it covers.
  static std::pair<std::size_t, std::size_t> find_cycle(std::span<const TracebackEntry> frames) {
    for (std::size_t period = 1; period <= longest_cycle; ++period) {
      std::size_t end = period;
      while (end < frames.size() && same_frame(frames[end], frames[end - period])) ++end;
      if (end / period >= 3) return {period, end / period * period};
    }
    return {1, 1};
  }

  void traceback() {
    std::span<const TracebackEntry> frames = diagnostic_.traceback;
    // `error("x")` in the main chunk has a native frame, but nothing to trace back through.
    const auto is_script = [](const TracebackEntry& entry) {
      return entry.location.source != nullptr;
    };
    if (std::count_if(frames.begin(), frames.end(), is_script) < 2) return;
    text_ += styled("stack traceback:", Color::bold, color_) + "\n";
    while (!frames.empty()) {
      const auto [period, covered] = find_cycle(frames);
      std::size_t folded = covered - period;
      for (const auto& entry : frames.first(covered)) folded += entry.omitted_after;
      for (const auto& entry : frames.first(period)) frame(entry);
      if (folded != 0) {
        append_formatted(text_, "  ... {} more frames{}\n", grouped_digits(folded),
                         covered == period ? ""
                         : period == 1     ? " like this one"
                                           : formatted(" like these {}", period));
      }
      frames = frames.subspan(covered);
    }
  }

  void frame(const TracebackEntry& entry) {
    const auto& [source, span] = entry.location;
    append_formatted(text_, "  {}: in {}{}\n",
                     source ? heading(file_name_of(*source), {span.line, 0}) : "[native]",
                     inert(entry.function), entry.tail_called ? " (tail called)" : "");
  }

  const Diagnostic& diagnostic_;
  bool color_;
  std::string text_;
};

// Each of these appends members, each with a comma in front.
void append_json_location(std::string& text, const Location& location) {
  if (!location.source) return;
  append_json_member(text, "file", file_name_of(*location.source));
  const Position start = start_position(location);
  if (start.line != 0) append_formatted(text, ",\"line\":{}", start.line);
  if (start.column == 0) return;
  const Position end = end_position(location);
  append_formatted(text, R"(,"column":{},"end_line":{},"end_column":{},"begin":{},"end":{})",
                   start.column, end.line, end.column, location.span.begin, location.span.end);
}

template <typename Item, typename AppendMembers>
void append_json_array(std::string& text, std::string_view name, const std::vector<Item>& items,
                       AppendMembers append_members) {
  append_formatted(text, ",\"{}\":[", name);
  for (const Item& item : items) {
    if (&item != items.data()) text += ',';
    const std::size_t first_comma = text.size();
    append_members(item);
    text[first_comma] = '{';
    text += '}';
  }
  text += ']';
}

std::string render_json(const Diagnostic& diagnostic, bool as_warning, std::string_view name) {
  std::string text = formatted(R"({{"kind":"{}")", kind_name(diagnostic.kind));
  if (!name.empty()) append_json_member(text, "name", name);
  append_json_member(text, "message", diagnostic.message);
  append_json_location(text, diagnostic.location);
  if (!diagnostic.help.empty()) append_json_member(text, "help", diagnostic.help);
  if (const auto& fix = diagnostic.fix) {
    append_formatted(text, R"(,"fix":{{"begin":{},"end":{})", fix->span.begin, fix->span.end);
    append_json_member(text, "replacement", fix->replacement);
    text += '}';
  }
  append_json_array(text, "notes", diagnostic.notes, [&](const Note& note) {
    append_json_member(text, "message", note.message);
    append_json_location(text, note.location);
  });
  append_json_array(text, "traceback", diagnostic.traceback, [&](const TracebackEntry& entry) {
    append_json_member(text, "function", entry.function);
    append_json_location(text, {entry.location.source, {.line = entry.location.span.line}});
    if (entry.tail_called) text += ",\"tail_called\":true";
    if (entry.omitted_after != 0)
      append_formatted(text, ",\"omitted_after\":{}", entry.omitted_after);
  });
  if (as_warning) text += ",\"warning\":true";
  append_formatted(text, ",\"input_ran_out\":{}}}\n", diagnostic.input_ran_out);
  return text;
}

std::string github_data(std::string_view text) {
  return replaced(replaced(printable(text), "%", "%25"), "\n", "%0A");
}

std::string github_property(std::string_view text) {
  return replaced(replaced(github_data(text), ":", "%3A"), ",", "%2C");
}

std::string render_github(const Diagnostic& diagnostic, bool as_warning, std::string_view name) {
  std::string message = diagnostic.message;
  for (const Note& note : diagnostic.notes) {
    append_formatted(message, "\nnote: {}", note.message);
    if (const auto line = note.location.span.line) append_formatted(message, " (line {})", line);
  }
  if (!diagnostic.help.empty()) append_formatted(message, "\nhelp: {}", diagnostic.help);
  return render_annotation(as_warning, find_place(diagnostic.location),
                           name.empty() ? kind_name(diagnostic.kind) : name, message);
}

}  // namespace

std::string render(const Diagnostic& diagnostic, RenderOptions options) {
  switch (options.format) {
    case ErrorFormat::json:
      return inert_json(render_json(diagnostic, options.as_warning, options.name));
    case ErrorFormat::github: return render_github(diagnostic, options.as_warning, options.name);
    case ErrorFormat::human: break;
  }
  return HumanRenderer(diagnostic, options.color).render(options.as_warning, options.name);
}

std::string styled(std::string_view text, Color color, bool uses_color) {
  return uses_color ? formatted("\033[{}m{}\033[0m", code_of(color), text) : std::string(text);
}

std::string render_paragraphs(std::span<const Paragraph> paragraphs, bool uses_color) {
  std::uint32_t last_line = 0;
  for (const Paragraph& paragraph : paragraphs) {
    if (paragraph.place) last_line = std::max(last_line, paragraph.place->start.line);
  }
  const auto gutter = [&](std::string_view number) {
    const std::size_t width = std::to_string(last_line).size() + 2;
    return styled(formatted("{:>{}} |", number, width), Color::blue, uses_color);
  };
  std::string text;
  for (const auto& [label, color, message, place] : paragraphs) {
    if (place)
      text += styled(heading(place->file, place->start) + ":", Color::bold, uses_color) + " ";
    append_formatted(text, "{} {}\n", styled(formatted("{}:", label), color, uses_color),
                     inert(message));
    if (!place || !place->excerpt) continue;
    const Excerpt& line = *place->excerpt;
    append_formatted(text, "{}{}{}\n", gutter(std::to_string(place->start.line)),
                     line.text.empty() ? "" : " ", line.text);
    append_formatted(text, "{} {}{}\n", gutter(""), std::string(line.caret_indent, ' '),
                     styled(std::string(line.caret_count, '^'), color, uses_color));
  }
  return text;
}

std::string render_annotation(bool is_warning, const std::optional<Place>& place,
                              std::string_view title, std::string_view message) {
  std::string text = is_warning ? "::warning " : "::error ";
  if (place) {
    const Position start = place->start;
    append_formatted(text, "file={},", github_property(place->file));
    if (start.line != 0) append_formatted(text, "line={},", start.line);
    if (start.column != 0) append_formatted(text, "col={},", start.column);
    if (start.column != 0 && place->end.line == start.line) {
      append_formatted(text, "endColumn={},", std::max(start.column, place->end.column - 1));
    }
  }
  append_formatted(text, "title={}::{}\n", github_property(title), github_data(message));
  return text;
}

void append_json_member(std::string& text, std::string_view name, std::string_view value) {
  append_formatted(text, ",\"{}\":", name);
  append_json_string(text, value);
}

std::string inert_json(std::string_view json) {
  std::string text;
  for (const char byte : json) {
    if (byte == '[' && ends_with_command_prefix(text)) {
      text += "\\u005b";
    } else {
      text += byte;
    }
  }
  return text;
}

std::string_view kind_name(DiagnosticKind kind) {
  switch (kind) {
    case DiagnosticKind::syntax: return "syntax";
    case DiagnosticKind::runtime: return "runtime";
    case DiagnosticKind::instruction_budget: return "instruction_budget";
    case DiagnosticKind::memory_budget: return "memory_budget";
    case DiagnosticKind::interrupted: return "interrupted";
    case DiagnosticKind::timeout: return "timeout";
    case DiagnosticKind::permission: return "permission";
    case DiagnosticKind::damaged_stream: return "damaged_stream";
    case DiagnosticKind::output: return "output";
    case DiagnosticKind::usage: return "usage";
    case DiagnosticKind::internal: break;
  }
  return "internal";
}

int exit_status(DiagnosticKind kind) {
  return kind == DiagnosticKind::internal ? EX_SOFTWARE : kind == DiagnosticKind::usage ? 2 : 1;
}

}  // namespace ember

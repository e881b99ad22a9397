// Words what is known of a file in the protocol's terms.
#include "lsp/editor_file.h"

#include <memory>

#include "support/format.h"
#include "support/text.h"

namespace ember::tools {
namespace {

// `word` gives an element's JSON, or nothing to leave it out.
template <typename Elements, typename Word>
std::string json_array(const Elements& elements, Word word) {
  std::string text = "[";
  for (const auto& element : elements) {
    const std::string next = word(element);
    if (!next.empty() && text.size() > 1) text += ',';
    text += next;
  }
  return text += ']';
}

// The protocol's numbers for what a symbol is.
int symbol_kind(const analysis::Symbol& symbol) {
  enum { method = 6, function = 12, variable = 13, constant = 14 };
  if (symbol.value != nullptr && symbol.value->is<ast::Function>()) {
    return symbol.kind == analysis::SymbolKind::field ? method : function;
  }
  return symbol.variable != nullptr && symbol.variable->attribute != ast::Attribute::none
             ? constant
             : variable;
}

}  // namespace

std::string json_string(std::string_view bytes) {
  std::string text;
  append_json_string(text, bytes);
  return text;
}

EditorFile::EditorFile(std::string_view uri, std::string_view text,
                       const analysis::Names& known_globals)
    : quoted_uri_(json_string(uri)),
      known_globals_(known_globals),
      document_(std::make_shared<Source>(Source{"=editor", std::string(text)})),
      lines_(document_.text()),
      diagnostics_(document_.check(known_globals)) {}

std::string EditorFile::range(Span span) const {
  const analysis::EditorPosition start = lines_.position_of(span.begin);
  const analysis::EditorPosition end = lines_.position_of(span.end);
  return formatted(R"({{"start":{{"line":{},"character":{}}},"end":{{"line":{},"character":{}}}}})",
                   start.line, start.character, end.line, end.character);
}

std::string EditorFile::location(Span span) const {
  return formatted(R"({{"uri":{},"range":{}}})", quoted_uri_, range(span));
}

// An error at the end of the input goes just after the last thing in it, where it can be seen.
Span EditorFile::visible_span(const Diagnostic& diagnostic) const {
  const std::string_view text = document_.text();
  Span span = diagnostic.location.span;
  if (span.begin >= text.size()) span.begin = span.end = text.find_last_not_of(" \t\r\n") + 1;
  return span;
}

std::string EditorFile::diagnostic(const Diagnostic& found) const {
  const std::string notes = json_array(found.notes, [this](const Note& note) {
    return formatted(R"({{"location":{},"message":{}}})", location(note.location.span),
                     json_string(note.message));
  });
  const std::string message =
      found.help.empty() ? found.message : formatted("{}\nhelp: {}", found.message, found.help);
  // An undefined global is a warning, since a file that is not open may define it.
  const int severity = found.kind == DiagnosticKind::syntax ? 1 : 2;
  return formatted(
      R"({{"range":{},"severity":{},"source":"ember","message":{},"relatedInformation":{}}})",
      range(visible_span(found)), severity, json_string(message), notes);
}

std::string EditorFile::diagnostics() const {
  return json_array(diagnostics_, [this](const Diagnostic& found) { return diagnostic(found); });
}

std::string EditorFile::fixes(std::uint32_t first_line, std::uint32_t last_line) const {
  const auto touches = [&](Span span) {
    return lines_.position_of(span.begin).line <= last_line &&
           lines_.position_of(span.end).line >= first_line;
  };
  return json_array(diagnostics_, [&](const Diagnostic& found) -> std::string {
    if (!found.fix || !(touches(visible_span(found)) || touches(found.fix->span))) return "";
    const auto& [span, replacement] = *found.fix;
    const std::string_view old = document_.text().substr(span.begin, span.end - span.begin);
    const std::string title = old.empty() ? formatted("Insert `{}`", replacement)
                              : replacement.empty()
                                  ? formatted("Remove `{}`", old)
                                  : formatted("Replace `{}` with `{}`", old, replacement);
    return formatted(R"({{"title":{},"kind":"quickfix","isPreferred":true,"diagnostics":[{}],)"
                     R"("edit":{{"changes":{{{}:[{{"range":{},"newText":{}}}]}}}}}})",
                     json_string(title), diagnostic(found), quoted_uri_, range(span),
                     json_string(replacement));
  });
}

// As plain text, so that nothing in a comment is taken for markup.
std::string EditorFile::hover(analysis::EditorPosition position) const {
  const analysis::Mention* mention = document_.mention_at(lines_.offset_of(position));
  if (mention == nullptr) return "null";
  return formatted(R"({{"contents":{{"kind":"plaintext","value":{}}},"range":{}}})",
                   json_string(document_.describe(*mention->symbol, known_globals_)),
                   range(mention->span));
}

std::string EditorFile::definitions(analysis::EditorPosition position) const {
  const analysis::Mention* mention = document_.mention_at(lines_.offset_of(position));
  if (mention == nullptr) return "null";
  return json_array(document_.definitions_of(*mention->symbol),
                    [this](const analysis::Symbol* symbol) { return location(symbol->span); });
}

std::string EditorFile::symbols() const { return outline(document_.outline()); }

std::string EditorFile::outline(const std::vector<analysis::OutlineEntry>& entries) const {
  return json_array(entries, [this](const analysis::OutlineEntry& entry) {
    const analysis::Symbol& symbol = *entry.symbol;
    return formatted(R"({{"name":{},"kind":{},"range":{},"selectionRange":{},"children":{}}})",
                     json_string(entry.name), symbol_kind(symbol), range(symbol.extent),
                     range(symbol.span), outline(entry.children));
  });
}

}  // namespace ember::tools

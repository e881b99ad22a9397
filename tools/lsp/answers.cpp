// The numbers here, of kinds, severities and tags, are the protocol's.
#include "lsp/answers.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

#include "analysis/editing/completion.h"
#include "analysis/library.h"
#include "support/format.h"

namespace ember::tools {
namespace {

using analysis::Finding;
using analysis::Mention;
using analysis::OutlineEntry;
using analysis::Symbol;
using analysis::SymbolKind;

int symbol_kind(const Symbol& symbol) {
  enum { method = 6, function = 12, variable = 13, constant = 14 };
  if (function_of(symbol) != nullptr) return is_method(symbol) ? method : function;
  return symbol.variable != nullptr && symbol.variable->attribute != ast::Attribute::none
             ? constant
             : variable;
}

// An error at the end of the input goes just after the last thing in it, where it can be seen.
Span visible_span(std::string_view text, const Diagnostic& diagnostic) {
  Span span = diagnostic.location.span;
  if (span.begin >= text.size()) span.begin = span.end = text.find_last_not_of(" \t\r\n") + 1;
  return span;
}

// Both parts are users' text, so neither may be taken for markup.
std::string markdown_of(std::string_view code, std::string_view prose) {
  const std::string fence(3 + std::ranges::count(code, '`'), '`');
  std::string text = formatted("{0}lua\n{1}\n{0}\n", fence, code);
  for (const char character : prose) {
    if (std::string_view("\\`*_[]<>#|~&!").find(character) != prose.npos) text += '\\';
    text += character;
  }
  return text;
}

void flatten(const std::vector<OutlineEntry>& entries, std::vector<const OutlineEntry*>& list) {
  for (const OutlineEntry& entry : entries) {
    list.push_back(&entry);
    flatten(entry.children, list);
  }
}

// Whether the query's letters come in the name in that order, in either case.
bool is_loose_match(std::string_view query, std::string_view name) {
  for (const unsigned char letter : name) {
    if (!query.empty() &&
        std::tolower(letter) == std::tolower(static_cast<unsigned char>(query.front()))) {
      query.remove_prefix(1);
    }
  }
  return query.empty();
}

}  // namespace

const analysis::LineIndex& Answers::lines_of(const Document& document) {
  return lines_.try_emplace(&document, document.text()).first->second;
}

const Mention* Answers::mention_at(const Document& document, Position position) {
  return document.mention_at(lines_of(document).offset_of(position));
}

std::string Answers::range(const Document& document, Span span) {
  const Position start = lines_of(document).position_of(span.begin);
  const Position end = lines_of(document).position_of(span.end);
  return formatted(R"({{"start":{{"line":{},"character":{}}},"end":{{"line":{},"character":{}}}}})",
                   start.line, start.character, end.line, end.character);
}

std::string Answers::location(const Document& document, Span span) {
  if (is_built_in(document)) return "";
  return formatted(R"({{"uri":{},"range":{}}})", json_string(editor_.uri_of(document)),
                   range(document, span));
}

std::vector<Finding> Answers::check(const Document& document) {
  Project& project = editor_.project();
  if (project.excludes(document.path())) return {};
  return analysis::check(document, tracer_, project.settings_for(document)->configuration());
}

std::string Answers::diagnostic(const Document& document, const Finding& finding) {
  const Diagnostic& found = finding.diagnostic;
  const analysis::RuleDescription& rule = describe(finding.rule);
  std::string text = formatted(
      R"({{"range":{},"severity":{},"source":"ember","code":"{}","message":{})",
      range(document, visible_span(document.text(), found)),
      rule.severity == analysis::Severity::error ? 1 : 2, rule.name,
      json_string(found.help.empty() ? found.message
                                     : formatted("{}\nhelp: {}", found.message, found.help)));
  if (client_.related_information) {
    text += R"(,"relatedInformation":)" + json_array(found.notes, [&](const Note& note) {
              return formatted(R"({{"location":{},"message":{}}})",
                               location(document, note.location.span), json_string(note.message));
            });
  }
  const bool is_unnecessary = rule.name.starts_with("unused") || finding.code == 511;
  if (client_.diagnostic_tags && is_unnecessary) text += R"(,"tags":[1])";
  return text += '}';
}

std::string Answers::diagnostics(const Document& document) {
  return json_array(check(document),
                    [&](const Finding& finding) { return diagnostic(document, finding); });
}

std::string Answers::fixes(const Document& document, std::uint32_t first_line,
                           std::uint32_t last_line) {
  if (!client_.code_action_literals) return "null";
  const auto touches = [&](Span span) {
    return lines_of(document).position_of(span.begin).line <= last_line &&
           lines_of(document).position_of(span.end).line >= first_line;
  };
  return json_array(check(document), [&](const Finding& finding) -> std::string {
    const Diagnostic& found = finding.diagnostic;
    if (!found.fix || !(touches(visible_span(document.text(), found)) || touches(found.fix->span)))
      return "";
    const auto& [span, replacement] = *found.fix;
    const std::string_view old = document.text(span);
    const std::string title = old.empty() ? formatted("Insert `{}`", replacement)
                              : replacement.empty()
                                  ? formatted("Remove `{}`", old)
                                  : formatted("Replace `{}` with `{}`", old, replacement);
    return formatted(R"({{"title":{},"kind":"quickfix","isPreferred":true,"diagnostics":[{}],)"
                     R"("edit":{{"changes":{{{}:[{{"range":{},"newText":{}}}]}}}}}})",
                     json_string(title), diagnostic(document, finding),
                     json_string(editor_.uri_of(document)), range(document, span),
                     json_string(replacement));
  });
}

std::string Answers::hover(const Document& document, Position position) {
  const Mention* mention = mention_at(document, position);
  if (mention == nullptr) return "null";
  const Symbol& symbol = best_definition_of(*mention->symbol, tracer_);
  const std::string code = declaration_of(symbol);
  const std::string prose = documentation_of(symbol);
  const std::string text = client_.markdown_hover ? markdown_of(code, prose)
                           : prose.empty()        ? code
                                                  : formatted("{}\n\n{}", code, prose);
  return formatted(R"({{"contents":{{"kind":"{}","value":{}}},"range":{}}})",
                   client_.markdown_hover ? "markdown" : "plaintext", json_string(text),
                   range(document, mention->span));
}

std::string Answers::completions(const Document& document, Position position) {
  constexpr std::array kinds = {6, 5, 3, 2, 9, 14};  // By `Completion::Kind`.
  const std::uint32_t cursor = lines_of(document).offset_of(position);
  const auto [begin, list] = complete(document, cursor, editor_.project().workspace(),
                                      editor_.project().settings_for(document)->layers.back());
  const std::string replaced = range(document, {begin, cursor});
  return json_array(list, [&](const analysis::Completion& each) {
    const std::string name = json_string(each.name);
    std::string text = formatted(R"({{"label":{},"kind":{})", name, kinds[each.kind]);
    if (!each.detail.empty()) text += R"(,"detail":)" + json_string(each.detail);
    if (!each.documentation.empty())
      text += R"(,"documentation":)" + json_string(each.documentation);
    // An editor would replace only the word after the last dot.
    if (each.kind == analysis::Completion::module) {
      append_formatted(text, R"(,"textEdit":{{"range":{},"newText":{}}})", replaced, name);
    }
    return text += '}';
  });
}

std::string Answers::signature(const Document& document, Position position) {
  const auto call = call_around(document, lines_of(document).offset_of(position), tracer_);
  if (!call) return "null";
  const ast::Function& function = *function_of(*call->callee);
  std::vector<std::string> names = analysis::parameters_of(function);
  if (call->passes_self && !function.parameters.empty()) names.erase(names.begin());
  // In ASCII, so that its offsets are the editor's too.
  std::string label = is_name(call->callee->name) ? formatted("{}(", call->callee->name) : "(";
  const std::string parameters = json_array(names, [&](const std::string& name) {
    label.append(&name == names.data() ? "" : ", ").append(name);
    return client_.parameter_offsets
               ? formatted(R"({{"label":[{},{}]}})", label.size() - name.size(), label.size())
               : formatted(R"({{"label":{}}})", json_string(name));
  });
  const std::size_t active =
      function.has_varargs ? std::min(call->argument, names.size() - 1) : call->argument;
  return formatted(R"({{"signatures":[{{"label":{},"documentation":{},"parameters":{}}}],)"
                   R"("activeSignature":0,"activeParameter":{}}})",
                   json_string(label + ")"), json_string(documentation_of(*call->callee)),
                   parameters, active);
}

std::string Answers::definitions(const Document& document, Position position) {
  const Mention* mention = mention_at(document, position);
  if (mention == nullptr) return "null";
  const Symbol& symbol = *mention->symbol;
  if (symbol.kind == SymbolKind::module) {
    const analysis::ModuleLocation* found = tracer_.workspace().location_of(symbol);
    const Document* module = found != nullptr ? tracer_.workspace().find(found->path) : nullptr;
    return formatted("[{}]", module != nullptr ? location(*module, {}) : "");
  }
  return json_array(definitions_of(symbol, tracer_),
                    [this](const Symbol* each) { return location(*each->document, each->span); });
}

std::string Answers::references(const Document& document, Position position,
                                bool with_declarations) {
  const Mention* mention = mention_at(document, position);
  if (mention == nullptr) return "null";
  return json_array(references_to(*mention->symbol, tracer_).mentions, [&](const Mention* each) {
    const bool is_declaration =
        each->symbol->defined && each->span.begin == each->symbol->span.begin;
    return is_declaration && !with_declarations ? ""
                                                : location(*each->symbol->document, each->span);
  });
}

std::string Answers::renamed_range(const Document& document, Position position) {
  const Mention* mention = mention_at(document, position);
  return mention != nullptr ? range(document, name_span_of(*mention)) : "null";
}

std::string Answers::renaming(const Document& document, Position position,
                              std::string_view new_name, std::size_t& untraced_count) {
  const Mention* mention = mention_at(document, position);
  if (mention == nullptr) throw ProtocolError{request_failed, "there is no name here"};
  const Symbol& symbol = *mention->symbol;
  const analysis::References found = references_to(symbol, tracer_);
  std::string obstacle = obstacle_to_renaming(symbol, found, new_name, tracer_);
  if (!editor_.is_complete() &&
      (symbol.kind == SymbolKind::global || symbol.kind == SymbolKind::field)) {
    obstacle = "the workspace is too large to be read whole";
  }
  if (!obstacle.empty()) throw ProtocolError{request_failed, "cannot rename: " + obstacle};
  untraced_count = found.untraced_count;

  std::map<std::string, std::vector<const Mention*>> by_uri;
  for (const Mention* each : found.mentions)
    by_uri[editor_.uri_of(*each->symbol->document)].push_back(each);
  std::string changes;
  for (const auto& [uri, mentions] : by_uri) {
    const std::string edits = json_array(mentions, [&](const Mention* each) {
      return formatted(R"({{"range":{},"newText":{}}})",
                       range(*each->symbol->document, name_span_of(*each)), json_string(new_name));
    });
    append_formatted(changes, "{}{}:{}", changes.empty() ? "" : ",", json_string(uri), edits);
  }
  return formatted(R"({{"changes":{{{}}}}})", changes);
}

std::string Answers::nested_symbols(const std::vector<OutlineEntry>& entries) {
  return json_array(entries, [this](const OutlineEntry& entry) {
    const Symbol& symbol = *entry.symbol;
    return formatted(R"({{"name":{},"kind":{},"range":{},"selectionRange":{},"children":{}}})",
                     json_string(entry.name), symbol_kind(symbol),
                     range(*symbol.document, symbol.extent), range(*symbol.document, symbol.span),
                     nested_symbols(entry.children));
  });
}

std::string Answers::flat_symbol(const OutlineEntry& entry) {
  const Symbol& symbol = *entry.symbol;
  return formatted(R"({{"name":{},"kind":{},"location":{}}})", json_string(entry.name),
                   symbol_kind(symbol), location(*symbol.document, symbol.span));
}

std::string Answers::document_symbols(const Document& document) {
  const std::vector<OutlineEntry> outline = outline_of(document);
  if (client_.nested_symbols) return nested_symbols(outline);
  std::vector<const OutlineEntry*> entries;
  flatten(outline, entries);
  return json_array(entries, [this](const OutlineEntry* entry) { return flat_symbol(*entry); });
}

std::string Answers::workspace_symbols(std::string_view query) {
  constexpr std::size_t most = 500;
  std::vector<OutlineEntry> found;
  for (const auto& [path, file] : tracer_.workspace().files()) {
    if (file.written && !tracer_.workspace().locator().is_in_project(path)) continue;
    for (const Symbol& symbol : file.document->symbols().all) {
      if (!symbol.defined || (function_of(symbol) == nullptr && symbol.kind != SymbolKind::global))
        continue;
      std::string name = path_of(symbol);
      if (is_loose_match(query, name)) found.push_back({&symbol, std::move(name)});
    }
  }
  // The best matches must survive the limit.
  std::ranges::sort(found, {}, [&](const OutlineEntry& entry) {
    return std::tuple(entry.name.find(query) == query.npos, entry.name.size(),
                      std::string_view(entry.name));
  });
  found.resize(std::min(found.size(), most));
  return json_array(found, [this](const OutlineEntry& entry) { return flat_symbol(entry); });
}

}  // namespace ember::tools

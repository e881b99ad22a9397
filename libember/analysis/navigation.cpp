// What an editor asks: which symbol is here, where it is defined, what it is, and what a file
// holds.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/document.h"
#include "support/format.h"
#include "syntax/ast_description.h"

namespace ember::analysis {
namespace {

const ast::Function* function_of(const Symbol& symbol) {
  return symbol.value != nullptr ? symbol.value->try_as<ast::Function>() : nullptr;
}

bool is_method(const Symbol& symbol) {
  const ast::Function* function = function_of(symbol);
  return symbol.owner != nullptr && function != nullptr && !function->parameters.empty() &&
         function->parameters.front().name == "self";
}

// "Stack:push". Only the end of a long path is shown.
std::string path_of(const Symbol& symbol) {
  constexpr int most_owners = 4;
  std::string path(symbol.name);
  const Symbol* part = &symbol;
  for (int count = 0; part->owner != nullptr && count < most_owners; ++count, part = part->owner) {
    path = formatted("{}{}{}", part->owner->name, is_method(*part) ? ':' : '.', path);
  }
  return path;
}

std::string parameters_of(const Symbol& symbol) {
  const ast::Function& function = *function_of(symbol);
  std::string list;
  for (std::size_t index = is_method(symbol) ? 1 : 0; index < function.parameters.size(); ++index) {
    append_formatted(list, "{}{}", list.empty() ? "" : ", ", function.parameters[index].name);
  }
  if (function.has_varargs) list += list.empty() ? "..." : ", ...";
  return list;
}

std::string declaration_of(const Symbol& symbol, std::string_view text) {
  if (function_of(symbol) != nullptr) {
    return formatted("{}function {}({})", symbol.kind == SymbolKind::local ? "local " : "",
                     path_of(symbol), parameters_of(symbol));
  }
  constexpr std::array words = {"global", "local", "parameter", "field", "label"};
  std::string line =
      formatted("{} {}", words[static_cast<std::size_t>(symbol.kind)], path_of(symbol));
  if (symbol.variable != nullptr && symbol.variable->attribute != ast::Attribute::none) {
    append_formatted(line, " <{}>", word_of(symbol.variable->attribute));
  }
  if (symbol.value != nullptr) {
    constexpr std::size_t longest_value = 60;
    const Span span = symbol.value->span;
    const std::string_view value = text.substr(span.begin, span.end - span.begin);
    const bool fits = value.size() <= longest_value && value.find('\n') == std::string_view::npos;
    append_formatted(line, " = {}",
                     fits                             ? value
                     : symbol.value->is<ast::Table>() ? "{...}"
                                                      : "...");
  }
  return line;
}

// The unbroken run of `--` lines above a definition that begins its line.
std::string comment_above(std::string_view text, std::size_t offset) {
  std::vector<std::string_view> lines;
  std::string_view before = text.substr(0, offset);
  before = before.substr(0, before.find_last_not_of(" \t") + 1);
  while (before.ends_with('\n')) {
    before.remove_suffix(1);
    std::string_view line = before.substr(before.rfind('\n') + 1);
    before.remove_suffix(line.size());
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with("--")) break;
    line.remove_prefix(std::min(line.find_first_not_of('-'), line.size()));
    if (line.starts_with(' ')) line.remove_prefix(1);
    lines.push_back(line.substr(0, line.find('\r')));
  }
  std::string comment;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) (comment += '\n') += *line;
  return comment;
}

using Members = std::unordered_map<const ast::Function*, std::vector<const Symbol*>>;

std::vector<OutlineEntry> outline_of(const ast::Function& function, Members& members) {
  std::vector<OutlineEntry> entries;
  for (const Symbol* symbol : members[&function]) {
    entries.push_back({symbol, path_of(*symbol)});
    if (const ast::Function* inner = function_of(*symbol)) {
      entries.back().children = outline_of(*inner, members);
    }
  }
  std::sort(entries.begin(), entries.end(), [](const OutlineEntry& a, const OutlineEntry& b) {
    return a.symbol->span.begin < b.symbol->span.begin;
  });
  return entries;
}

}  // namespace

const Mention* Document::mention_at(std::uint32_t offset) const {
  const auto after = std::partition_point(
      symbols_.mentions.begin(), symbols_.mentions.end(),
      [offset](const Mention& mention) { return mention.span.begin <= offset; });
  if (after == symbols_.mentions.begin() || after[-1].span.end < offset) return nullptr;
  return &after[-1];
}

std::vector<const Symbol*> Document::definitions_of(const Symbol& symbol) const {
  if (symbol.defined) return {&symbol};
  std::vector<const Symbol*> candidates;
  // What a library's table holds is not defined here, whatever shares its name.
  const bool is_foreign =
      symbol.owner != nullptr && symbol.owner->kind == SymbolKind::global && !symbol.owner->defined;
  if (symbol.kind != SymbolKind::field || is_foreign) return candidates;
  for (const Symbol& other : symbols_.all) {
    if (other.kind == SymbolKind::field && other.defined && other.name == symbol.name) {
      candidates.push_back(&other);
    }
  }
  return candidates;
}

std::string Document::describe(const Symbol& symbol, const Names& known) const {
  const std::vector<const Symbol*> definitions = definitions_of(symbol);
  if (definitions.size() == 1) {
    const Symbol& defined = *definitions.front();
    const std::string comment = comment_above(text(), defined.extent.begin);
    return declaration_of(defined, text()) + (comment.empty() ? "" : "\n") + comment;
  }
  std::string line = declaration_of(symbol, text());
  if (symbol.kind != SymbolKind::global) return line;
  if (symbol.name == "_ENV") return "_ENV, the table that holds the globals";
  if (standard_globals().contains(symbol.name)) return line + ", from the standard library";
  return line + (known.contains(symbol.name) ? ", from the host" : ", which nothing defines");
}

std::vector<OutlineEntry> Document::outline() const {
  const ast::Function& main = *parsed_.chunk.main;
  std::unordered_set<const ast::Function*> has_entry;
  for (const Symbol& symbol : symbols_.all) has_entry.insert(function_of(symbol));

  Members members;
  for (const Symbol& symbol : symbols_.all) {
    const bool is_variable = symbol.kind == SymbolKind::global ||
                             (symbol.kind == SymbolKind::local && symbol.extent != symbol.span);
    if (function_of(symbol) != nullptr) {
      // A function inside one that has no name is listed at the top.
      members[has_entry.contains(symbol.function) ? symbol.function : &main].push_back(&symbol);
    } else if (symbol.defined && symbol.function == &main && is_variable) {
      members[&main].push_back(&symbol);
    }
  }
  return outline_of(main, members);
}

}  // namespace ember::analysis

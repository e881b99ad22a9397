// Declarations are worded from the tree, and comments are read from the text.
#include "analysis/editing/description.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "analysis/library.h"
#include "support/format.h"
#include "syntax/ast_description.h"

namespace ember::analysis {
namespace {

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
    if (!line.starts_with("--") || line.starts_with("---@meta")) break;
    line.remove_prefix(std::min(line.find_first_not_of('-'), line.size()));
    if (line.starts_with(' ')) line.remove_prefix(1);
    lines.push_back(line.substr(0, line.find('\r')));
  }
  std::string comment;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    comment.append(comment.empty() ? "" : "\n").append(*line);
  }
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

bool is_method(const Symbol& symbol) {
  const ast::Function* function = function_of(symbol);
  return symbol.owner != nullptr && function != nullptr && takes_self(*function);
}

std::string path_of(const Symbol& symbol) {
  constexpr int most_owners = 4;
  std::string path(symbol.name);
  const Symbol* part = &symbol;
  for (int count = 0; part->owner != nullptr && !part->owner->name.empty() && count < most_owners;
       ++count, part = part->owner) {
    path = formatted("{}{}{}", part->owner->name, is_method(*part) ? ':' : '.', path);
  }
  return path;
}

std::vector<std::string> parameters_of(const ast::Function& function) {
  std::vector<std::string> names;
  for (const ast::Variable& parameter : function.parameters) names.emplace_back(parameter.name);
  if (function.has_varargs) names.emplace_back("...");
  return names;
}

std::string declaration_of(const Symbol& symbol) {
  if (function_of(symbol) != nullptr) {
    const std::vector<std::string> names = parameters_of(*function_of(symbol));
    std::string list;
    for (std::size_t index = is_method(symbol) ? 1 : 0; index < names.size(); ++index) {
      list.append(list.empty() ? "" : ", ").append(names[index]);
    }
    return formatted("{}function {}({})", symbol.kind == SymbolKind::local ? "local " : "",
                     path_of(symbol), list);
  }
  constexpr std::array words = {"global", "local",  "parameter", "field",
                                "label",  "module", "result",    "value"};
  std::string line =
      formatted("{} {}", words[static_cast<std::size_t>(symbol.kind)], path_of(symbol));
  if (symbol.variable != nullptr && symbol.variable->attribute != ast::Attribute::none) {
    append_formatted(line, " <{}>", word_of(symbol.variable->attribute));
  }
  // A definitions file gives values only as examples.
  if (symbol.value != nullptr && !is_built_in(*symbol.document) &&
      !symbol.document->is_definitions()) {
    constexpr std::size_t longest_value = 60;
    const std::string_view value = symbol.document->text(symbol.value->span);
    const bool fits = value.size() <= longest_value && value.find('\n') == std::string_view::npos;
    append_formatted(line, " = {}",
                     fits                             ? value
                     : symbol.value->is<ast::Table>() ? "{...}"
                                                      : "...");
  }
  return line;
}

std::string documentation_of(const Symbol& symbol) {
  return symbol.defined ? comment_above(symbol.document->text(), symbol.extent.begin) : "";
}

std::vector<OutlineEntry> outline_of(const Document& document) {
  const ast::Function& main = *document.chunk().main;
  std::unordered_set<const ast::Function*> has_entry;
  for (const Symbol& symbol : document.symbols().all) has_entry.insert(function_of(symbol));

  Members members;
  for (const Symbol& symbol : document.symbols().all) {
    const bool is_variable = symbol.kind == SymbolKind::global ||
                             (symbol.kind == SymbolKind::local && symbol.extent != symbol.span);
    if (symbol.defined && function_of(symbol) != nullptr) {
      // A function inside one that has no name is listed at the top.
      members[has_entry.contains(symbol.function) ? symbol.function : &main].push_back(&symbol);
    } else if (symbol.defined && symbol.function == &main && is_variable) {
      members[&main].push_back(&symbol);
    }
  }
  return outline_of(main, members);
}

}  // namespace ember::analysis

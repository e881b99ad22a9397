// A local lives in one file, a global goes by its name, and a field by its table's origin.
#include "analysis/editing/navigation.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/library.h"
#include "support/format.h"

namespace ember::analysis {
namespace {

using SymbolList = Tracer::SymbolList;

SymbolList fields_named(std::string_view name, const Workspace& workspace) {
  SymbolList fields;
  for (const auto& [path, file] : workspace.files()) {
    for (const Symbol& symbol : file.document->symbols().all) {
      if (symbol.kind == SymbolKind::field && symbol.name == name) fields.push_back(&symbol);
    }
  }
  return fields;
}

// Whether nothing shows which table the field is of, as for a field of an argument.
bool is_untraced(const Symbol& field, Tracer& tracer) {
  if (field.owner == nullptr) return true;
  const Symbol& origin = tracer.origin_of(*field.owner);
  return origin.kind != SymbolKind::global && origin.kind != SymbolKind::module &&
         origin.metatable == nullptr &&
         (origin.value == nullptr || !origin.value->is<ast::Table>());
}

// The furthest table that the field's own inherits from and that has this field too. Fields with
// the same one are the same field, or override each other.
const Symbol* family_of(const Symbol& field, Tracer& tracer) {
  if (field.owner == nullptr) return &field;
  const SymbolList tables = tracer.ancestry_of(*field.owner);
  const auto has_it = [&](const Symbol* table) {
    return std::ranges::any_of(tracer.holders_of(*table), [&](const Symbol* holder) {
      return field_of(*holder, field.name) != nullptr;
    });
  };
  const auto furthest = std::find_if(tables.rbegin(), tables.rend(), has_it);
  return furthest != tables.rend() ? *furthest : tables.front();
}

void add_mentions(References& references, const SymbolList& symbols) {
  const std::unordered_set<const Symbol*> wanted(symbols.begin(), symbols.end());
  std::unordered_set<const Document*> searched;
  for (const Symbol* symbol : symbols) {
    if (!searched.insert(symbol->document).second) continue;
    for (const Mention& mention : symbol->document->symbols().mentions) {
      if (wanted.contains(mention.symbol)) references.mentions.push_back(&mention);
    }
  }
}

bool is_library_method(std::string_view name) {
  return std::ranges::any_of(standard_library().symbols().all, [&](const Symbol& symbol) {
    return symbol.name == name && symbol.owner != nullptr &&
           (symbol.owner->name == "string" || symbol.owner->name == "file");
  });
}

References references_to_field(const Symbol& field, Tracer& tracer) {
  const SymbolList definitions = definitions_of(field, tracer);
  const bool stands_for_another = is_untraced(field, tracer) && definitions.size() == 1;
  const Symbol* family = family_of(stands_for_another ? *definitions.front() : field, tracer);
  SymbolList same, untraced;
  bool has_rival = is_library_method(field.name);
  for (const Symbol* other : fields_named(field.name, tracer.workspace())) {
    const bool is_same = family_of(*other, tracer) == family;
    has_rival |= !is_same && other->defined;
    if (is_same) {
      same.push_back(other);
    } else if (is_untraced(*other, tracer)) {
      untraced.push_back(other);
    }
  }
  References references, doubtful;
  add_mentions(references, same);
  add_mentions(doubtful, untraced);
  for (const Mention* mention : doubtful.mentions) {
    // A call of a method that only one class has is a call of that one.
    if ((mention->is_method_call && !has_rival) || mention->symbol == &field) {
      references.mentions.push_back(mention);
    } else {
      ++references.untraced_count;
    }
  }
  return references;
}

// Whether, walking outwards from a mention, a local named `name` comes before `symbol` does.
bool is_hidden_by(std::string_view name, const Mention& mention, const Symbol* symbol) {
  for (const Symbol* local = mention.innermost_local; local != nullptr && local != symbol;
       local = local->outer_local) {
    if (local->name == name) return true;
  }
  return false;
}

// Whether, if the local had the mention's name, the mention would mean that local.
bool would_capture(const Symbol& local, const Mention& mention) {
  for (const Symbol* visible = mention.innermost_local;
       visible != nullptr && visible != mention.symbol; visible = visible->outer_local) {
    if (visible == &local) return true;
  }
  return false;
}

bool is_taken(const Symbol& symbol, const References& references, std::string_view name,
              Tracer& tracer) {
  if (symbol.kind == SymbolKind::global && (tracer.find_global(*symbol.document, name) != nullptr ||
                                            !tracer.workspace().globals_named(name).empty())) {
    return true;
  }
  const auto clashes = [&](const Mention* mention) {
    const Symbol& each = *mention->symbol;
    if (each.kind != SymbolKind::field)
      return each.kind != SymbolKind::label && is_hidden_by(name, *mention, &each);
    return each.owner != nullptr && (field_of(*each.owner, name) != nullptr ||
                                     tracer.find_field(*each.owner, name) != nullptr);
  };
  const auto is_captured = [&](const Mention& other) {
    if (other.symbol->name != name || other.symbol->kind == SymbolKind::field) return false;
    if (symbol.kind != SymbolKind::label) return would_capture(symbol, other);
    return other.symbol->kind == SymbolKind::label && other.symbol->function == symbol.function;
  };
  return std::ranges::any_of(references.mentions, clashes) ||
         std::ranges::any_of(symbol.document->symbols().mentions, is_captured);
}

}  // namespace

std::vector<const Symbol*> definitions_of(const Symbol& symbol, Tracer& tracer) {
  SymbolList found;
  if (symbol.kind == SymbolKind::global) {
    const Symbol* first = tracer.find_global(*symbol.document, symbol.name);
    if (first != nullptr && is_built_in(*first->document)) return {first};
    const auto namesakes = tracer.workspace().globals_named(symbol.name);
    found.assign(namesakes.begin(), namesakes.end());
  } else if (symbol.kind != SymbolKind::field || symbol.defined) {
    found = {&symbol};
  } else if (const Symbol* field = symbol.owner != nullptr
                                       ? tracer.find_field(*symbol.owner, symbol.name)
                                       : nullptr) {
    found = {field};
  } else if (is_untraced(symbol, tracer)) {
    found = fields_named(symbol.name, tracer.workspace());
    if (const Symbol* method = field_of(*standard_library().global("string"), symbol.name))
      found.push_back(method);
  }
  std::erase_if(found, [](const Symbol* each) { return !each->defined; });
  return found;
}

const Symbol& best_definition_of(const Symbol& symbol, Tracer& tracer) {
  const SymbolList definitions = definitions_of(symbol, tracer);
  const bool is_certain =
      definitions.size() == 1 || (!definitions.empty() && symbol.kind == SymbolKind::global);
  const Symbol& definition = is_certain ? *definitions.front() : symbol;
  const Symbol& origin = tracer.origin_of(definition);
  return function_of(definition) == nullptr && function_of(origin) != nullptr ? origin : definition;
}

References references_to(const Symbol& symbol, Tracer& tracer) {
  if (symbol.kind == SymbolKind::field) return references_to_field(symbol, tracer);
  const Workspace& workspace = tracer.workspace();
  SymbolList same = {&symbol};
  if (symbol.kind == SymbolKind::global) {
    const auto namesakes = workspace.globals_named(symbol.name);
    same.assign(namesakes.begin(), namesakes.end());
  } else if (symbol.kind == SymbolKind::module) {
    for (const auto& [path, file] : workspace.files()) {
      const auto& modules = file.document->symbols().modules;
      if (const auto found = modules.find(symbol.name); found != modules.end())
        same.push_back(found->second);
    }
  }
  References references;
  add_mentions(references, same);
  return references;
}

Span name_span_of(const Mention& mention) {
  const std::string_view name = mention.symbol->name;
  const std::size_t offset = mention.symbol->document->text(mention.span).find(name);
  if (offset == name.npos) return {};
  const auto begin = static_cast<std::uint32_t>(mention.span.begin + offset);
  return {begin, begin + static_cast<std::uint32_t>(name.size()), mention.span.line};
}

std::string obstacle_to_renaming(const Symbol& symbol, const References& references,
                                 std::string_view new_name, Tracer& tracer) {
  if (symbol.kind == SymbolKind::module) return "a module is renamed by renaming its file";
  if (symbol.name == "_ENV" || new_name == "_ENV" ||
      (symbol.variable != nullptr && symbol.span.begin == symbol.span.end)) {
    return "Lua itself chooses this name";
  }
  if (!is_name(new_name)) return formatted("'{}' cannot be a name in Lua", new_name);
  const SymbolList definitions = definitions_of(symbol, tracer);
  if (definitions.empty()) return formatted("nothing here defines '{}'", symbol.name);
  if (definitions.size() > 1 && symbol.kind == SymbolKind::field) {
    return "several tables have this field; rename it where it is defined";
  }
  if (is_built_in(*definitions.front()->document))
    return formatted("'{}' is built in", symbol.name);
  for (const Mention* mention : references.mentions) {
    const Document& document = *mention->symbol->document;
    const Workspace& workspace = tracer.workspace();
    if (workspace.files().at(document.path()).written &&
        !workspace.locator().is_in_project(document.path())) {
      return formatted("it is also in {}, outside the workspace", document.path());
    }
    // Recovery may have left out some of its uses.
    if (!document.syntax_errors().empty())
      return formatted("{} has a syntax error", document.path());
    if (name_span_of(*mention).end == 0)
      return formatted("{} spells it with escapes", document.path());
  }
  if (new_name != symbol.name && is_taken(symbol, references, new_name, tracer)) {
    return formatted("'{}' already means something else there", new_name);
  }
  return "";
}

}  // namespace ember::analysis

// Tracing only ever goes from a use towards a definition, so one question touches few symbols.
#include "analysis/tracer.h"

#include <algorithm>

#include "analysis/library.h"

namespace ember::analysis {
namespace {

constexpr int max_depth = 100;
constexpr std::size_t max_ancestors = 16;

const Symbol* if_defined(const Symbol* symbol) {
  return symbol != nullptr && symbol->defined ? symbol : nullptr;
}

}  // namespace

const Symbol& Tracer::origin_of(const Symbol& symbol) {
  const bool is_own_origin = symbol.variable != nullptr && symbol.alias == nullptr;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): symbols live in the workspace.
  if (is_own_origin || depth_ == max_depth) return symbol;
  // While it is being traced a symbol is its own origin, which ends a cycle.
  if (const auto [known, is_new] = origins_.try_emplace(&symbol, &symbol); !is_new) {
    return *known->second;
  }
  ++depth_;
  const Symbol* source = source_of(symbol);
  const Symbol& origin = source != nullptr ? origin_of(*source) : symbol;
  --depth_;
  return *(origins_[&symbol] = &origin);
}

// One step back. Null if there is none.
const Symbol* Tracer::source_of(const Symbol& symbol) {
  const Symbol* definition = nullptr;
  if (symbol.kind == SymbolKind::module) return export_of(symbol);
  if (symbol.kind == SymbolKind::result) return origin_of(*symbol.owner).returned;
  if (symbol.kind == SymbolKind::global) {
    definition = find_global(*symbol.document, symbol.name);
    const auto namesakes = workspace_.globals_named(symbol.name);
    if (definition == nullptr && !namesakes.empty()) definition = namesakes.front();
  } else if (symbol.kind == SymbolKind::field && symbol.owner != nullptr) {
    for (const Symbol* table : ancestry_of(*symbol.owner)) {
      if (definition == nullptr) definition = own_field(*table, symbol.name);
    }
  }
  return definition != nullptr && definition != &symbol ? definition : symbol.alias;
}

const Symbol* Tracer::export_of(const Symbol& module) const {
  if (const Symbol* built_in = built_in_module(module.name)) return built_in;
  const ModuleLocation* location = workspace_.location_of(module);
  const Document* document = location != nullptr ? workspace_.find(location->path) : nullptr;
  return document != nullptr ? document->symbols().exported : nullptr;
}

const Symbol* Tracer::find_global(const Document& from, std::string_view name) const {
  for (const Document* library : libraries_of(from)) {
    if (const Symbol* found = if_defined(library->global(name))) return found;
  }
  const auto namesakes = workspace_.globals_named(name);
  const auto found = std::ranges::find_if(namesakes, &Symbol::defined);
  return found != namesakes.end() ? *found : nullptr;
}

// One that is defined on the origin itself, which for a global may be in any file.
const Symbol* Tracer::own_field(const Symbol& origin, std::string_view name) const {
  if (const Symbol* found = if_defined(field_of(origin, name))) return found;
  if (origin.kind != SymbolKind::global) return nullptr;
  for (const Symbol* namesake : workspace_.globals_named(origin.name)) {
    if (const Symbol* found = if_defined(field_of(*namesake, name))) return found;
  }
  return nullptr;
}

const Symbol* Tracer::parent_of(const Symbol& origin) {
  if (origin.value != nullptr &&
      (origin.value->is<ast::String>() || origin.value->is<ast::Concat>())) {
    return standard_library().global("string");
  }
  if (origin.metatable == nullptr) return nullptr;
  const Symbol* index = own_field(origin_of(*origin.metatable), "__index");
  return index != nullptr ? &origin_of(*index) : nullptr;
}

Tracer::SymbolList Tracer::ancestry_of(const Symbol& symbol) {
  SymbolList tables;
  for (const Symbol* table = &origin_of(symbol);
       table != nullptr && tables.size() < max_ancestors &&
       std::ranges::find(tables, table) == tables.end();
       table = parent_of(*table)) {
    tables.push_back(table);
  }
  return tables;
}

std::span<const Symbol* const> Tracer::holders_of(const Symbol& origin) {
  if (!holders_) {
    holders_.emplace();
    for (const auto& [path, file] : workspace_.files()) {
      for (const Symbol& symbol : file.document->symbols().all) {
        if (symbol.first_field == nullptr && !symbol.is_open) continue;
        const Symbol& source = origin_of(symbol);
        if (&source != &symbol) (*holders_)[&source].push_back(&symbol);
      }
    }
  }
  SymbolList& holders = (*holders_)[&origin];
  if (holders.empty() || holders.front() != &origin) holders.insert(holders.begin(), &origin);
  return holders;
}

const Symbol* Tracer::find_field(const Symbol& owner, std::string_view name) {
  const SymbolList tables = ancestry_of(owner);
  for (const Symbol* table : tables) {
    if (const Symbol* found = own_field(*table, name)) return found;
  }
  for (const Symbol* table : tables) {
    for (const Symbol* holder : holders_of(*table)) {
      if (const Symbol* found = if_defined(field_of(*holder, name))) return found;
    }
  }
  return nullptr;
}

}  // namespace ember::analysis

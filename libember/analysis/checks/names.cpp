// Globals and fields that are read though nothing defines them, or written though nothing allows
// it.
#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "analysis/checks/checks.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::analysis {
namespace {

// Any name on a broken line, or in text that recovery left out, may have been a declaration.
std::set<std::string, std::less<>> find_skipped_names(const Document& document) {
  std::set<std::string, std::less<>> names;
  if (document.syntax_errors().empty()) return names;
  std::set<std::uint32_t> broken_lines;
  for (const Diagnostic& error : document.syntax_errors())
    broken_lines.insert(error.location.span.line);
  document.for_each_token([&](const Token& token) {
    if (token.kind == TokenKind::name && (broken_lines.contains(token.span.line) ||
                                          document.mention_at(token.span.begin) == nullptr)) {
      names.emplace(token.text);
    }
    return true;
  });
  return names;
}

bool some_lua_has(std::string_view path) { return built_in_standard("max")->find(path) != nullptr; }

bool is_near_a_local(const Mention& mention) {
  NearestName nearest(mention.symbol->name);
  for (const Symbol* local = mention.innermost_local; local != nullptr;
       local = local->outer_local) {
    nearest.consider(local->name);
  }
  return !nearest.best().empty();
}

class NameChecker {
public:
  NameChecker(Tracer& tracer, const Directives& directives, Findings& findings)
      : tracer_(tracer),
        workspace_(tracer.workspace()),
        directives_(directives),
        findings_(findings),
        skipped_(find_skipped_names(findings.document)) {}

  void check(const Mention& mention) {
    const Symbol& symbol = *mention.symbol;
    if (mention.is_explicit || skipped_.contains(symbol.name)) return;
    if (mention.access != Access::write && is_known_readable(mention)) return;
    if (symbol.kind == SymbolKind::global) return global(mention);
    if (symbol.kind != SymbolKind::field || symbol.owner == nullptr) return;
    if (symbol.owner->kind == SymbolKind::module) return module_field(mention);
    if (const std::string path = global_path(symbol); !path.empty()) global_field(mention, path);
  }

private:
  const Settings& settings_at(const Mention& mention) const {
    return directives_.settings_at(mention.span.line);
  }

  // Most reads are of a few standard names, over and over.
  bool is_known_readable(const Mention& mention) {
    if (global_root_of(*mention.symbol) == nullptr) return false;
    const Settings& settings = settings_at(mention);
    const Settings*& allowed_by = readable_[mention.symbol];
    if (allowed_by != &settings && permission_of(*mention.symbol, settings)) allowed_by = &settings;
    return allowed_by == &settings;
  }

  void report(const Mention& mention, Rule rule, int code, std::string_view subject,
              std::string message) {
    Finding& finding = findings_.add(rule, code, subject, mention.span, std::move(message));
    if (rule != Rule::read_only_write) finding.mention = &mention;
  }

  // Portable code asks whether a name exists, and then uses it or supplies it.
  bool is_feature_test(const Mention& mention, std::string_view path) {
    const Symbol& symbol = *mention.symbol;
    const bool is_known = some_lua_has(path);
    if (mention.access == Access::test &&
        (is_known || symbol.kind != SymbolKind::global || !is_near_a_local(mention))) {
      tested_.insert(&symbol);
    }
    if (tested_.contains(&symbol)) return is_known || mention.access != Access::write;
    return is_known && mention.depends_on_version;
  }

  void global(const Mention& mention) {
    const std::string_view name = mention.symbol->name;
    const Settings& settings = settings_at(mention);
    const std::optional<Permission> permission = settings.permission(name);
    const auto namesakes = workspace_.globals_named(name);
    if (mention.access != Access::write) {
      if (is_defined(name) || is_feature_test(mention, name)) return;
      return report(mention, Rule::undefined_global, mention.access == Access::mutate ? 112 : 113,
                    name, formatted("undefined global '{}'", name));
    }
    if (permission) {
      if (permission->is_writable) return;
      return report(mention, Rule::read_only_write, 121, name,
                    formatted("this replaces the read-only global '{}'", name));
    }
    const bool allows_top = settings.is_on("allow_defined_top", false);
    const auto declares = [&](const Symbol* each) {
      return each->is_set_through_table ||
             (each->defined && (workspace_.is_definitions(*each->document) ||
                                (allows_top && each->function == each->document->chunk().main)));
    };
    if (allows_top && mention.is_in_main_chunk) meant_.insert(mention.symbol);
    if (settings.is_on("allow_defined", false) || meant_.contains(mention.symbol) ||
        std::ranges::any_of(namesakes, declares) || is_feature_test(mention, name)) {
      return;
    }
    report(mention, Rule::accidental_global, 111, name,
           formatted("this sets the global '{}'", name));
  }

  bool is_defined(std::string_view name) const {
    return std::ranges::any_of(workspace_.globals_named(name), &Symbol::defined);
  }

  // Nothing if the settings do not know the symbol.
  static std::optional<Permission> permission_of(const Symbol& symbol, const Settings& settings) {
    const std::optional<Permission> own = settings.permission(global_path(symbol));
    if (symbol.kind == SymbolKind::global) return own;
    const std::optional<Permission> owner = permission_of(*symbol.owner, settings);
    if (!owner) return std::nullopt;
    return owner->has_any_field && (!own || owner->is_writable) ? owner : own;
  }

  void global_field(const Mention& mention, const std::string& path) {
    const Symbol& symbol = *mention.symbol;
    const Settings& settings = settings_at(mention);
    const std::string_view table =
        std::string_view(path).substr(0, path.size() - symbol.name.size() - 1);
    const Symbol* root = global_root_of(symbol);
    const std::optional<Permission> permission = permission_of(symbol, settings);
    if (permission && (mention.access != Access::write || permission->is_writable)) return;
    if (!permission_of(*symbol.owner, settings)) return;
    if (!permission && is_feature_test(mention, path)) return;
    if (mention.access == Access::write) {
      // As in `table.unpack = table.unpack or unpack`.
      if (mention.depends_on_version && some_lua_has(path)) return;
      return report(mention, Rule::read_only_write, permission ? 122 : 142, root->name,
                    formatted("this {} the read-only table '{}'",
                              permission ? formatted("replaces '{}' in", symbol.name)
                                         : formatted("adds '{}' to", symbol.name),
                              table));
    }
    if (is_added(symbol)) return;
    report(mention, Rule::undefined_field, 143, root->name,
           formatted("'{}' has no field '{}'", table, symbol.name));
  }

  // Whether some file sets this field of a global.
  bool is_added(const Symbol& field) const {
    if (field.defined) return true;
    if (field.owner->kind != SymbolKind::global) return false;
    return std::ranges::any_of(workspace_.globals_named(field.owner->name),
                               [&](const Symbol* table) {
                                 const Symbol* found = field_of(*table, field.name);
                                 return found != nullptr && found->defined;
                               });
  }

  // Null unless every field that the module is given can be seen in its source.
  const Symbol* closed_table_of(const Symbol& module) const {
    const Symbol* table = &module;
    for (int step = 0; step < 8 && table != nullptr && table->kind == SymbolKind::module; ++step) {
      const ModuleLocation* location = workspace_.location_of(*table);
      if (location != nullptr && location->is_ambiguous) return nullptr;
      table = tracer_.export_of(*table);
    }
    const bool is_closed = table != nullptr && !table->is_open && table->value != nullptr &&
                           table->value->is<ast::Table>() &&
                           table->document->syntax_errors().empty() &&
                           (table->kind == SymbolKind::literal ||
                            (table->kind == SymbolKind::local && !table->variable->assigned));
    return is_closed ? table : nullptr;
  }

  void module_field(const Mention& mention) {
    const Symbol& symbol = *mention.symbol;
    if (mention.access == Access::test) tested_.insert(&symbol);
    if (symbol.defined || tested_.contains(&symbol)) return;
    const Symbol* table = closed_table_of(*symbol.owner);
    if (table == nullptr || tracer_.find_field(*table, symbol.name) != nullptr ||
        std::ranges::any_of(tracer_.holders_of(*table), &Symbol::is_open)) {
      return;
    }
    report(mention, Rule::missing_field, 143, symbol.name,
           formatted("module '{}' has no field '{}'", symbol.owner->name, symbol.name));
  }

  Tracer& tracer_;
  const Workspace& workspace_;
  const Directives& directives_;
  Findings& findings_;
  const std::set<std::string, std::less<>> skipped_;
  std::unordered_map<const Symbol*, const Settings*> readable_;
  std::unordered_set<const Symbol*> tested_;
  std::unordered_set<const Symbol*> meant_;  // Globals that this file is allowed to define.
};

}  // namespace

std::string global_path(const Symbol& symbol) {
  const Symbol* root = global_root_of(symbol);
  if (root == nullptr) return "";
  if (root == &symbol) return std::string(symbol.name);
  return global_path(*symbol.owner).append(".").append(symbol.name);
}

void check_names(Tracer& tracer, const Directives& directives, Findings& findings) {
  NameChecker checker(tracer, directives, findings);
  for (const Mention& mention : findings.document.symbols().mentions) checker.check(mention);
}

}  // namespace ember::analysis

// Half-typed code seldom parses. So the text is parsed again with a call at the cursor, which is
// valid both as a statement and as an expression, and the symbols of that text say what is there.
#include "analysis/editing/completion.h"

#include <algorithm>
#include <memory>
#include <set>

#include "analysis/editing/description.h"
#include "analysis/editing/navigation.h"
#include "analysis/library.h"
#include "support/characters.h"
#include "support/format.h"

namespace ember::analysis {
namespace {

class Collector {
public:
  explicit Collector(Tracer& tracer) : tracer_(tracer) {}

  // The first of each name counts, so add those that hide others first.
  void add(std::string_view name, Completion::Kind kind) {
    if (seen_.emplace(name).second) list.push_back({std::string(name), kind});
  }

  void add(const Symbol& symbol, bool wants_methods = false) {
    if (!symbol.defined || !is_name(symbol.name) || seen_.contains(symbol.name)) return;
    const Symbol& origin = tracer_.origin_of(symbol);
    const bool is_function = function_of(origin) != nullptr;
    // What has no known value may still be a function.
    if (wants_methods && !is_function && origin.value != nullptr &&
        !origin.value->is<ast::Suffixed>())
      return;
    const Symbol& shown = is_function ? origin : symbol;
    add(symbol.name, is_method(shown)                   ? Completion::method
                     : is_function                      ? Completion::function
                     : symbol.kind == SymbolKind::field ? Completion::field
                                                        : Completion::variable);
    list.back().detail = declaration_of(shown);
    list.back().documentation = documentation_of(shown);
  }

  void add_fields_of(const Symbol& table, bool wants_methods) {
    for (const Symbol* field = table.first_field; field != nullptr; field = field->next_field) {
      add(*field, wants_methods);
    }
  }

  std::vector<Completion> list;

private:
  Tracer& tracer_;
  std::set<std::string, std::less<>> seen_;
};

// Where the module's name begins, if the text ends inside the string of a `require`.
std::optional<std::uint32_t> start_of_module_name(std::string_view before) {
  while (!before.empty() && (characters::continues_name(before.back()) || before.back() == '.' ||
                             before.back() == '-' || before.back() == '/')) {
    before.remove_suffix(1);
  }
  if (!before.ends_with('"') && !before.ends_with('\'')) return std::nullopt;
  std::string_view call = before.substr(0, before.find_last_not_of("\"' \t(,") + 1);
  return characters::take_last_word(call) == "require" ? std::optional(before.size())
                                                       : std::nullopt;
}

void add_modules(Collector& collector, const Document& document, const Workspace& workspace) {
  for (const auto& [path, file] : workspace.files()) {
    const std::string name = workspace.locator().name_of(document.path(), path);
    if (!name.empty() && path != document.path()) collector.add(name, Completion::module);
    for (const auto& [required, location] : file.modules) {
      if (!workspace.locator().is_in_project(location.path))
        collector.add(required, Completion::module);
    }
  }
  for (const std::string_view name : built_in_modules) collector.add(name, Completion::module);
}

void add_fields(Collector& collector, const Mention& mention, Tracer& tracer,
                const Settings& settings) {
  if (const Symbol* owner = mention.symbol->owner) {
    collector.add_fields_of(*owner, mention.is_method_call);
    for (const Symbol* table : tracer.ancestry_of(*owner)) {
      for (const Symbol* holder : tracer.holders_of(*table)) {
        collector.add_fields_of(*holder, mention.is_method_call);
      }
    }
    if (owner->kind == SymbolKind::global) {
      for (const std::string_view name : settings.names_under(owner->name))
        collector.add(name, Completion::field);
    }
  }
  // A method of an unknown value is most often one of a string.
  if (collector.list.empty() && mention.is_method_call) {
    collector.add_fields_of(*standard_library().global("string"), true);
  }
}

void add_globals(Collector& collector, const Document& document, const Workspace& workspace,
                 const Settings& settings) {
  std::vector<const Document*> sources = libraries_of(document);
  for (const auto& [path, file] : workspace.files()) sources.push_back(file.document.get());
  for (const Document* source : sources) {
    for (const auto& [name, global] : source->symbols().globals) collector.add(*global);
  }
  for (const std::string_view name : settings.names_under(""))
    collector.add(name, Completion::variable);
}

}  // namespace

Completions complete(const Document& document, std::uint32_t cursor, Workspace& workspace,
                     const Settings& settings) {
  Tracer tracer(workspace);
  Collector collector(tracer);
  std::string_view before = document.text().substr(0, cursor);
  if (const auto begin = start_of_module_name(before)) {
    add_modules(collector, document, workspace);
    return {*begin, std::move(collector.list)};
  }

  const std::string_view typed = characters::take_last_word(before);
  if (!typed.empty() && characters::is_digit(typed.front())) return {};
  std::string_view after = document.text().substr(cursor);
  while (!after.empty() && characters::continues_name(after.front())) after.remove_prefix(1);
  const std::string_view next = characters::trimmed(after);
  const bool is_target = next.starts_with('=') && !next.starts_with("==");
  const Document probe(document.path(),
                       std::make_shared<Source>(Source{
                           "=", formatted("{}_cursor{}{}", before, is_target ? "" : "()", after)}));
  workspace.link(probe);
  const auto begin = static_cast<std::uint32_t>(before.size());
  const Mention* mention = probe.mention_at(begin);
  // There is none in a string or a comment, and a new name is the writer's to choose.
  if (mention == nullptr || mention->span.begin != begin || mention->symbol->variable != nullptr)
    return {};

  if (mention->symbol->kind == SymbolKind::field) {
    add_fields(collector, *mention, tracer, settings);
  } else if (before.ends_with('.') && !before.ends_with("..")) {
    add_globals(collector, document, workspace, settings);  // After `_G.`
  } else {
    for (const Symbol* local = mention->innermost_local; local != nullptr;
         local = local->outer_local) {
      collector.add(*local);
    }
    add_globals(collector, document, workspace, settings);
    for (std::size_t kind = 0; kind < token_spellings.size(); ++kind) {
      if (is_keyword(static_cast<TokenKind>(kind)))
        collector.add(token_spellings[kind], Completion::keyword);
    }
  }
  std::erase_if(collector.list, [](const Completion& each) { return each.name == "_cursor"; });
  std::ranges::sort(collector.list, {}, &Completion::name);
  return {begin, std::move(collector.list)};
}

std::optional<OpenCall> call_around(const Document& document, std::uint32_t cursor,
                                    Tracer& tracer) {
  struct Opener {
    TokenKind kind;
    Token previous;
    std::size_t commas = 0;
  };
  std::vector<Opener> open;
  Token previous;
  document.for_each_token([&](const Token& token) {
    using enum TokenKind;
    if (token.span.begin >= cursor) return false;
    switch (token.kind) {
      case open_paren:
      case open_brace:
      case open_bracket:
      case function:
      case do_:
      case if_:
      case repeat: open.push_back({token.kind, previous}); break;
      case close_paren:
      case close_brace:
      case close_bracket:
      case end:
      case until:
        if (!open.empty()) open.pop_back();
        break;
      case comma:
        if (!open.empty()) ++open.back().commas;
        break;
      default: break;
    }
    previous = token;
    return true;
  });
  for (; !open.empty() && open.back().kind != TokenKind::function; open.pop_back()) {
    const Opener& opener = open.back();
    if (opener.kind != TokenKind::open_paren || opener.previous.kind != TokenKind::name) continue;
    const Mention* name = document.mention_at(opener.previous.span.begin);
    if (name == nullptr || name->access == Access::write) break;
    const Symbol& callee = best_definition_of(*name->symbol, tracer);
    if (function_of(callee) == nullptr) break;
    return OpenCall{&callee, name->is_method_call, opener.commas};
  }
  return std::nullopt;
}

}  // namespace ember::analysis

// What was probably meant by a global or a field that does not exist.
#include <algorithm>
#include <array>

#include "analysis/checks/checks.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::analysis {
namespace {

struct Advice {
  std::string_view name;
  std::string_view help;
  std::string_view replacement{};
  bool is_safe = false;
};

// For names that other versions of Lua, or other languages, have.
constexpr std::array advice = {
    Advice{"unpack", "Lua 5.4 has `table.unpack`", "table.unpack", true},
    Advice{"loadstring", "in Lua 5.4, `load` takes a string", "load", true},
    Advice{"setfenv", "Lua 5.4 has `_ENV`, and the last argument of `load`"},
    Advice{"getfenv", "Lua 5.4 has `_ENV`"},
    Advice{"module", "in Lua 5.4, a module returns a table"},
    Advice{"bit", "Lua 5.4 has the operators & | ~ << >>"},
    Advice{"bit32", "Lua 5.4 has the operators & | ~ << >>"},
    Advice{"jit", "only LuaJIT has this"},
    Advice{"table.getn", "Lua 5.4 has the operator `#`"},
    Advice{"math.atan2", "in Lua 5.4, `math.atan` takes two arguments", "atan", true},
    Advice{"math.mod", "Lua 5.4 has `math.fmod`", "fmod", true},
    Advice{"string.gfind", "Lua 5.4 has `string.gmatch`", "gmatch", true},
    Advice{"package.loaders", "Lua 5.4 has `package.searchers`", "searchers"},
    Advice{"null", "Lua writes it `nil`", "nil"},
    Advice{"None", "Lua writes it `nil`", "nil"},
    Advice{"True", "Lua writes it `true`", "true"},
    Advice{"False", "Lua writes it `false`", "false"},
    Advice{"self", "only a function defined with `:` has `self`"},
    Advice{"this", "a function defined with `:` has `self`"},
};

bool give_advice(const Settings& settings, const Mention& mention, Finding& finding) {
  const auto* found = std::ranges::find(advice, global_path(*mention.symbol), &Advice::name);
  if (found == advice.end()) return false;
  finding.diagnostic.help = found->help;
  // The mention may be a string in brackets, and a local may hide what the replacement names.
  if (found->replacement.empty() ||
      mention.symbol->document->text(mention.span) != mention.symbol->name)
    return true;
  const std::string_view root = found->replacement.substr(0, found->replacement.find('.'));
  for (const Symbol* local = mention.innermost_local; local != nullptr;
       local = local->outer_local) {
    if (local->name == root) return true;
  }
  finding.diagnostic.fix = Fix{mention.span, std::string(found->replacement)};
  const std::string_view path =
      found->name.substr(0, found->name.size() - mention.symbol->name.size());
  finding.has_safe_fix =
      found->is_safe && settings.permission(formatted("{}{}", path, found->replacement));
  return true;
}

// A local of the very name says more than a near miss does.
bool point_at_namesake(const Symbol& global, Diagnostic& diagnostic) {
  const auto& all = global.document->symbols().all;
  const auto namesake = std::ranges::find_if(all, [&](const Symbol& each) {
    return each.kind == SymbolKind::local && each.name == global.name;
  });
  if (namesake == all.end()) return false;
  diagnostic.notes.push_back({"this local has the name, but is not visible there",
                              {global.document->source(), namesake->span}});
  diagnostic.help = "a local is visible from after its declaration to the end of its block";
  return true;
}

}  // namespace

void suggest_name(Tracer& tracer, const Settings& settings, Finding& finding) {
  const Mention& mention = *finding.mention;
  const Symbol& symbol = *mention.symbol;
  Diagnostic& diagnostic = finding.diagnostic;
  const bool is_global = symbol.kind == SymbolKind::global;
  const bool is_write = mention.access == Access::write;
  if (!is_write && give_advice(settings, mention, finding)) return;
  if (is_global && !is_write && point_at_namesake(symbol, diagnostic)) return;

  NearestName nearest(symbol.name);
  if (finding.rule == Rule::missing_field) {
    for (const Symbol* holder : tracer.holders_of(tracer.origin_of(*symbol.owner))) {
      for (const Symbol* field = holder->first_field; field != nullptr; field = field->next_field) {
        if (field->defined) nearest.consider(field->name);
      }
    }
  } else if (!is_write) {
    for (const std::string_view name :
         settings.names_under(is_global ? "" : global_path(*symbol.owner))) {
      nearest.consider(name);
    }
  }
  if (is_global) {
    for (const Symbol* local = mention.innermost_local; local != nullptr;
         local = local->outer_local) {
      nearest.consider(local->name);
    }
    for (const auto& [name, global] : symbol.document->symbols().globals) {
      if (is_write || nearest.exhausted()) break;
      if (global->defined && is_name(name)) nearest.consider(name);
    }
  }
  nearest.suggest(diagnostic, mention.span);
  if (!is_global || !diagnostic.help.empty()) return;
  diagnostic.help =
      is_write
          ? formatted("declare it with `local`, or write `_G.{}` to mean a global", symbol.name)
          : formatted("if the host defines it, pass `--globals {}`", symbol.name);
}

}  // namespace ember::analysis

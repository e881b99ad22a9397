// The mistakes that can be found without running a file.
#include <algorithm>
#include <array>
#include <utility>

#include "analysis/document.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::analysis {
namespace {

constexpr std::size_t max_diagnostics = 500;

struct Advice {
  std::string_view name;
  std::string_view help;
  std::string_view replacement{};
};

// For names that other versions of Lua, or other languages, have.
constexpr std::array advice = {
    Advice{"unpack", "Lua 5.4 has `table.unpack`", "table.unpack"},
    Advice{"loadstring", "in Lua 5.4, `load` takes a string", "load"},
    Advice{"setfenv", "Lua 5.4 has `_ENV`, and the last argument of `load`"},
    Advice{"getfenv", "Lua 5.4 has `_ENV`"},
    Advice{"module", "in Lua 5.4, a module returns a table"},
    Advice{"bit", "Lua 5.4 has the operators & | ~ << >>"},
    Advice{"bit32", "Lua 5.4 has the operators & | ~ << >>"},
    Advice{"jit", "only LuaJIT has this"},
    Advice{"null", "Lua writes it `nil`", "nil"},
    Advice{"None", "Lua writes it `nil`", "nil"},
    Advice{"True", "Lua writes it `true`", "true"},
    Advice{"False", "Lua writes it `false`", "false"},
    Advice{"self", "only a function defined with `:` has `self`"},
    Advice{"this", "a function defined with `:` has `self`"},
};

}  // namespace

Names standard_globals() {
  return {"_G",        "_VERSION", "arg",          "assert",   "collectgarbage",
          "coroutine", "debug",    "dofile",       "error",    "getmetatable",
          "io",        "ipairs",   "load",         "loadfile", "math",
          "next",      "os",       "package",      "pairs",    "pcall",
          "print",     "rawequal", "rawget",       "rawlen",   "rawset",
          "require",   "select",   "setmetatable", "string",   "table",
          "tonumber",  "tostring", "type",         "utf8",     "warn",
          "xpcall"};
}

Document::Document(const SourcePointer& source)
    : parsed_(parse_with_recovery(source)), symbols_(find_symbols(parsed_.chunk)) {}

void Document::add_defined_globals(Names& names) const {
  for (const auto& [name, symbol] : symbols_.globals) {
    if (symbol->defined) names.emplace(name);
  }
}

bool Document::is_undefined(const GlobalRead& read, const Names& known) {
  return !read.symbol->defined && !read.name->name.empty() && !known.contains(read.name->name);
}

bool Document::is_clean(const Names& known) const {
  return parsed_.errors.empty() &&
         std::none_of(symbols_.global_reads.begin(), symbols_.global_reads.end(),
                      [&](const GlobalRead& read) { return is_undefined(read, known); });
}

std::vector<Diagnostic> Document::check(const Names& known) const {
  std::vector<Diagnostic> found = parsed_.errors;
  const Names skipped = found.empty() ? Names() : skipped_names();
  for (const GlobalRead& read : symbols_.global_reads) {
    if (!is_undefined(read, known) || skipped.contains(read.name->name)) continue;
    if (found.size() > parsed_.errors.size() + max_diagnostics) break;
    found.push_back(undefined_global(read, known));
  }
  std::sort(found.begin(), found.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return a.location.span.begin < b.location.span.begin;
  });
  if (found.size() > max_diagnostics) {
    found.resize(max_diagnostics + 1);
    found.back() = {
        .kind = DiagnosticKind::syntax,
        .message = formatted("too many errors; the first {} are shown", max_diagnostics),
        .location = found.back().location};
  }
  return found;
}

// Any name on a broken line, or in text that recovery left out, may have been a declaration.
Names Document::skipped_names() const {
  std::set<std::uint32_t> broken_lines;
  for (const Diagnostic& error : parsed_.errors) broken_lines.insert(error.location.span.line);
  Names names;
  Lexer lexer(parsed_.chunk.source, SourceForm::file);
  Token token;
  do {
    try {
      lexer.next(token);
    } catch (const DiagnosticError&) {
      token.kind = TokenKind::stray;
    }
    if (token.kind == TokenKind::name &&
        (broken_lines.contains(token.span.line) || mention_at(token.span.begin) == nullptr)) {
      names.emplace(token.text);
    }
  } while (token.kind != TokenKind::end_of_input);
  return names;
}

Diagnostic Document::undefined_global(const GlobalRead& read, const Names& known) const {
  const ast::Name& name = *read.name;
  Diagnostic diagnostic{.kind = DiagnosticKind::runtime,
                        .message = formatted("undefined global '{}'", name.name),
                        .location = {parsed_.chunk.source, name.span}};
  for (const Advice& each : advice) {
    if (each.name != name.name) continue;
    diagnostic.help = each.help;
    if (!each.replacement.empty()) diagnostic.fix = Fix{name.span, std::string(each.replacement)};
    return diagnostic;
  }

  // A local of the very name says more than a near miss does.
  const auto namesake = std::find_if(
      symbols_.all.begin(), symbols_.all.end(),
      [&](const Symbol& each) { return each.kind == SymbolKind::local && each.name == name.name; });
  if (namesake != symbols_.all.end()) {
    diagnostic.notes.push_back({"this local has the name, but is not visible there",
                                {parsed_.chunk.source, namesake->span}});
    diagnostic.help = "a local is visible from after its declaration to the end of its block";
    return diagnostic;
  }

  NearestName nearest(name.name);
  for (std::int32_t local = read.innermost_local; local >= 0 && !nearest.exhausted();
       local = symbols_.locals[local].outer) {
    nearest.consider(symbols_.locals[local].name);
  }
  for (auto each = known.begin(); each != known.end() && !nearest.exhausted(); ++each) {
    nearest.consider(*each);
  }
  for (const auto& [spelling, symbol] : symbols_.globals) {
    if (nearest.exhausted()) break;
    if (symbol->defined && is_name(spelling)) nearest.consider(spelling);
  }
  nearest.suggest(diagnostic, name.span);
  if (diagnostic.help.empty()) {
    diagnostic.help = formatted("if the host defines it, pass `--globals {}`", name.name);
  }
  return diagnostic;
}

}  // namespace ember::analysis

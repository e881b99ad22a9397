// What `ember check` and `ember lsp` know about a file.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <functional>
#include <random>
#include <string>

#include "analysis/checks/checker.h"
#include "analysis/editing/completion.h"
#include "analysis/editing/description.h"
#include "analysis/editing/line_index.h"
#include "analysis/editing/navigation.h"
#include "support/format.h"

using namespace ember;
using namespace ember::analysis;

namespace {

// A workspace of one file, in which a `$` marks the cursor.
struct Scene {
  explicit Scene(std::string text) : cursor(text.find('$')) {
    if (cursor != text.npos) text.erase(cursor, 1);
    document = &workspace.put("s", std::make_shared<Source>(Source{"=s", std::move(text)}));
    workspace.link();
    options.standards = {built_in_standard("ember")};
  }

  std::vector<Finding> check() {
    return analysis::check(*document, tracer, {settings, Standards(), PatternMatcher()});
  }

  std::size_t cursor;
  Workspace workspace{ModuleLocator({}, {})};
  Tracer tracer{workspace};
  const Document* document;
  Options options;
  Settings settings{&options};
};

// Each error as the text that it points at, with its fix if it has one.
std::string findings(const std::string& text) {
  std::string list;
  Scene scene(text);
  for (const Finding& found : scene.check()) {
    if (describe(found.rule).severity != Severity::error) continue;
    list += scene.document->text(found.diagnostic.location.span);
    list += found.diagnostic.fix ? formatted(">{} ", found.diagnostic.fix->replacement) : " ";
  }
  return list;
}

std::string hover(const std::string& text) {
  Scene scene(text);
  const Mention* mention = scene.document->mention_at(scene.cursor);
  if (mention == nullptr) return "nothing";
  const Symbol& symbol = best_definition_of(*mention->symbol, scene.tracer);
  const std::string comment = documentation_of(symbol);
  return declaration_of(symbol) + (comment.empty() ? "" : "\n\n") + comment;
}

// Those that begin with `start`.
std::string completions(const std::string& text, std::string_view start = "") {
  Scene scene(text);
  std::string names;
  for (const Completion& each :
       complete(*scene.document, scene.cursor, scene.workspace, scene.settings).list) {
    if (each.name.starts_with(start)) names += each.name + " ";
  }
  return names;
}

std::string open_call(const std::string& text) {
  Scene scene(text);
  const auto call = call_around(*scene.document, scene.cursor, scene.tracer);
  return call ? formatted("{} {}", call->callee->name, call->argument) : "nothing";
}

// The text with the name at the cursor changed to `z`, or why it cannot be.
std::string renamed(const std::string& text) {
  Scene scene(text);
  const Symbol& symbol = *scene.document->mention_at(scene.cursor)->symbol;
  References references = references_to(symbol, scene.tracer);
  std::string result = obstacle_to_renaming(symbol, references, "z", scene.tracer);
  if (!result.empty()) return result;
  result = scene.document->text();
  std::ranges::sort(references.mentions, std::greater());
  for (const Mention* mention : references.mentions) {
    const Span span = name_span_of(*mention);
    result.replace(span.begin, span.end - span.begin, "z");
  }
  return result;
}

std::string flattened(const std::vector<OutlineEntry>& entries) {
  std::string list;
  for (const OutlineEntry& entry : entries) {
    list += entry.name;
    list += entry.children.empty() ? " " : formatted("( {}) ", flattened(entry.children));
  }
  return list;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(analysis_of_files)

BOOST_AUTO_TEST_CASE(undefined_globals_get_suggestions) {
  BOOST_TEST(findings("local config = 1 prnt(confg, zzz)") == "prnt>print confg>config zzz ");
  BOOST_TEST(findings("do local config end return confg") == "confg ");
  BOOST_TEST(findings("local total = totl") == "totl ");
  BOOST_TEST(findings("return unpack(null)") == "unpack>table.unpack null>nil ");
  BOOST_TEST(findings("function t.f() end") == "t ");
}

BOOST_AUTO_TEST_CASE(a_definition_anywhere_counts) {
  BOOST_TEST(findings("print(a, b, c, d, e) a = 1 function b() _G.c = 1 _ENV['d'] = 1 end "
                      "rawset(_G, 'e', 1)") == "");
  BOOST_TEST(findings("local _ENV = {} return anything") == "");
  BOOST_TEST(findings("_ENV = environment return anything") == "environment ");
}

BOOST_AUTO_TEST_CASE(a_syntax_error_hides_nothing_and_causes_no_alarms) {
  BOOST_TEST(findings("var count = 1\nprint(count, zzz)") == "count>local zzz ");
  BOOST_TEST(findings("function f(a b)\n  return a + b\nend") == "b ");
}

BOOST_AUTO_TEST_CASE(findings_are_limited) {
  std::string text;
  for (int line = 0; line < 3000; ++line) text += line % 2 == 0 ? "x = = 1\n" : "zzz()\n";
  Scene scene(text);
  const std::vector<Finding> found = scene.check();
  BOOST_TEST(found.size() == 501U);
  BOOST_TEST(found.back().diagnostic.message.starts_with("too many findings"));
}

BOOST_AUTO_TEST_CASE(hover_shows_the_declaration_and_its_comment) {
  BOOST_TEST(hover("-- Adds.\r\n--- Quickly.\r\nlocal function add(a, ...) end a$dd()") ==
             "local function add(a, ...)\n\nAdds.\nQuickly.");
  BOOST_TEST(hover("local x = 1 do local x <const> = 2 return $x end") == "local x <const> = 2");
  BOOST_TEST(hover("local x = 1 local x = $x") == "local x = 1");
  BOOST_TEST(hover("local S = {} function S:a() self:$b() end function S:b(n) end") ==
             "function S:b(n)");
  BOOST_TEST(hover("local t = {u = {v = 3}} return t.u.v$") == "field t.u.v = 3");
  BOOST_TEST(hover("function S.go(n) end make().$go()") == "function S.go(n)");
  BOOST_TEST(hover("goto $done ::done::") == "label done");
  BOOST_TEST(hover("local f = table.concat $f()")
                 .starts_with("function table.concat(list, separator, i, j)\n\nJoins"));
  BOOST_TEST(hover("x = $1") == "nothing");
}

BOOST_AUTO_TEST_CASE(completion_knows_scopes_and_tables) {
  BOOST_TEST(completions("local qa do local qb end local function f(qc)\n  q$\nend local qd",
                         "q") == "qa qc ");
  BOOST_TEST(completions("qa = 1 if $", "q") == "qa ");
  BOOST_TEST(completions("local t = {a = 1, b = {c = 2}}\nt.$\nprint(t)") == "a b ");
  BOOST_TEST(completions("local t = {b = {c = 2}} print(1, t.b.$") == "c ");
  BOOST_TEST(completions("local t = {b = 1} t.$ = 2") == "b ");
  BOOST_TEST(completions("local S = {n = 0} S.__index = S function S:push() end "
                         "function S.new() return setmetatable({}, S) end S.new():$") ==
             "new push ");
  BOOST_TEST(completions("string.$", "re") == "rep reverse ");
  BOOST_TEST(completions("local f = assert(io.open('x')) f:$", "se") == "seek setvbuf ");
  BOOST_TEST(completions("require 'ember.$'") == "ember.json ember.policy ");
  BOOST_TEST(completions("require 'ember.policy'.$", "i") == "is_list items ");
  BOOST_TEST(completions("deny('x') $", "inp") == "input ");
  BOOST_TEST(completions("-- string.$") == "");
  BOOST_TEST(completions("print('string.$')") == "");
  BOOST_TEST(completions("local $") == "");
}

BOOST_AUTO_TEST_CASE(the_open_call_is_found_in_unfinished_code) {
  BOOST_TEST(open_call("string.rep('a,', $") == "rep 1");
  BOOST_TEST(open_call("table.insert({1, 2}, math.abs(1), $)") == "insert 2");
  BOOST_TEST(open_call("local function f(s)\n  local n = s:sub(1, $\nend") == "sub 1");
  BOOST_TEST(open_call("pcall(function() $ end)") == "nothing");
  BOOST_TEST(open_call("print(1)$") == "nothing");
}

BOOST_AUTO_TEST_CASE(renaming_keeps_the_meaning) {
  BOOST_TEST(renamed("local $a do local a = a end") == "local z do local a = z end");
  BOOST_TEST(renamed("local t, u = {$a = 1}, {a = 2} return t['a'], u.a") ==
             "local t, u = {z = 1}, {a = 2} return t['z'], u.a");
  BOOST_TEST(renamed("$a = 1 return _G.a") == "z = 1 return _G.z");
  BOOST_TEST(renamed("goto $a ::a::") == "goto z ::z::");
  BOOST_TEST(
      renamed("local C = {} C.__index = C function C:$f() end return function(o) o:f() end") ==
      "local C = {} C.__index = C function C:z() end return function(o) o:z() end");
  BOOST_TEST(renamed("local C = {} C.__index = C local o = setmetatable({$a = 1}, C) function "
                     "C:f() return self.a end") ==
             "local C = {} C.__index = C local o = setmetatable({z = 1}, C) function C:f() return "
             "self.z end");
  for (const char* clash : {"local $a local z return a", "local z local $a return z",
                            "local $a return z", "local t = {$a = 1, z = 2}", "$a = 1 z = 2"}) {
    BOOST_TEST(renamed(clash) == "'z' already means something else there");
  }
  BOOST_TEST(renamed("string.$rep()") == "'rep' is built in");
  BOOST_TEST(renamed("local $a = = 1") == "s has a syntax error");
}

BOOST_AUTO_TEST_CASE(the_outline_nests_functions) {
  const Scene scene(
      "local M = {size = 1} for i = 1, 2 do end function M:run(a) local b local function step() "
      "end end");
  BOOST_TEST(flattened(outline_of(*scene.document)) == "M M:run( step ) ");
}

BOOST_AUTO_TEST_CASE(positions_count_utf16_units) {
  const std::string text = "a\r\n\u00E9\U0001F600x\r" + std::string(1000, 'y') + "\u4E2Dz";
  const LineIndex lines(text);
  BOOST_TEST(lines.position_of(text.find('x')).line == 1U);
  BOOST_TEST(lines.position_of(text.find('x')).character == 3U);
  BOOST_TEST(lines.position_of(text.find('z')).character == 1001U);
  BOOST_TEST(lines.offset_of({1, 3}) == text.find('x'));
  BOOST_TEST(lines.offset_of({2, 1001}) == text.find('z'));
  BOOST_TEST(lines.offset_of({0, 99}) == 1U);
  BOOST_TEST(lines.offset_of({99, 0}) == text.size());
}

// An editor sends every half-typed state of a file.
BOOST_AUTO_TEST_CASE(any_run_of_tokens_can_be_analysed) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto count = random() % 40; count > 0; --count) {
      constexpr std::array others = {"a", "b",  "self", "1", "'s'",
                                     "'", "\n", "\n  ", "@", "function"};
      constexpr auto first_fixed = static_cast<std::size_t>(TokenKind::and_);
      text +=
          random() % 2 == 0
              ? others[random() % others.size()]
              : token_spellings[first_fixed + random() % (token_spellings.size() - first_fixed)];
      text += ' ';
    }
    Scene scene(text);
    const Document& document = *scene.document;
    bool in_range = true;
    for (const Finding& finding : scene.check()) {
      const Diagnostic& found = finding.diagnostic;
      for (const Span span : {found.location.span, found.fix ? found.fix->span : Span()}) {
        in_range &= span.begin <= span.end && span.end <= text.size();
      }
    }
    for (const OutlineEntry& entry : outline_of(document)) {
      const Symbol& symbol = *entry.symbol;
      in_range &= symbol.extent.begin <= symbol.span.begin && symbol.span.end <= symbol.extent.end;
    }
    for (std::uint32_t offset = 0; offset < text.size(); offset += 2) {
      const Mention* mention = document.mention_at(offset);
      if (mention == nullptr) continue;
      in_range &= !declaration_of(best_definition_of(*mention->symbol, scene.tracer)).empty();
      for (const Mention* each : references_to(*mention->symbol, scene.tracer).mentions) {
        in_range &= each->span.end <= text.size();
      }
    }
    const auto cursor = static_cast<std::uint32_t>(random() % (text.size() + 1));
    if (round % 10 == 0)
      in_range &= complete(document, cursor, scene.workspace, scene.settings).begin <= cursor;
    if (const auto call = call_around(document, cursor, scene.tracer))
      in_range &= call->argument < text.size();
    BOOST_TEST(in_range, text);
  }
}

BOOST_AUTO_TEST_SUITE_END()

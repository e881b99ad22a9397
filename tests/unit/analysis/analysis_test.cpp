// What `ember check` and `ember lsp` know about a file.
#include <boost/test/unit_test.hpp>

#include <random>
#include <string>

#include "analysis/document.h"
#include "analysis/line_index.h"
#include "support/format.h"

using namespace ember;
using namespace ember::analysis;

namespace {

Document document_of(std::string text) {
  return Document(std::make_shared<Source>(Source{"=s", std::move(text)}));
}

// Each finding as the text that it points at, with its fix if it has one.
std::string findings(const std::string& text) {
  std::string list;
  for (const Diagnostic& found : document_of(text).check(standard_globals())) {
    const Span span = found.location.span;
    list += text.substr(span.begin, span.end - span.begin);
    list += found.fix ? formatted(">{} ", found.fix->replacement) : " ";
  }
  return list;
}

// The `$` marks the cursor.
std::string hover(std::string text) {
  const std::size_t cursor = text.find('$');
  const Document document = document_of(text.erase(cursor, 1));
  const Mention* mention = document.mention_at(cursor);
  return mention == nullptr ? "nothing" : document.describe(*mention->symbol, standard_globals());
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
  const std::vector<Diagnostic> found = document_of(text).check({});
  BOOST_TEST(found.size() == 501U);
  BOOST_TEST(found.back().message.starts_with("too many errors"));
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
  BOOST_TEST(hover("$print()") == "global print, from the standard library");
  BOOST_TEST(hover("x = $1") == "nothing");
}

BOOST_AUTO_TEST_CASE(the_outline_nests_functions) {
  const Document document = document_of(
      "local M = {size = 1} for i = 1, 2 do end function M:run(a) local b local function step() "
      "end end");
  BOOST_TEST(flattened(document.outline()) == "M M:run( step ) ");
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
    const Document document = document_of(text);
    bool in_range = true;
    for (const Diagnostic& found : document.check({})) {
      for (const Span span : {found.location.span, found.fix ? found.fix->span : Span()}) {
        in_range &= span.begin <= span.end && span.end <= text.size();
      }
    }
    for (const OutlineEntry& entry : document.outline()) {
      const Symbol& symbol = *entry.symbol;
      in_range &= symbol.extent.begin <= symbol.span.begin && symbol.span.end <= symbol.extent.end;
    }
    for (std::uint32_t offset = 0; offset < text.size(); offset += 2) {
      const Mention* mention = document.mention_at(offset);
      if (mention != nullptr) in_range &= !document.describe(*mention->symbol, {}).empty();
    }
    BOOST_TEST(in_range, text);
  }
}

BOOST_AUTO_TEST_SUITE_END()

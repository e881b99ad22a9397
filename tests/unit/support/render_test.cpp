// The diagnostic renderer and name suggestions.
#include "support/render.h"

#include <boost/test/unit_test.hpp>
#include <random>

#include "support/suggest.h"

namespace ember {
namespace {

// An error under the first `marked` in `text`.
Diagnostic error_at(const std::string& text, std::string_view marked) {
  const auto begin = static_cast<std::uint32_t>(text.find(marked));
  const Span span{begin, begin + static_cast<std::uint32_t>(marked.size()), 1};
  return {.message = "oops", .location = {std::make_shared<Source>(Source{"@f", text}), span}};
}

std::string nearest(std::string_view name, std::initializer_list<std::string_view> candidates) {
  NearestName search(name);
  for (const auto candidate : candidates) search.consider(candidate);
  return search.best();
}

BOOST_AUTO_TEST_SUITE(diagnostics)

BOOST_AUTO_TEST_CASE(carets_line_up_under_tabs_wide_characters_and_escapes) {
  BOOST_CHECK_EQUAL(render(error_at("\xEF\xBB\xBFx\r\n\t'日本\x1B' .. bad\r\n", "bad")),
                    "f:2:11: error: oops\n"
                    "  2 |     '日本\\x1B' .. bad\n"
                    "    |                   ^^^\n");
}

BOOST_AUTO_TEST_CASE(long_lines_are_windowed) {
  const std::string filler(5000, '-');
  BOOST_CHECK_EQUAL(render(error_at(filler + "bad" + filler, "bad")),
                    "f:1:5001: error: oops\n  1 | ..." + std::string(40, '-') + "bad" +
                        std::string(57, '-') + "...\n    | " + std::string(43, ' ') + "^^^\n");
}

BOOST_AUTO_TEST_CASE(any_span_in_any_bytes_renders_without_control_bytes) {
  std::mt19937 random(3);
  constexpr std::string_view bytes = "a \t\r\n\x1B\x80\xE6\x97\xA5\xEF\xBB\xBF";
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 300, 'a');
    const std::size_t first = round % 2 == 0 ? 0 : 5;  // Without line breaks, for long lines.
    for (char& byte : text) byte = bytes[first + random() % (bytes.size() - first)];
    Diagnostic diagnostic = error_at(text, "");
    diagnostic.location.span.begin = random() % 310;
    diagnostic.location.span.end = random() % 310;
    BOOST_REQUIRE(render(diagnostic).find_first_of("\r\x1B") == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(repeats_in_a_traceback_are_folded) {
  Diagnostic diagnostic{.message = "stack overflow"};
  const auto source = std::make_shared<Source>(Source{"@f", std::nullopt});
  for (std::uint32_t depth = 0; depth < 10; ++depth) {
    diagnostic.traceback.push_back({depth % 2 == 0 ? "even" : "odd", {source, {.line = 1}}});
  }
  diagnostic.traceback[4].omitted_after = 2000;
  diagnostic.traceback.push_back({"main chunk", {source, {.line = 9}}});
  BOOST_CHECK_EQUAL(render(diagnostic),
                    "error: stack overflow\nstack traceback:\n  f:1: in even\n  f:1: in odd\n"
                    "  ... 2,008 more frames like these 2\n  f:9: in main chunk\n");
}

BOOST_AUTO_TEST_CASE(script_text_stays_text_in_every_format) {
  Diagnostic diagnostic = error_at("x = bad", "bad");
  diagnostic.message = "\"50%\"\n::set-output\xFF";
  BOOST_CHECK(render(diagnostic).find("\n  | ::set-output\\xFF\n") != std::string::npos);
  BOOST_CHECK_EQUAL(render(diagnostic, {ErrorFormat::github}),
                    "::error file=f,line=1,col=5,endColumn=7,title=runtime::"
                    "\"50%25\"%0A::set-output\\xFF\n");
  BOOST_CHECK_EQUAL(render(diagnostic, {ErrorFormat::json}),
                    R"({"kind":"runtime","message":"\"50%\"\n::set-output\ufffd","file":"f",)"
                    R"("line":1,"column":5,"end_line":1,"end_column":8,"begin":4,"end":7,)"
                    R"("notes":[],"traceback":[],"input_ran_out":false})"
                    "\n");
}

BOOST_AUTO_TEST_CASE(no_part_of_a_diagnostic_can_forge_a_command_to_a_runner) {
  for (const std::string forgery :
       {"##[error]x", "a ###[group]", "##vso[task.complete]", "#\u200B#[x]", "::stop-commands::x",
        " \t::add-mask::x", "\u00A0::x::", "a\n::x::", "a\r::x::", ":"}) {
    for (const std::string& name : {"@" + forgery, "=" + forgery, forgery}) {
      const auto source = std::make_shared<Source>(Source{name, forgery});
      const Location place{source, {1, 2, 1}};
      const Diagnostic diagnostic{.message = forgery,
                                  .location = place,
                                  .notes = {{forgery, place}},
                                  .help = forgery,
                                  .fix = Fix{{}, forgery},
                                  .traceback = {{forgery, place}, {"main chunk", place}}};
      for (const auto format : {ErrorFormat::human, ErrorFormat::json, ErrorFormat::github}) {
        std::string text = render(diagnostic, {format});
        BOOST_TEST_CONTEXT(text) {
          std::erase_if(
              text, [](unsigned char byte) { return byte == ' ' || byte == '\t' || byte > 127; });
          BOOST_CHECK(text.find("##[") == text.npos && text.find("##vso[") == text.npos);
          BOOST_CHECK(text.find("\n::") == text.npos && text.find('\r') == text.npos);
          BOOST_CHECK_EQUAL(text.starts_with("::"), format == ErrorFormat::github);
        }
      }
    }
  }
  BOOST_CHECK_EQUAL(render(error_at("x = '##[a]' .. #t[1] .. bad", "bad")),
                    "f:1:25: error: oops\n"
                    "  1 | x = '##\\x5Ba]' .. #t[1] .. bad\n"
                    "    |                            ^^^\n");
}

BOOST_AUTO_TEST_CASE(only_near_names_are_suggested) {
  BOOST_CHECK_EQUAL(nearest("pritn", {"pairs", "print", "pritn"}), "print");
  BOOST_CHECK_EQUAL(nearest("TOSTRING", {"TOSTRINGS", "tostring"}), "tostring");
  BOOST_CHECK_EQUAL(nearest("cat", {"hat", "bat", "mat"}), "bat");
  BOOST_CHECK_EQUAL(nearest("x", {"y", "xs"}), "");
  BOOST_CHECK_EQUAL(nearest("replicas", {"replace"}), "");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

// Numerals, the lexer, the parser's errors and help, name resolution and origins.
#include <boost/test/unit_test.hpp>

#include <bit>
#include <cstdio>
#include <random>
#include <string>

#include "support/format.h"
#include "support/numeral.h"
#include "syntax/origins.h"
#include "syntax/parser.h"

using namespace ember;
using namespace std::string_literals;

namespace {

SourcePointer source_of(std::string text) {
  return std::make_shared<Source>(Source{"=s", std::move(text)});
}

Diagnostic error_in(std::string text) {
  try {
    parse(source_of(std::move(text)));
  } catch (const DiagnosticError& error) {
    return error.diagnostic;
  }
  return {.message = "no error"};
}

std::string message_for(std::string text) { return lua_message(error_in(std::move(text))); }

std::string fixed(std::string text) {
  const std::optional<Fix> fix = error_in(text).fix;
  if (!fix) return "no fix";
  return text.replace(fix->span.begin, fix->span.end - fix->span.begin, fix->replacement);
}

std::string repeated(std::string_view piece, int count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

std::string string_value(std::string text) {
  Lexer lexer(source_of(std::move(text)), SourceForm::string);
  Token token;
  lexer.next(token);
  return std::string(token.text);
}

std::string error_lines(std::string text) {
  std::string lines;
  for (const Diagnostic& error : parse_with_recovery(source_of(std::move(text))).errors) {
    append_formatted(lines, "{} ", error.location.span.line);
  }
  return lines;
}

template <typename T>
const T& statement(const ast::Block& block, std::size_t index) {
  BOOST_REQUIRE(block.statements[index].is<T>());
  return block.statements[index].as<T>();
}

// Of the first value that the chunk's last statement returns.
std::string origin_in(std::string text) {
  const ast::Chunk chunk = parse(source_of(std::move(text)));
  const Origin origin = origin_of(chunk.main->body->statements.back().as<ast::Return>().values[0]);
  return formatted("{} {}", origin_word(origin.kind), origin.name);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(syntax)

BOOST_AUTO_TEST_CASE(numerals_read_as_in_lua) {
  const std::pair<const char*, Number> numerals[] = {
      {" \t10\n", Integer{10}},
      {"-9223372036854775808", std::numeric_limits<Integer>::min()},
      {"9223372036854775808", 0x1p63},
      {"18446744073709551616", 0x1p64},
      {"0x1ffffffffffffffff", Integer{-1}},
      {"-0X.8p1", -1.0},
      {"+5.", 5.0},
      {"1e999", HUGE_VAL},
      {"1e-999", 0.0},
  };
  for (const auto& [text, value] : numerals) BOOST_TEST((parse_number(text) == value), text);
  for (const char* text :
       {"", ".", "0x", "1e", "--1", "- 1", "inf", "nan", "1 2", "0x-1", "0x1p"}) {
    BOOST_TEST(!parse_number(text), text);
  }
  BOOST_TEST(!parse_number("0x1\0"s));
}

BOOST_AUTO_TEST_CASE(fixed_decimals_are_rounded_as_printf_rounds_them) {
  std::mt19937_64 random(1);
  int written = 0;
  for (int round = 0; round < 60'000; ++round) {
    // Few digits make many values that are halfway.
    const double value = static_cast<double>(random() >> (24 + random() % 40)) /
                         std::pow(round % 2 == 0 ? 10.0 : 2.0, static_cast<int>(random() % 9));
    const auto decimals = static_cast<int>(random() % 20);
    NumeralBuffer buffer;
    char* end = write_fixed(value, decimals, buffer.begin());
    if (end == nullptr) continue;
    ++written;
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.*f", decimals, value);
    if (std::string_view(buffer.begin(), end) != text.data())
      BOOST_FAIL("misprinted " << text.data());
  }
  BOOST_TEST(written > 20'000);
}

BOOST_AUTO_TEST_CASE(powers_of_two_are_those_of_the_c_library) {
  for (int halves = -2200; halves <= 2200; ++halves)
    BOOST_TEST(float_power(2, halves / 2.0) == std::pow(2.0, halves / 2.0));
}

BOOST_AUTO_TEST_CASE(floats_print_as_printf_prints_them) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 60'000; ++round) {
    const double scale = std::pow(10.0, static_cast<int>(random() % 24) - 8);
    const double values[] = {std::bit_cast<double>(random()),
                             static_cast<double>(random() % 1'000'000'000'000'000) / 1e15 * scale,
                             scale * (1 + (static_cast<int>(random() % 1001) - 500) * 2e-16)};
    const double value = values[round % 3];
    std::array<char, 40> text{};
    std::snprintf(text.data(), text.size(), "%.14g", value);
    std::string expected = text.data();
    if (expected.find_first_not_of("-0123456789") == std::string::npos) expected += ".0";
    NumeralBuffer buffer;
    if (format_float(value, buffer) != expected) BOOST_FAIL("misprinted " << expected);
  }
  NumeralBuffer buffer;
  BOOST_TEST(format_float(-0.0, buffer) == "-0.0");
  BOOST_TEST(format_float(-HUGE_VAL, buffer) == "-inf");
}

BOOST_AUTO_TEST_CASE(strings_are_decoded) {
  BOOST_TEST(string_value(R"("a\0\x41\65\u{e9}\z   b\"")") == "a\0AA\xC3\xA9\x62\""s);
  BOOST_TEST(string_value(R"('\u{7FFFFFFF}')") == "\xFD\xBF\xBF\xBF\xBF\xBF");
  BOOST_TEST(string_value("[==[\r\na\r\nb\n\r]]\r]=]]==]") == "a\nb\n]]\n]=]");
}

BOOST_AUTO_TEST_CASE(only_a_file_may_begin_with_a_mark_or_a_hash_line) {
  const SourcePointer source = source_of("\xEF\xBB\xBF#!/usr/bin/env ember\nreturn 1");
  BOOST_TEST(parse(source, SourceForm::file).main->body->statements[0].span.line == 2U);
  BOOST_CHECK_THROW(parse(source), DiagnosticError);
}

BOOST_AUTO_TEST_CASE(errors_have_luas_words) {
  const std::pair<const char*, const char*> cases[] = {
      {"x = 'a\\q'", "s:1: invalid escape sequence near ''a\\q'"},
      {"x = 'a\nb'", "s:1: unfinished string near ''a'"},
      {"x = [[\n\n", "s:3: unfinished long string (starting at line 1) near <eof>"},
      {"x = 3x", "s:1: malformed number near '3x'"},
      {"x = \1", "s:1: unexpected symbol near '<\\1>'"},
      {"1.000", "s:1: unexpected symbol near '1.000'"},
      {"for x [=[a]=]", "s:1: '=' or 'in' expected near '[=[a]=]'"},
      {"if x then\r\n\r\n", "s:3: 'end' expected (to close 'if' at line 1) near <eof>"},
      {"f() = 1", "s:1: syntax error near '='"},
      {"return 1 2", "s:1: <eof> expected near '2'"},
      {"break", "s:1: break outside loop at line 1"},
      {"goto a do ::a:: end", "s:1: no visible label 'a' for <goto> at line 1"},
      {"goto a local x ::a:: f()", "s:1: <goto a> at line 1 jumps into the scope of local 'x'"},
      {"::a:: do ::a:: end", "s:1: label 'a' already defined on line 1"},
      {"local x <const> = 1 x = 2 (", "s:1: attempt to assign to const variable 'x'"},
      {"local x <close>, y <close>", "s:1: multiple to-be-closed variables in local list"},
      {"function f() return ... end", "s:1: cannot use '...' outside a vararg function near '...'"},
  };
  for (const auto& [text, message] : cases) BOOST_TEST(message_for(text) == message);
}

BOOST_AUTO_TEST_CASE(input_runs_out_only_where_more_could_help) {
  for (const char* text :
       {"function f()", "x = [[a", "x = 1 +", "x = 'a\\\n", "do goto a", "--[["}) {
    BOOST_TEST(error_in(text).input_ran_out, text);
  }
  for (const char* text : {"function f(]", "x = 'a", "x = 'a\\\\", "x = 'a\\\\z", "goto a"}) {
    BOOST_TEST(!error_in(text).input_ran_out, text);
  }
}

BOOST_AUTO_TEST_CASE(habits_from_other_languages_get_fixes) {
  BOOST_TEST(fixed("if a != b then end") == "if a ~= b then end");
  BOOST_TEST(fixed("x = a&&b") == "x = a and b");
  BOOST_TEST(fixed("x = a || b") == "x = a or b");
  BOOST_TEST(fixed("x = !a") == "x = not a");
  BOOST_TEST(fixed("t.n += 1") == "t.n = t.n + 1");
  BOOST_TEST(fixed("n -= a + b") == "no fix");
  BOOST_TEST(fixed("n *= a\n  + b") == "no fix");
  BOOST_TEST(fixed("if a then return 1 elif b then end") == "if a then return 1 elseif b then end");
  BOOST_TEST(fixed("// note") == "-- note");
  BOOST_TEST(fixed("if a = 1 then end") == "if a == 1 then end");
  BOOST_TEST(fixed("while a\nend") == "while a do\nend");
  BOOST_TEST(fixed("x = \u201Chi\u201D") == "x = \"hi\"");
  BOOST_TEST(error_in("x\u00A0= 1").help == "this is a no-break space (U+00A0); use a plain space");
}

BOOST_AUTO_TEST_CASE(a_missing_end_is_traced_by_indentation) {
  const Diagnostic error = error_in("function f()\n  if x then\n    g()\nend\n");
  BOOST_REQUIRE(error.notes.size() == 2U);
  BOOST_TEST(error.notes[0].location.span.line == 1U);
  BOOST_TEST(error.notes[1].location.span.line == 2U);
}

BOOST_AUTO_TEST_CASE(recovery_finds_each_error_once) {
  BOOST_TEST(error_lines("if a = 1 then\n  f(1 2)\nend\nx += 1\nreturn x") == "1 2 4 ");
  BOOST_TEST(error_lines("t = {\n  a = 1\n  b = 2,\n  c = ,\n  d = 4,\n}\nx = = 1") == "3 4 7 ");
  BOOST_TEST(error_lines("print('a)\nprint('b\\q')\nprint(1x)\nprint(2)") == "1 2 3 ");
  BOOST_TEST(error_lines("while a != b do\n  g(1 2, function()\n    h()\n  end)\nend") == "1 2 ");
  BOOST_TEST(error_lines("function f()\n  return 1\n  x = 2\n  y = 3\nend\nbreak +") == "3 6 ");
  BOOST_TEST(error_lines("f()\nend\nlocal a <const> = 1\na = 2") == "2 4 ");
  BOOST_TEST(error_lines("def f(x)\n  local y = = x\n  g(y)\nend\n// if it's so\nf(") ==
             "1 2 5 6 ");
  BOOST_TEST(error_lines("do\n  if a then\n    return\n  while b do end\nend\nx = = 1") == "4 6 ");
  BOOST_TEST(error_lines("if a then\n  return 1\nelif b then\n  g()\nelse\nend") == "3 ");
  BOOST_TEST(error_lines("if a then\n  f()\nelif b then\n  g()\nend") == "3 ");
  BOOST_TEST(error_lines("x = = 1\nfunction f()\n  goto nowhere\nend") == "1 3 ");
}

BOOST_AUTO_TEST_CASE(nesting_is_limited_and_chains_are_not) {
  for (const char* opener : {"(", "{", "-", "a..", "a^", "function() return "}) {
    const std::string text = "x = " + repeated(opener + " "s, 100'000);
    BOOST_TEST(error_in(text).message == "C stack overflow", opener);
    BOOST_TEST(!parse_with_recovery(source_of("? " + text)).errors.empty());
  }
  for (const char* link : {" + a", " and a", " or a", " == a", ".a", "()", ":a()", "[1]"}) {
    BOOST_TEST(error_in("x = a" + repeated(link, 100'000)).message == "no error", link);
  }
  BOOST_TEST(error_in("if a then" + repeated(" elseif a then", 50'000) + " end").message ==
             "no error");
}

BOOST_AUTO_TEST_CASE(variables_are_limited) {
  BOOST_TEST(error_in(repeated("local a ", 200)).message == "no error");
  BOOST_TEST(message_for(repeated("local a ", 201)) ==
             "s:1: too many local variables (limit is 200) in main function");
  std::string outer = "local z";
  std::string inner = " function f() local y";
  std::string uses = "\nreturn function() return y, z";
  for (int index = 0; index < 127; ++index) {
    append_formatted(outer, ", a{}", index);
    append_formatted(inner, ", b{}", index);
    append_formatted(uses, ", a{0}, b{0}", index);
  }
  BOOST_TEST(message_for(outer + inner + uses + " end end") ==
             "s:2: too many upvalues (limit is 255) in function at line 2");
}

BOOST_AUTO_TEST_CASE(names_resolve_to_slots_upvalues_and_constants) {
  const ast::Chunk chunk = parse(source_of(R"(
    local k <const> = 2 ^ 3
    local a, b
    for i = 1, 2 do function t.u:m() return b, k, g, a end end)"));
  const ast::Block& body = *chunk.main->body;
  BOOST_TEST(statement<ast::Local>(body, 0).variables[0].constant->as<ast::FloatLiteral>().value ==
             8);
  BOOST_TEST(statement<ast::Local>(body, 1).variables[1].slot == 1);
  BOOST_TEST(statement<ast::NumericFor>(body, 2).variable->slot == 5);
  BOOST_TEST(chunk.main->slot_count == 6U);

  const ast::Function& method = *chunk.functions.at(1);
  BOOST_TEST(method.name == "t.u:m");
  std::string captures;
  for (const ast::Capture& each : method.captures) {
    append_formatted(captures, "{}={}{} ", each.name, each.from_slot ? "slot" : "up", each.index);
  }
  BOOST_TEST(captures == "b=slot1 _ENV=up0 a=slot0 ");
}

BOOST_AUTO_TEST_CASE(jumps_know_what_they_close) {
  const ast::Chunk chunk = parse(source_of(R"(
    while true do
      ::top:: local a
      do break end
      goto top goto last
      local b = function() return a end
      ::last::
    end)"));
  const ast::Block& loop = *statement<ast::While>(*chunk.main->body, 0).body;
  BOOST_TEST(statement<ast::Break>(*statement<ast::Do>(loop, 2).body, 0).needs_close);
  BOOST_TEST(statement<ast::Goto>(loop, 3).backward);
  BOOST_TEST(statement<ast::Goto>(loop, 3).needs_close);
  BOOST_TEST(statement<ast::Goto>(loop, 4).target->position == 6U);
  BOOST_TEST(statement<ast::Goto>(loop, 4).target->level == 0);
}

BOOST_AUTO_TEST_CASE(origins_are_named_as_in_lua) {
  BOOST_TEST(origin_in("return (x)") == "global x");
  BOOST_TEST(origin_in("local x return true and x") == "local x");
  BOOST_TEST(origin_in("return _ENV['x']") == "global x");
  BOOST_TEST(origin_in("local k <const> = 'a' return t[k]") == "field a");
  BOOST_TEST(origin_in("local k <const> = 'a' return k") == "constant a");
  BOOST_TEST(origin_in("return t[255]") == "field integer index");
  BOOST_TEST(origin_in("return t[256]") == "field ?");
  BOOST_TEST(origin_in("return a or b") == " ");
}

BOOST_AUTO_TEST_SUITE_END()

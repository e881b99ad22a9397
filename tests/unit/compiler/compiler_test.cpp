// The code that the compiler chooses, and its limits. What that code does when it runs is tested by
// tests/scripts.
#include "compiler/compiler.h"

#include <boost/test/unit_test.hpp>

#include "bytecode/listing.h"
#include "bytecode/verifier.h"
#include "support/diagnostic.h"
#include "support/format.h"
#include "syntax/parser.h"

namespace ember {
namespace {

Program compiled(std::string text) {
  Program program = compile(parse(std::make_shared<Source>(Source{"=test", std::move(text)})));
  verify(program);
  return program;
}

// The code of a function with parameters a, b and c and an upvalue `up`, less its final return.
std::string code_of(const std::string& body) {
  const Program program = compiled("local up return function(a, b, c) " + body + " end");
  const Prototype& function = program.main.children[0];
  std::string text;
  for (std::size_t offset = 0; offset + 1 < function.code.size(); ++offset) {
    text += (offset == 0 ? "" : "; ") + format_instruction(program, function, offset);
  }
  const auto both_blank = [](char left, char right) { return left == ' ' && right == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both_blank), text.end());
  return text;
}

std::string repeated(std::string_view pattern, int count) {
  std::string text;
  for (int index = 0; index < count; ++index) append_formatted(text, fmt::runtime(pattern), index);
  return text;
}

BOOST_AUTO_TEST_SUITE(compiler)

BOOST_AUTO_TEST_CASE(uses_variables_and_constants_where_they_are) {
  BOOST_TEST(code_of("a = b + 1") == "add r0, r1, 1");
  BOOST_TEST(code_of("a = a.x.y") == R"(get r3, r0, "x"; get r0, r3, "y")");
  BOOST_TEST(code_of("a[1] = 'x'") == R"(set r0, 1, "x")");
  BOOST_TEST(code_of("return b, c") == "return_values r1, 2");
  BOOST_TEST(code_of("a.x, a.y = b, 2") == R"(set r0, "y", 2; set r0, "x", r1)");
  BOOST_TEST(code_of("local k <const> = 4 a = a * k") == "multiply r0, r0, 4");
}

BOOST_AUTO_TEST_CASE(folds_only_numbers_and_only_what_cannot_fail) {
  BOOST_TEST(code_of("a = 2 ^ 3 + -1") == "move r0, 7.0");
  BOOST_TEST(code_of("a = -0.0 b = 0.0 c = 0") == "move r0, -0.0; move r1, 0.0; move r2, 0");
  BOOST_TEST(code_of("a = 1 // 0") == "floor_divide r0, 1, 0");
  BOOST_TEST(code_of("a = 1.5 | 1") == "bit_or r0, 1.5, 1");
  BOOST_TEST(code_of("a = '1' + 1") == R"(add r0, "1", 1)");
  BOOST_TEST(compiled("return 1 + 2 + 3").main.constants.size() == 1);
}

BOOST_AUTO_TEST_CASE(compiles_conditions_to_jumps) {
  BOOST_TEST(code_of("if not (a > b) and c then a = 1 end") ==
             "if_less r1, r0, L3; if_false r2, L3; move r0, 1");
  BOOST_TEST(code_of("while true do if a then break end b = 1 end") ==
             "if_true r0, L3; move r1, 1; loop L0");
  BOOST_TEST(code_of("while a do if b then c = 1 else c = 2 end end") ==
             "if_false r0, L6; if_false r1, L4; move r2, 1; loop L0; move r2, 2; loop L0");
  BOOST_TEST(code_of("return a == b") ==
             "if_equal r0, r1, L3; move r3, false; return_values r3, 1; move r3, true; "
             "return_values r3, 1");
}

BOOST_AUTO_TEST_CASE(writes_a_variable_only_after_its_last_read) {
  BOOST_TEST(code_of("a = a or 5") == "if_true r0, L2; move r0, 5");
  BOOST_TEST(code_of("a = b and a c = 1") == "if_true r1, L3; move r0, r1; jump L3; move r2, 1");
  BOOST_TEST(code_of("a = {a}") ==
             "new_table r3, 1, 0; move r4, r0; init_items r3, 1, 0; move r0, r3");
  BOOST_TEST(code_of("a, b = b, a") == "move r3, r1; move r1, r0; move r0, r3");
  BOOST_TEST(code_of("a[b], b = 1, 2") == "move r3, r1; move r1, 2; set r0, r3, 1");
}

BOOST_AUTO_TEST_CASE(reads_an_upvalue_table_last) {
  BOOST_TEST(code_of("up.x = a()") ==
             R"(move r3, r0; call r3, 0, 1; get_upvalue r4, u0; set r4, "x", r3)");
  BOOST_TEST(code_of("up.x, up = a, b") ==
             R"(get_upvalue r3, u0; set_upvalue u0, r1; set r3, "x", r0)");
}

BOOST_AUTO_TEST_CASE(closes_only_what_is_open) {
  BOOST_TEST(code_of("do local x = 1 end") == "move r3, 1");
  BOOST_TEST(code_of("do local function f() f() end end") == "closure r3, f2; close r3");
  BOOST_TEST(code_of("return a()") == "move r3, r0; tail_call r3, 0");
  BOOST_TEST(code_of("local x <close> = a return b()") ==
             "move r3, r0; mark_close r3; move r4, r1; call r4, 0, all; return_values r4, all");
}

BOOST_AUTO_TEST_CASE(records_lines_and_origins) {
  const Program program = compiled("local t\nreturn 1\n+\nt.x\n");
  const Prototype& main = program.main;
  BOOST_REQUIRE(main.code[2].opcode == Opcode::add);
  BOOST_TEST(main.spans[1].line == 4);
  BOOST_TEST(main.spans[2].line == 3);
  BOOST_REQUIRE(main.origins.size() == 2);
  const OperandOrigin& origin = main.origins[1];
  BOOST_TEST((origin.offset == 2 && origin.operand == 1 && origin.kind == OriginKind::field));
  BOOST_TEST(program.strings[static_cast<std::size_t>(origin.name)] == "x");
  BOOST_TEST(program.source->text->substr(origin.span.begin, 3) == "t.x");
}

BOOST_AUTO_TEST_CASE(compiles_generated_code) {
  const Program table = compiled("return {" + repeated("({}),", 100'000) + "}");
  BOOST_TEST(table.main.constants.size() == 100'000);
  BOOST_TEST(table.main.register_count == 51);
  for (const char* term : {" + x", " and x", " or x", " == x", ".x", "()"}) {
    BOOST_TEST(compiled("local x return x" + repeated(term, 10'000)).main.register_count <= 2);
  }
  const Program chain =
      compiled("if x then " + repeated("elseif x == {} then x = 1 ", 10'000) + "end");
  BOOST_TEST(chain.main.code.size() > 30'000);
}

BOOST_AUTO_TEST_CASE(refuses_too_many_registers) {
  BOOST_TEST(compiled("f(1" + repeated(",1", 253) + ")").main.register_count == 255);
  BOOST_CHECK_EXCEPTION(compiled("f(1" + repeated(",1", 254) + ")"), DiagnosticError,
                        [](const DiagnosticError& error) {
                          return error.diagnostic.kind == DiagnosticKind::syntax &&
                                 error.diagnostic.message.find("too many registers") !=
                                     std::string::npos;
                        });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

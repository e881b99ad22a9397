// What the verifier and the listing reader refuse, and where they point.
#include "bytecode/verifier.h"

#include <boost/test/unit_test.hpp>

#include "bytecode/bytecode_stream.h"
#include "bytecode/flow.h"

namespace ember {
namespace {

// A slash separates lines, and a star marks the line that must be blamed.
std::string listing_of(std::string lines) {
  std::replace(lines.begin(), lines.end(), '/', '\n');
  std::erase(lines, '*');
  return "ember bytecode v1\n" + lines + "\n.end\n";
}

Program assembled(const std::string& lines) { return load_bytecode(listing_of(lines), "=listing"); }

void check_refused(const std::string& lines, std::string_view reason) {
  BOOST_TEST_CONTEXT(lines) {
    try {
      assembled(lines);
      BOOST_ERROR("accepted");
    } catch (const DiagnosticError& error) {
      const Diagnostic& diagnostic = error.diagnostic;
      const std::string before = lines.substr(0, lines.find('*'));
      BOOST_TEST((diagnostic.kind == DiagnosticKind::damaged_stream));
      BOOST_TEST(diagnostic.message.find(reason) != std::string::npos, diagnostic.message);
      BOOST_TEST(diagnostic.location.span.line ==
                 2 + std::count(before.begin(), before.end(), '/'));
    }
  }
}

BOOST_AUTO_TEST_SUITE(verifier)

BOOST_AUTO_TEST_CASE(operands_stay_in_range) {
  for (const char* code : {"move r4, 1", "add r0, r0, r4", "clear r2, 3", "method r3, r0, 'm'",
                           "call r0, 4, 0", "call r0, 0, 5", "concatenate r3, 2", "varargs r1, 4",
                           "init_items r0, 4, 0", "for_prepare r1, end", "each_prepare r0, end",
                           "return_values r2, 3", "clear r1, 2147483647"}) {
    check_refused(
        std::string(".function varargs registers 4/*") + code + "/end: return_values r0, 0",
        "has 4 registers");
  }
  check_refused("*get_upvalue r0, u1/return_values r0, 0", "no such upvalue");
  check_refused("*clear r0, 0/return_values r0, 0", "at least 1");
  check_refused("*concatenate r0, 1/return_values r0, 0", "at least 2");
  check_refused("new_table r0, 0, 0/*init_field r0, 1, 1/return_values r0, 0", "must be a string");
  check_refused(".function/*varargs r0, 1/return_values r0, 0", "does not take varargs");
  check_refused("*== main ==/.function parameters 2 registers 1/return_values r0, 0",
                "more parameters");
  check_refused("return_values r0, 0/*== f ==/.upvalue u0 from u1/return_values r0, 0",
                "no upvalue 1");
}

BOOST_AUTO_TEST_CASE(control_stays_inside) {
  check_refused("*move r0, 1", "runs off the end");
  check_refused("top:/*jump top", "can jump backward");
  check_refused("*jump end/end:", "past the end");
  check_refused("*loop end/end: return_values r0, 0", "only jump backward");
  check_refused("*each_prepare r0, end/end: return_values r0, 0", "must jump to an each_call");
  check_refused("*each_call r0, 1/return_values r0, 0", "must follow each_call");
  check_refused("top: *each_loop r0, top/return_values r0, 0", "lands on an each_loop");
  check_refused("top: clear r0, 7/*each_loop r0, top/return_values r0, 0", "just before each_loop");
}

BOOST_AUTO_TEST_CASE(all_values_are_taken_at_once) {
  check_refused("*varargs r0, all/return_values r0, 0", "must take `all`");
  check_refused("*return_values r0, all", "must produce `all`");
  check_refused("varargs r0, all/*tail_call r0, all", "start above");
  check_refused("*jump end/varargs r0, all/end: return_values r0, all", "a jump lands");
}

BOOST_AUTO_TEST_CASE(registers_are_written_before_they_are_read) {
  const std::string reason = "r1 may hold no value";
  check_refused("*move r0, r1/return_values r0, 0", reason);
  check_refused("clear r0, 1/if_true r0, end/move r1, 1/end: *return_values r1, 1", reason);
  check_refused("clear r0, 2/call r0, 0, 1/*return_values r0, 2", reason);
  check_refused("clear r0, 2/top: *negate r0, r1/new_table r0, 0, 0/loop top", reason);
  check_refused("clear r0, 1/varargs r2, all/*tail_call r0, all", reason);
  check_refused("clear r0, 3/for_prepare r0, end/top: for_loop r0, top/end: *return_values r3, 1",
                "r3 may");
  check_refused(
      "*closure r1, f/return_values r0, 0/== f ==/.upvalue u0 from r0/return_values r0, 0",
      "may hold no value");
}

BOOST_AUTO_TEST_CASE(open_registers_are_not_given_up) {
  const std::string child = "/return_values r0, 0/== f ==/.upvalue u0 from r1/return_values r0, 0";
  for (const char* code : {"call r1, 0, 0", "concatenate r0, 2", "new_table r0, 0, 0"}) {
    check_refused(std::string("clear r0, 2/closure r2, f/*") + code + child, "may be captured");
    BOOST_CHECK_NO_THROW(
        assembled(std::string("clear r0, 2/closure r2, f/close r1/") + code + child));
  }
  check_refused("top: clear r0, 2/*call r1, 0, 1/closure r2, f/loop top" + child,
                "may be captured");
  check_refused("clear r0, 2/*closure r0, f" + child, "that it discards");
  check_refused("clear r0, 1/top: *mark_close r0/loop top", "already be waiting");
  check_refused("clear r0, 2/mark_close r0/*tail_call r1, 0", "waiting to be closed");
}

BOOST_AUTO_TEST_CASE(tangled_jumps_cannot_make_it_slow) {
  // Each link captures one more register, and reaches the long body only through all before it.
  const auto tangle = [](int links) {
    std::string code = "clear r0, 100/L0: jump body/";
    std::string children;
    for (int link = 1; link < links; ++link) {
      code += formatted("L{0}: closure r100, f{0}/loop L{1}/", link, link - 1);
      children += formatted("/== f{0} ==/.upvalue u0 from r{0}/return_values r0, 0", link);
    }
    code += "body:/";
    for (int count = 0; count < 2000; ++count) code += "move r0, 1/";
    return code + "return_values r0, 0" + children;
  };
  BOOST_CHECK_NO_THROW(assembled(tangle(10)));
  BOOST_CHECK_EXCEPTION(assembled(tangle(90)), DiagnosticError, [](const DiagnosticError& error) {
    return error.diagnostic.message.find("too tangled") != std::string::npos;
  });
}

BOOST_AUTO_TEST_CASE(finds_open_registers) {
  BOOST_TEST(find_open_registers(assembled("return_values r0, 0").main).empty());
  const auto open = find_open_registers(
      assembled(
          "clear r0, 2/mark_close r0/top: if_true r0, end/closure r2, f/loop top/end: close r1/"
          "return_values r0, 0/== f ==/.upvalue u0 from r1/return_values r0, 0")
          .main);
  BOOST_TEST((open[1].to_close.none() && open[2].captured == 0b10));
  BOOST_TEST((open[6].to_close == 0b1 && open[6].captured.none()));
}

BOOST_AUTO_TEST_CASE(debug_details_are_consistent) {
  const Program good = assembled("0 1 move r0, 'x'/1 return_values r0, 1/.local x 1-2");
  const auto refuses = [&](auto damage) {
    Program program = good;
    damage(program.main);
    return find_fault(program).has_value();
  };
  BOOST_TEST(!refuses([](Prototype&) {}));
  BOOST_TEST(refuses([](Prototype& main) { main.spans.pop_back(); }));
  BOOST_TEST(refuses([](Prototype& main) { main.spans[0].begin = 1; }));
  BOOST_TEST(refuses([](Prototype& main) { main.constants[0] = StringIndex{1}; }));
  BOOST_TEST(refuses([](Prototype& main) { main.locals = {{"x", 0, 2}, {"y", 1, 2}}; }));
  BOOST_TEST(refuses([](Prototype& main) { main.locals = {{"x", 0, 3}}; }));
  BOOST_TEST(refuses([](Prototype& main) { main.origins.emplace_back().offset = 2; }));
}

BOOST_AUTO_TEST_CASE(mistakes_in_a_listing_are_pointed_at) {
  check_refused("move r0, 1/*mvoe r1, 2", "unknown instruction");
  check_refused("*move 1, r0", "expected a register");
  check_refused("*move r0", "expected a register or a constant");
  check_refused("*move r0, 1, 2", "expected the end of the line");
  check_refused("*jump nowhere", "no label");
  check_refused("a:/*a:", "already has");
  check_refused("*closure r0, g/return_values r0, 0", "no function");
  check_refused("*closure r0, main/return_values r0, 0", "not directly inside");
  std::string nested = "== 0 ==/return_values r0, 0";
  for (int depth = 1; depth <= max_function_depth; ++depth) {
    nested += formatted("/{}== {} ==/.function in {}/return_values r0, 0",
                        depth == max_function_depth ? "*" : "", depth, depth - 1);
  }
  check_refused(nested, "too deeply");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

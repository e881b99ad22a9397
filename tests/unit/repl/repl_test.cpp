// The REPL, driven through the library with no terminal.
#include "repl/repl.h"

#include <boost/test/unit_test.hpp>
#include <map>
#include <stdexcept>

#include "bytecode/prototype.h"
#include "engine/session.h"
#include "runtime/native.h"

namespace ember {
namespace {

SessionOptions small_budgets() {
  SessionOptions options;
  options.budgets.instructions = 1'000'000;
  return options;
}

struct Typist : ReplHost {
  Typist() {
    repl.session().library_options().output = [this](std::string_view text) { screen += text; };
  }

  void write(std::string_view text) override { screen += text; }
  std::string edit(std::string_view text) override {
    return std::string(text) + appended_by_editor;
  }
  std::string read_file(const std::string& path) override { return files.at(path); }
  void write_file(const std::string& path, std::string_view text) override { files[path] = text; }
  void compiled(Program& program) override {
    if (miscompiles) turn_additions_into_subtractions(program.main);
  }

  static void turn_additions_into_subtractions(Prototype& function) {
    for (Instruction& instruction : function.code) {
      if (instruction.opcode == Opcode::add) instruction.opcode = Opcode::subtract;
    }
    for (Prototype& child : function.children) turn_additions_into_subtractions(child);
  }

  // Returns what the lines printed.
  std::string type(std::string_view lines) {
    for (std::size_t end = 0; end != std::string_view::npos; lines.remove_prefix(end + 1)) {
      end = lines.find('\n');
      repl.feed(lines.substr(0, end));
    }
    return std::exchange(screen, {});
  }

  std::string completions(std::string_view line) {
    std::string names;
    for (const std::string& name : repl.complete(line).names) names += name + " ";
    return names;
  }

  std::string screen;
  std::string appended_by_editor;
  std::map<std::string, std::string> files;
  bool miscompiles = false;
  Repl repl{*this, small_budgets()};
};

#define CHECK_PRINTS(lines, expected) BOOST_CHECK_EQUAL(type(lines), expected)
#define CHECK_SHOWS(lines, part)                                                      \
  do {                                                                                \
    const std::string printed = type(lines);                                          \
    BOOST_CHECK_MESSAGE(printed.find(part) != std::string::npos, "got: " << printed); \
  } while (false)

BOOST_FIXTURE_TEST_SUITE(repl, Typist)

BOOST_AUTO_TEST_CASE(an_entry_is_an_expression_or_statements) {
  CHECK_PRINTS("1 + 1\nx = 3\nx, nil, 'a'\nprint(x)\n-- nothing\n.5", "2\n3\tnil\ta\n3\n0.5\n");
  CHECK_PRINTS("y = 4 math.max(x, y)", "4\n");
  CHECK_PRINTS("1 +\n2", "3\n");
  CHECK_PRINTS("= 7", "7\n");
  CHECK_SHOWS("quit", "`.exit`");
}

BOOST_AUTO_TEST_CASE(locals_persist_as_they_would_in_one_chunk) {
  type("local x = 1\nfunction get() return x end");
  CHECK_PRINTS("x = 2\nget(), _G.x", "2\tnil\n");
  CHECK_PRINTS("local x = x + 10\nx, get()", "12\t2\n");
  CHECK_PRINTS("local k <const> = 5\nlocal function twice() return k * 2 end\ntwice()", "10\n");
  CHECK_SHOWS("k = 6", "attempt to assign to const variable 'k'");
  CHECK_SHOWS("local kept = 7 error('late')", "late");
  CHECK_PRINTS("kept", "7\n");
  CHECK_PRINTS("do local inner = 1 end\ninner", "nil\n");
  for (int index = 0; index < 300; ++index) type("local v" + std::to_string(index) + " = 1");
  CHECK_PRINTS("v0 + v299", "2\n");
}

BOOST_AUTO_TEST_CASE(hot_code_sees_a_later_assignment_to_a_local) {
  type(
      "local step = 1\nfunction sum() local n = 0 for i = 1, 50000 do n = n + step end return n "
      "end");
  CHECK_PRINTS("sum()\nstep = 2\nsum()", "50000\n100000\n");
}

BOOST_AUTO_TEST_CASE(only_input_that_ran_out_continues) {
  for (const char* line : {"function f()", "x = [[", "--[[", "{1,", "local", "s = 'a\\"}) {
    CHECK_PRINTS(line, "");
    BOOST_CHECK_EQUAL(repl.prompt(), ">> ");
    repl.discard_pending_input();
  }
  for (const char* line : {"function f(]", "x = \"open", "1 + ]", "break"}) {
    CHECK_SHOWS(line, "error: ");
    BOOST_CHECK_EQUAL(repl.prompt(), "> ");
  }
  CHECK_SHOWS("x = [[" + std::string(2000, '\n'), "grew too long");
  CHECK_PRINTS("(math\n.maxinteger)", "9223372036854775807\n");
}

BOOST_AUTO_TEST_CASE(tables_print_by_content) {
  CHECK_PRINTS("{1, 'a\\n', {}, x = 1.0, ['b c'] = true}",
               "{1, \"a\\n\", {}, x = 1.0, [\"b c\"] = true}\n");
  CHECK_PRINTS("t = {} t.me = t\n{t, t}", "{{me = <cycle>}, {me = <cycle>}}\n");
  CHECK_PRINTS("{setmetatable({}, {__tostring = function() return 'P' end})}", "{P}\n");
  CHECK_SHOWS("big = {} for i = 1, 1e5 do big[i] = i end\nbig", "50, ... (100,000 items)");
  BOOST_CHECK_LT(type("d = {} for i = 1, 1e4 do d = {d, d, d, d, d} end\nd").size(), 20'000U);
  CHECK_PRINTS("'\\27[2J'", "\\x1B[2J\n");
}

BOOST_AUTO_TEST_CASE(a_traceback_names_each_entry_until_its_text_is_evicted) {
  type("function f() return nil + 1 end");
  CHECK_SHOWS("f()", "<repl:1>:1: in function 'f'\n  <repl:2>:1: in main chunk");
  for (int count = 0; count < 1000; ++count) type("x = 1");
  CHECK_SHOWS("f()", "location unavailable");
}

BOOST_AUTO_TEST_CASE(budgets_reset_and_state_persists) {
  CHECK_PRINTS("x = 10\nwhile true do end\nx * 2",
               "error: instruction budget exhausted\n"
               "help: raise it with `.limits instructions=1e9`\n20\n");
  CHECK_PRINTS(".limits memory=4M instructions=none",
               "instructions: none  memory: 4,194,304  depth: 200,000\n");
  CHECK_SHOWS(".limits depth=deep", "not a value for depth");
  for (const char* declaration : {"big = nil", "local big"}) {
    type(declaration);
    for (int round = 0; round < 5; ++round) {
      CHECK_SHOWS("while true do big = {big} end", "memory budget exhausted");
    }
    CHECK_PRINTS("big = nil\n#('x'):rep(1e6)", "1000000\n");
  }
}

BOOST_AUTO_TEST_CASE(nothing_but_exit_ends_it) {
  State& state = repl.session().state();
  const NativeFunction throws = [](NativeCall) -> Outcome {
    throw std::runtime_error("host broke");
  };
  state.globals->set_named(state, "host", new_native(state, throws, "host"));
  CHECK_SHOWS("host()", "host broke");
  CHECK_SHOWS(".load absent", "error: ");
  CHECK_SHOWS(std::string("return\xFF\xFE\0", 9), "error: ");
  CHECK_SHOWS(std::string(1 << 20, '('), "error: ");
  CHECK_PRINTS("#'" + std::string(1 << 20, 'x') + "'", "1048576\n");
  CHECK_SHOWS("setmetatable({}, {__tostring = function() while true do end end})", "budget");
  CHECK_SHOWS(".hlep", "did you mean `.help`?");
  BOOST_CHECK(!repl.exit_status());
  type("os.exit(3)");
  BOOST_CHECK(repl.exit_status() == 3);
}

BOOST_AUTO_TEST_CASE(interp_compares_without_changing_anything) {
  type("local n = 0\nfunction c() n = n + 1 return n end");
  CHECK_PRINTS(".interp c()\n.interp c()\nc()",
               "1 (both backends agree)\n1 (both backends agree)\n1\n");
  CHECK_PRINTS(".interp print(1), {n}", "1\nnil\t{1} (both backends agree)\n");
  CHECK_SHOWS(".interp nil + 1", "both failed: runtime\n");
  CHECK_PRINTS(".interp while true do end", "both failed: instruction_budget\n");
}

BOOST_AUTO_TEST_CASE(interp_finds_a_fault_planted_in_the_compiler) {
  type("a = 5");
  miscompiles = true;
  CHECK_PRINTS(".interp a + 1", "DIVERGENCE\n  vm:     4\n  walker: 6\n");
  type("function next_one(n) return n + 1 end");
  miscompiles = false;
  CHECK_SHOWS(".interp next_one(1)", "DIVERGENCE");
  CHECK_SHOWS(".interp {{{{{{{{next_one(1)}}}}}}}}", "DIVERGENCE");
  CHECK_SHOWS(".interp print(next_one(1))", "DIVERGENCE");
  CHECK_SHOWS(".interp b = next_one(1)", "DIVERGENCE");
  CHECK_SHOWS(".interp coroutine.wrap(next_one)(1)", "DIVERGENCE");
  CHECK_SHOWS(".interp ('1'):gsub('.', next_one)", "DIVERGENCE");
}

BOOST_AUTO_TEST_CASE(commands_show_each_representation_and_the_heap) {
  type("local x = 2\ny = {}\nfunction double(n) return n * 2 end\nfor i = 1, 1e4 do double(i) end");
  CHECK_SHOWS(".tokens x + 1", "symbol  +");
  CHECK_SHOWS(".ast x + 1", "return");
  CHECK_SHOWS(".disasm x + 1", "get_upvalue");
  CHECK_SHOWS(".trace double(x)", "multiply");
  CHECK_PRINTS("double(x)", "4\n");
  CHECK_SHOWS(".stats", " / 1,000,000  allocations: ");
  CHECK_SHOWS(".heap", "\ntable ");
  CHECK_SHOWS(".globals", "local x = 2\n");
  CHECK_SHOWS("setmetatable({}, {__gc = function() print 'gone' end})\n.gc", "gone\nfreed ");
  CHECK_SHOWS(".help", ".interp CODE");
  CHECK_SHOWS(".ast", ".ast takes CODE");
}

BOOST_AUTO_TEST_CASE(edit_takes_the_pending_or_the_last_entry) {
  appended_by_editor = "+ 1)";
  CHECK_PRINTS("(1\n.edit", "2\n");
  appended_by_editor = "* 10";
  CHECK_PRINTS(".edit", "20\n");
}

BOOST_AUTO_TEST_CASE(a_saved_session_runs_as_a_script) {
  files["library"] = "\xEF\xBB\xBF#!/usr/bin/env ember\r\nlocal base = 40\r\nreturn 'loaded'";
  type(".load library\nerror('left out')\nbase + 1 -- why\n(print)('call')\nreturn 1, 2;");
  type("::again::\n::again::");
  for (int count = 0; count < 400; ++count) type("local base = base + 1");
  type("print(base)\n.save session");
  Typist other;
  other.files = files;
  BOOST_CHECK_EQUAL(other.type(".load session"), "loaded\n41\ncall\n1\t2\n440\n");
}

BOOST_AUTO_TEST_CASE(completion_runs_no_script_code) {
  type("local stack = setmetatable({size = 0}, {__index = {push = print, pop = print}})");
  type("trap = setmetatable({}, {__index = function() print 'ran' end})\nword = 'a'");
  BOOST_CHECK_EQUAL(completions("x = st"), "stack string ");
  BOOST_CHECK_EQUAL(completions("fun"), "function ");
  BOOST_CHECK_EQUAL(completions("stack."), "pop push size ");
  BOOST_CHECK_EQUAL(completions("stack:"), "pop push ");
  BOOST_CHECK_EQUAL(completions("f(_G.math.fl"), "floor ");
  BOOST_CHECK_EQUAL(completions("word:up"), "upper ");
  BOOST_CHECK_EQUAL(completions("'a'..wo"), "word ");
  BOOST_CHECK_EQUAL(completions(".he"), ".heap .help ");
  BOOST_CHECK_EQUAL(completions("trap.a.") + screen, "");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

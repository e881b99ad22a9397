// The two forms of bytecode lose nothing, survive damage, and keep opening what was stored.
#include <boost/test/unit_test.hpp>
#include <cstring>
#include <fstream>
#include <random>

#include "bytecode/bytecode_stream.h"
#include "bytecode/graph.h"
#include "compiler/compiler.h"
#include "syntax/parser.h"

namespace ember {
namespace {

std::string project_file(const std::string& path) {
  std::ifstream file(EMBER_SOURCE_DIRECTORY "/" + path, std::ios::binary);
  BOOST_REQUIRE_MESSAGE(file.is_open(), path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Program compiled(std::string text) {
  return compile(parse(std::make_shared<Source>(Source{"@test.lua", std::move(text)})));
}

std::string written(const Program& program, StreamForm form, bool strip = false) {
  std::string bytes;
  StreamWriter writer(bytes, form, strip);
  write_bytecode(writer, program);
  return bytes;
}

std::string listed(const Program& program) { return written(program, StreamForm::text); }
Program loaded(const std::string& bytes) { return load_bytecode(bytes, "=dump"); }
bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != text.npos;
}

// Random programs that need only compile. In a pattern, E stands for an expression and B for a
// block.
class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string program() { return expand("local a, b, c = ... B B B", 5); }

private:
  std::string expand(std::string_view pattern, int depth) {
    static constexpr std::array leaves{"a",
                                       "b",
                                       "c",
                                       "g",
                                       "...",
                                       "nil",
                                       "true",
                                       "1",
                                       "1.0",
                                       "-0.0",
                                       "0/0",
                                       "1e999",
                                       "0x8000000000000000",
                                       R"("\0\255\n;\"é")"};
    static constexpr std::array expressions{"(E)",
                                            "E + E",
                                            "E & E",
                                            "E .. E",
                                            "E < E",
                                            "E ~= E",
                                            "E and E",
                                            "E or E",
                                            "not E",
                                            "- E",
                                            "#E",
                                            "(E).x",
                                            "a[E]",
                                            "g(E, E)",
                                            "b:m(E)",
                                            "{E, x = E, [E] = E, E}",
                                            "function(b, ...) B end"};
    static constexpr std::array statements{"B B",
                                           "B\nB",
                                           "local a, c = E",
                                           "local b <close> = E local b",
                                           "a = E",
                                           "a[b], b, g = E, E",
                                           "c.x, c = E, E",
                                           "g(E)",
                                           "if E then B elseif E then B else B end",
                                           "while E do B if E then break end B end",
                                           "repeat B until E",
                                           "for a = E, E do B end",
                                           "for b, c in E do B if E then B break end end",
                                           "do return E, E end",
                                           "do return g(E) end",
                                           "local function c(...) B end",
                                           "do ::@:: B if E then B goto @ end end",
                                           "do do B if E then goto @ end B end ::@:: end"};
    const auto pick = [&](const auto& choices) {
      return expand(choices[random_() % choices.size()], depth - 1);
    };
    const std::string label = formatted("label{}", ++labels_);
    std::string text;
    for (const char symbol : pattern) {
      if (symbol == 'E') {
        text += depth <= 0 || random_() % 2 == 0 ? pick(leaves) : pick(expressions);
      } else if (symbol == 'B') {
        text += depth <= 0 ? "" : pick(statements) + ";";
      } else {
        text += symbol == '@' ? label : std::string(1, symbol);
      }
    }
    return text;
  }

  std::mt19937 random_;
  int labels_ = 0;
};

BOOST_AUTO_TEST_SUITE(bytecode_formats)

BOOST_AUTO_TEST_CASE(random_programs_verify_and_round_trip) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    const Program program = compiled(Generator(seed).program());
    for (const bool strip : {false, true}) {
      const std::string text = written(program, StreamForm::text, strip);
      BOOST_REQUIRE(listed(loaded(written(program, StreamForm::binary, strip))) == text);
      BOOST_REQUIRE(listed(loaded(written(loaded(text), StreamForm::binary))) == text);
    }
  }
}

BOOST_AUTO_TEST_CASE(damage_is_refused_or_harmless) {
  std::mt19937 random(1);
  const Program program = compiled(project_file("tests/samples/bytecode.lua"));
  const std::string binary = dump_function(program, program.main, false);
  int refused = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string bytes = round % 2 == 0 ? binary : listed(program);
    bytes[random() % bytes.size()] = static_cast<char>(random() % (round % 2 == 0 ? 256 : 128));
    if (round % 2 == 0) {
      // Without right checksums, the damage would never reach the body's reader.
      using namespace framing;
      const std::size_t body = binary_header_size + block_header_size;
      const std::uint32_t first =
          checksum(0, bytes.substr(body, bytes.size() - body - block_header_size));
      const std::uint32_t last = checksum(first, {});
      std::memcpy(&bytes[body - sizeof first], &first, sizeof first);
      std::memcpy(&bytes[bytes.size() - sizeof last], &last, sizeof last);
    }
    std::string text;
    try {
      text = listed(loaded(bytes));
    } catch (const DiagnosticError&) {
      ++refused;
      continue;
    }
    BOOST_REQUIRE(listed(loaded(written(loaded(text), StreamForm::binary))) ==
                  listed(loaded(text)));
  }
  BOOST_TEST((refused > 1000 && refused < 3800), refused);
  for (std::size_t size = 0; size < binary.size(); ++size) {
    BOOST_CHECK_THROW(loaded(binary.substr(0, size)), DiagnosticError);
  }
}

BOOST_AUTO_TEST_CASE(details_follow_their_instructions_through_edits) {
  std::string text = listed(compiled("local x = 1\nlocal y = 2\nreturn x.field"));
  text.insert(text.find("0001 "), "clear r2, 1\nclear r2, 1\n");
  const Prototype main = loaded(text).main;
  BOOST_TEST(main.origins.at(0).offset == 4);
  BOOST_TEST(main.spans[4].line == 3);
  BOOST_TEST(main.locals.at(1).first_offset == 4);
}

BOOST_AUTO_TEST_CASE(stripping_leaves_no_names) {
  const Program program =
      compiled("local secret = 1\nlocal function hidden() return secret + 1 end");
  for (const std::string& bytes :
       {written(program, StreamForm::text, true), written(program, StreamForm::binary, true),
        dump_function(program, program.main, true)}) {
    BOOST_TEST((!contains(bytes, "secret") && !contains(bytes, "hidden")));
  }
  BOOST_TEST(loaded(written(program, StreamForm::binary, true)).main.spans.at(1).line == 2);
  BOOST_TEST(loaded(dump_function(program, program.main, true)).main.spans.empty());
}

BOOST_AUTO_TEST_CASE(a_dump_holds_one_function) {
  const Program program =
      compiled("local a, b = 'outer' return function() return b, a, 'inner' end");
  const std::string bytes = dump_function(program, program.main.children[0], false);
  BOOST_TEST((bytes[0] == 27 && !contains(bytes, "outer")));
  const Program inner = loaded(bytes);
  BOOST_TEST(inner.main.captures.at(1).name == "a");
  BOOST_TEST(inner.strings == std::vector<std::string>{"inner"});
}

// These files are never regenerated: they stand for what users have stored.
BOOST_AUTO_TEST_CASE(version_1_still_opens) {
  const std::string text = project_file("tests/samples/bytecode-v1.txt");
  const Program program = loaded(project_file("tests/samples/bytecode-v1.embc"));
  BOOST_TEST(listed(program) == listed(loaded(text)));
  BOOST_TEST(*program.source->text == project_file("tests/samples/bytecode.lua"));
  for (std::size_t number = 0; number <= static_cast<std::size_t>(Opcode::close); ++number) {
    const std::string_view name = opcode_descriptions[number].name;
    BOOST_TEST(contains(text, formatted("  {} ", name)), name);
  }
}

BOOST_AUTO_TEST_CASE(the_graph_has_blocks_and_escapes_text) {
  const std::string dot = control_flow_graph(compiled(R"(while x do x = '"&amp;\\N' end)"));
  for (const char* edge : {"f0_0 -> f0_2", "f0_0 -> f0_4", "f0_2 -> f0_0"})
    BOOST_TEST(contains(dot, edge));
  BOOST_TEST(!contains(dot, "f0_2 -> f0_4"));
  BOOST_TEST(contains(dot, R"(\"\\\"&amp;amp;\\\\N\"\l")"), dot);
}

BOOST_AUTO_TEST_CASE(the_opcode_reference_is_current) {
  constexpr std::array kinds{"",        "register", "register", "register", "value", "constant",
                             "upvalue", "function", "number",   "count",    "label", "label"};
  std::string table = "| number | instruction | operands | effect |\n|---|---|---|---|\n";
  for (std::size_t number = 0; number < opcode_descriptions.size(); ++number) {
    const OpcodeDescription& opcode = opcode_descriptions[number];
    std::string operands;
    for (std::size_t index = 0; index < opcode.operands.size(); ++index) {
      if (opcode.operands[index] == OperandKind::unused) continue;
      append_formatted(operands, "{}{} {}", operands.empty() ? "" : ", ", "ABC"[index],
                       kinds.at(static_cast<std::size_t>(opcode.operands[index])));
    }
    std::string effect;
    for (const char byte : opcode.summary) {
      if (byte == '|' || byte == '*' || byte == '<' || byte == '~') effect += '\\';
      if (byte == '(' && effect.ends_with(']')) effect += '\\';
      effect += byte;
    }
    append_formatted(table, "| {} | `{}` | {} | {} |\n", number, opcode.name, operands, effect);
  }
  BOOST_TEST(contains(project_file("share/doc/formats-bytecode.md"), table),
             "share/doc/formats-bytecode.md should have this table:\n"
                 << table);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

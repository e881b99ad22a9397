// Token and tree streams: round trips, damage, text written by hand, and the manual's tables.
#include <boost/test/unit_test.hpp>

#include <fstream>
#include <iterator>
#include <random>
#include <set>
#include <string>

#include "support/format.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/token_stream.h"
#include "syntax/parser.h"

using namespace ember;

namespace {

constexpr std::array forms = {StreamForm::text, StreamForm::binary, StreamForm::json};

// Fills in a pattern's E (expression), S (statement) and B (random bytes in a string).
class Programs {
public:
  explicit Programs(unsigned seed) : random_(seed) {}

  std::string next() { return expand("S S S return E", 4); }

private:
  std::string expand(std::string_view pattern, int depth) {
    static constexpr std::array leaves = {"nil",
                                          "true",
                                          "false",
                                          "x",
                                          "1",
                                          "1.0",
                                          "0.1",
                                          "1e100",
                                          "1e999",
                                          "5e-324",
                                          "'B'",
                                          "\"+\"",
                                          "0x8000000000000000",
                                          "[[\r\n\xFF;@]]"};
    static constexpr std::array expressions = {
        "E + E * E",     "E < E",
        "E and E or E",  "E .. E",
        "- E",           "not E",
        "(E)",           "x.y[ E ]",
        "x:m(E,\nE)'B'", "{E; k = E, [ E ] = E}",
        "E ^ E // E",    "function(a, ...) S return ... end"};
    static constexpr std::array statements = {"local a, b <close> = E;",
                                              "x, y.z = E, E;",
                                              "f(E);",
                                              "do S end",
                                              "while E do S break end",
                                              "repeat S until E;",
                                              "for i = E, E do S end",
                                              "for i = E, E, E do end",
                                              "for k, v in E do\nS\nend",
                                              "do goto l ::l:: end",
                                              "function t.a:b() S end",
                                              "local function g() end",
                                              "if E then S\nelseif E then else S end",
                                              "do local c <const> = E end -- +\n"};
    std::string text;
    for (const char c : pattern) {
      if (c == 'E') {
        text +=
            expand(depth > 0 && random_() % 3 != 0 ? pick(expressions) : pick(leaves), depth - 1);
      } else if (c == 'S') {
        if (depth > 0) text += expand(pick(statements), depth - 1);
      } else if (c == 'B') {
        for (auto count = random_() % 4; count > 0; --count) {
          append_formatted(text, "\\x{:02x}", random_() % 256);
        }
        if (random_() % 4 == 0) append_formatted(text, "\\u{{{:x}}}", random_() % 0x110000);
      } else {
        text += c;
      }
    }
    return text;
  }
  const char* pick(const auto& choices) { return choices[random_() % choices.size()]; }

  std::mt19937 random_;
};

std::string tokens_of(std::string text, StreamForm form) {
  std::string stream;
  StreamWriter writer(stream, form);
  lex(writer, std::make_shared<Source>(Source{"=s", std::move(text)}));
  return stream;
}

std::string converted_tokens(const std::string& tokens, StreamForm form) {
  StreamReader reader(tokens, "=tokens");
  std::string stream;
  StreamWriter writer(stream, form);
  write_tokens(writer, *read_tokens(reader));
  return stream;
}

std::string written(const ast::Chunk& chunk, StreamForm form) {
  std::string stream;
  StreamWriter writer(stream, form);
  write_ast(writer, chunk);
  return stream;
}

ast::Chunk parsed(const std::string& tokens) {
  StreamReader reader(tokens, "=tokens");
  return parse(*read_tokens(reader));
}

ast::Chunk tree_in(const std::string& stream) {
  StreamReader reader(stream, "=tree");
  return read_ast(reader);
}

ast::Chunk tree_of(std::string text) {
  return parse(std::make_shared<Source>(Source{"=s", std::move(text)}));
}

template <typename Action>
std::string failure_of(Action action) {
  try {
    action();
  } catch (const DiagnosticError& error) {
    return lua_message(error.diagnostic);
  }
  return "no error";
}

std::string mistake_in(std::string_view body) {
  return failure_of([&] { tree_in(formatted("ember ast v1\n{}\n.end\n", body)); });
}

void collect_kinds(const ast::Node& node, std::set<ast::Kind>& kinds) {
  kinds.insert(node.kind);
  for_each_child(node,
                 [&](const ast::Role&, const ast::Node& child) { collect_kinds(child, kinds); });
}

std::string manual_page(std::string_view name) {
  std::ifstream file(formatted("{}/share/doc/{}", EMBER_SOURCE_DIRECTORY, name));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string table_cell(std::string_view text) {
  if (text.empty()) return "";
  std::string cell = "`";
  for (const char c : text) cell += c == '|' ? std::string("\\|") : std::string(1, c);
  return cell + "`";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(syntax_streams)

BOOST_AUTO_TEST_CASE(every_form_keeps_everything) {
  Programs programs(1);
  std::set<ast::Kind> kinds;
  for (int round = 0; round < 200; ++round) {
    const std::string program = programs.next();
    const ast::Chunk chunk = tree_of(program);
    collect_kinds(*chunk.main->body, kinds);
    const std::string tokens = tokens_of(program, StreamForm::binary);
    const std::string tree = written(chunk, StreamForm::binary);
    for (const StreamForm form : forms) {
      BOOST_TEST((converted_tokens(tokens_of(program, form), StreamForm::binary) == tokens),
                 program);
      BOOST_TEST((written(parsed(tokens_of(program, form)), StreamForm::binary) == tree), program);
      BOOST_TEST((written(tree_in(written(chunk, form)), StreamForm::binary) == tree), program);
    }
  }
  BOOST_TEST(kinds.size() == ast::kind_count);
}

BOOST_AUTO_TEST_CASE(values_that_source_cannot_spell_survive_too) {
  const std::string text = R"(ember ast v1 "=x"
block @1
  return @1
    float -0.0 @1
    float nan @1
    float -inf @1
    integer -9223372036854775808 @1
    name "not lua\xFF" @1
.end
)";
  for (const StreamForm form : forms) {
    BOOST_TEST(written(tree_in(written(tree_in(text), form)), StreamForm::text) == text);
  }
}

BOOST_AUTO_TEST_CASE(a_stream_that_is_cut_off_is_an_error) {
  const std::string program = "return 1 + x, 'a'";
  for (const StreamForm form : forms) {
    const std::string tokens = tokens_of(program, form);
    const std::string tree = written(tree_of(program), form);
    for (std::size_t size = 0; size + 1 < tokens.size(); ++size) {
      BOOST_CHECK_THROW(parsed(tokens.substr(0, size)), DiagnosticError);
    }
    for (std::size_t size = 0; size + 1 < tree.size(); ++size) {
      BOOST_CHECK_THROW(tree_in(tree.substr(0, size)), DiagnosticError);
    }
  }
}

// Whatever a reader accepts must be a tree that can be written and read again.
BOOST_AUTO_TEST_CASE(damaged_streams_are_refused_or_whole) {
  Programs programs(2);
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const StreamForm form = forms[round % 3];
    const bool is_tree = round % 2 == 0;
    const std::string program = programs.next();
    std::string stream = is_tree ? written(tree_of(program), form) : tokens_of(program, form);
    if (form == StreamForm::binary) {
      // Damaged inside the framing, whose checksum would otherwise catch it first.
      if (stream.size() > framing::max_block_size) continue;
      const std::size_t start = framing::binary_header_size + framing::block_header_size;
      StreamReader reader(stream, "=original");
      const StreamKind kind = is_tree ? StreamKind::ast : StreamKind::tokens;
      const SourcePointer source = reader.begin(kind);
      std::string body = stream.substr(stream.find(program, start) + program.size());
      body.resize(body.size() - framing::block_header_size);
      body[random() % body.size()] =
          static_cast<char>(random() % 2 == 0 ? random() % 48 : random());
      stream.clear();
      StreamWriter writer(stream, form);
      writer.begin(kind, source);
      writer.write(body);
      writer.finish();
    } else {
      stream.replace(random() % stream.size(), random() % 3,
                     stream.substr(random() % stream.size(), random() % 8));
    }
    std::string again;
    failure_of(
        [&] { again = written(is_tree ? tree_in(stream) : parsed(stream), StreamForm::text); });
    if (again.empty()) continue;
    ++accepted;
    BOOST_TEST((written(tree_in(again), StreamForm::text) == again));
  }
  BOOST_TEST(accepted > 100);
}

BOOST_AUTO_TEST_CASE(editing_an_operator_changes_the_program) {
  std::string tokens = tokens_of("return 1e300 + 2", StreamForm::text);
  std::replace(tokens.begin(), tokens.end(), '+', '*');
  BOOST_TEST(written(parsed(tokens), StreamForm::text) ==
             written(tree_of("return 1e300 * 2"), StreamForm::text));
}

BOOST_AUTO_TEST_CASE(the_lexing_stage_reports_the_first_mistake) {
  BOOST_TEST(failure_of([] { tokens_of("// don't", StreamForm::text); }) ==
             "s:1: unexpected symbol near '//'");
  BOOST_TEST(failure_of([] { tokens_of("if a != b", StreamForm::binary); }) ==
             "s:1: 'then' expected near '!'");
}

BOOST_AUTO_TEST_CASE(mistakes_point_into_text_written_by_hand) {
  BOOST_TEST(failure_of([] { parsed("ember tokens v1\nkeyword return\nsymbol )\n.end"); }) ==
             "tokens:3: unexpected symbol near ')'");
  BOOST_TEST(failure_of([] { parsed("ember tokens v1\nsymbol !=\n.end"); }) ==
             "tokens:2: Lua has no such symbol");
  BOOST_TEST(mistake_in("return\n\tinteger 1 ; one") == "no error");
  BOOST_TEST(mistake_in("return\n  intger 1") == "tree:3: unknown kind of node");
  BOOST_TEST(mistake_in("while\n  true") == "tree:2: `while` lacks a child: block");
  BOOST_TEST(mistake_in("assign\n  name x\n  nil") == "tree:3: expected target: expression here");
  BOOST_TEST(mistake_in("return\n  nil\n    nil") ==
             "tree:4: `nil` cannot stand here, under `nil`");
  BOOST_TEST(mistake_in("assign\n  target: nil\n  nil") ==
             "tree:2: a target must be a name, or end in a field or an index");
  BOOST_TEST(mistake_in("return\nbreak") == "tree:3: break outside loop at line 3");
}

BOOST_AUTO_TEST_CASE(every_misspelt_json_member_is_an_error_that_names_the_right_one) {
  const std::string program =
      "local a <const> = {'\\255', x = -1} for i = 1, 2, 3 do a:f(...) end "
      "if a then goto z else function a.b(p) return p + 1 end end ::z::";
  for (const bool is_tree : {true, false}) {
    const std::string json = is_tree ? written(tree_of(program), StreamForm::json)
                                     : tokens_of(program, StreamForm::json);
    std::set<std::string> names;
    // The first member says what the stream is, before any reader sees it.
    for (std::size_t end = json.find("\":", 10); end != std::string::npos;
         end = json.find("\":", end + 1)) {
      const std::size_t begin = json.rfind('"', end - 1) + 1;
      const std::string name = json.substr(begin, end - begin);
      if (name == ":") continue;  // The value of a symbol.
      names.insert(name);
      const std::string misspelt = std::string(json).insert(end, 1, name.back());
      BOOST_CHECK_EXCEPTION(is_tree ? tree_in(misspelt) : parsed(misspelt), DiagnosticError,
                            [&](const DiagnosticError& error) {
                              return error.diagnostic.location.span.begin == begin - 1 &&
                                     error.diagnostic.help == "did you mean `" + name + "`?";
                            });
    }
    BOOST_TEST(names.size() >= (is_tree ? 30 : 10));
  }
}

BOOST_AUTO_TEST_CASE(json_members_are_known_and_single_unless_they_begin_with_an_underscore) {
  const auto mistake_in_block = [](const std::string& members) {
    return failure_of([&] {
      tree_in(R"({"ember":"ast","version":1,"_by":"a\ttool","body":{"kind":"block",)"
              "\n" +
              members + "}}");
    });
  };
  BOOST_TEST(mistake_in_block(R"("_note":{"x":1},"_note":2,"st\u0061tements":[])") == "no error");
  BOOST_TEST(mistake_in_block(R"("st\u0061tments":[])") == R"(tree:2: unknown member "statments")");
  BOOST_TEST(mistake_in_block(R"("values":null)") == R"(tree:2: unknown member "values")");
  BOOST_TEST(mistake_in_block(R"("statements":[],"statements":[])") ==
             R"(tree:2: the member "statements" is repeated)");
  BOOST_TEST(mistake_in_block(R"("statements":[],)") ==
             "tree:2: invalid JSON: expected a key in double quotes (JSON has no trailing commas)");
  BOOST_TEST(mistake_in_block(R"("_deep":)" + std::string(100'000, '[')).ends_with("levels deep"));
}

BOOST_AUTO_TEST_CASE(readers_take_the_deepest_source_and_nothing_far_deeper) {
  std::string deepest = "return ";
  for (int level = 0; level < 198; ++level) deepest += "f{";
  deepest += "x";
  for (int level = 0; level < 198; ++level) deepest += "} + 1 .. 2 < 3 and 4 or 5";
  deepest.replace(deepest.find("x} + 1"), 26, "}");
  for (const StreamForm form : forms) {
    ast::Chunk chunk = tree_in(written(tree_of(deepest), form));
    ast::Node*& value = chunk.main->body->statements[0].as<ast::Return>().values.nodes[0];
    for (int level = 0; level < 400; ++level) {
      auto* paren = chunk.arena.make<ast::Paren>();
      paren->inner = static_cast<ast::Expression*>(value);
      value = paren;
    }
    BOOST_TEST(failure_of([&] { tree_in(written(chunk, form)); }).ends_with("2000 levels)"));
  }
}

BOOST_AUTO_TEST_CASE(a_long_chain_stays_linear_in_text) {
  std::string program = "return a";
  for (int term = 0; term < 10'000; ++term) program += "+a";
  BOOST_TEST(written(tree_of(program), StreamForm::text).size() < 100 * 10'000U);
}

BOOST_AUTO_TEST_CASE(text_in_a_graph_stays_text) {
  const std::string graph = ast_as_dot(tree_of(R"(return '"];\\N&lt;')"));
  BOOST_TEST(graph.find(R"(label="string \"\\\"];\\\\N&amp;lt;\"")") != std::string::npos, graph);
}

BOOST_AUTO_TEST_CASE(the_manuals_tables_are_current) {
  std::string nodes;
  for (std::size_t number = 0; number < ast::kind_count; ++number) {
    const auto kind = static_cast<ast::Kind>(number);
    const ast::Synopsis synopsis = synopsis_of(kind);
    const char* category = is_a<ast::Expression>(kind)  ? "expression"
                           : is_a<ast::Statement>(kind) ? "statement"
                           : is_a<ast::Suffix>(kind)    ? "suffix"
                                                        : "";
    append_formatted(nodes, "| {} | {} | {} | {} | {} |\n", number, table_cell(synopsis.line),
                     category, table_cell(synopsis.children), synopsis.json_members);
  }
  BOOST_TEST(manual_page("formats-ast.md").find(nodes) != std::string::npos,
             "formats-ast.md should have these rows:\n"
                 << nodes);

  std::string tokens;
  for (std::size_t number = 0; number < token_spellings.size(); ++number) {
    const auto kind = static_cast<TokenKind>(number);
    if (kind == TokenKind::stray) continue;
    const bool continues =
        number > 0 && token_category(kind) == token_category(TokenKind(number - 1));
    if (!continues || kind == TokenKind::and_)
      append_formatted(tokens, " |\n| {} | `{}` |", number, token_category(kind));
    if (kind >= TokenKind::and_) append_formatted(tokens, " {}", table_cell(spelling(kind)));
  }
  tokens = tokens.substr(3) + " |\n";
  BOOST_TEST(manual_page("formats-tokens.md").find(tokens) != std::string::npos,
             "formats-tokens.md should have these rows:\n"
                 << tokens);
}

BOOST_AUTO_TEST_SUITE_END()

// A tree that is packed as it is built must give just what the whole tree does.
#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "bytecode/binary.h"
#include "bytecode/bytecode_stream.h"
#include "compiler/compiler.h"
#include "support/format.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/binary_packer.h"
#include "syntax/parser.h"

namespace ember {
namespace {

SourcePointer source_of(std::string text) {
  return std::make_shared<Source>(Source{"=test", std::move(text)});
}

std::string repeated(std::string_view pattern, int count) {
  std::string text;
  for (int index = 0; index < count; ++index) append_formatted(text, fmt::runtime(pattern), index);
  return text;
}

// The stream, read back and listed, so that it does not matter where its blocks end.
std::string listing_of(const Program& program) {
  std::string bytes;
  StreamWriter writer(bytes, StreamForm::binary);
  write_bytecode(writer, program);
  std::string text;
  StreamWriter lister(text, StreamForm::text);
  write_bytecode(lister, load_bytecode(bytes, "=stream"));
  return text;
}

void check_packing(const SourcePointer& source) {
  const std::string expected = listing_of(compile(parse(source, SourceForm::file)));
  BinaryPacker packer;
  packer.large_tree = 0;
  std::string stream;
  StreamWriter writer(stream, StreamForm::binary);
  write_ast(writer, parse(source, SourceForm::file, &packer));

  const auto from_source = [&] { return parse(source, SourceForm::file, &packer); };
  BOOST_TEST((listing_of(compile_in_pieces(packer, from_source)) == expected));

  StreamReader reader(stream, "=stream");
  const auto from_stream = [&] { return read_packed_ast(reader, &packer); };
  PrototypePacker prototypes;
  const auto pack = [&](Prototype& function) { prototypes.pack(function); };
  BOOST_TEST((listing_of(compile_in_pieces(packer, from_stream, pack)) == expected));
}

std::string first_error(const std::string& text, bool packs) {
  BinaryPacker packer;
  packer.large_tree = 0;
  try {
    packs ? compile_in_pieces(packer,
                              [&] { return parse(source_of(text), SourceForm::file, &packer); })
          : compile(parse(source_of(text)));
  } catch (const DiagnosticError& error) {
    return formatted("{} at {}", error.diagnostic.message, error.diagnostic.location.span.begin);
  }
  return "";
}

BOOST_AUTO_TEST_SUITE(packing)

BOOST_AUTO_TEST_CASE(changes_no_script) {
  int count = 0;
  for (const char* folder : {"control", "functions", "metatables"}) {
    const auto path = std::filesystem::path(EMBER_SOURCE_DIRECTORY) / "tests/scripts" / folder;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      std::ostringstream text;
      text << std::ifstream(entry.path()).rdbuf();
      BOOST_TEST_CONTEXT(entry.path()) { check_packing(source_of(text.str())); }
      ++count;
    }
  }
  BOOST_TEST(count > 30);
}

BOOST_AUTO_TEST_CASE(changes_no_data_and_no_huge_function) {
  const std::string rows = repeated("{{ id = {0}, -{0}.5, 's{0}' }}, [{0}] = true,\n", 1100);
  const std::string huge = "{" + repeated("{{" + repeated("{0},", 60) + "}},", 400) + "}";
  check_packing(
      source_of(formatted("return {{ {0} f(), {0} inner = {{ {0} }}, {1}, ... }}", rows, huge)));
  check_packing(source_of(formatted("local function small() return {{ {} }} end", rows)));
  check_packing(source_of(formatted(
      "local k <const> = '{}' local n return function() {} end", std::string(300, 'k'),
      repeated("t[{0}] = function(a) n = a return k, {0}, 'some text to make it longer' end\n",
               1500))));
}

BOOST_AUTO_TEST_CASE(changes_no_error) {
  for (const std::string& body : std::vector<std::string>{
           "goto nowhere", "k = 1", "return ...", "x = = 1", "f(" + repeated("{0},", 300) + "0)"}) {
    const std::string text =
        "local k <const> = 1 function good() f() end function bad() " + body + " end";
    BOOST_TEST(!first_error(text, false).empty());
    BOOST_TEST(first_error(text, true) == first_error(text, false));
  }
}

BOOST_AUTO_TEST_CASE(keeps_a_large_tree_and_its_code_small) {
  for (const std::string& text :
       {repeated("function f{0}(a) " + repeated("a = a * a + {0} ", 20) + "end\n", 2000),
        "return {" + repeated("{{ id = {0}, name = 'item', {{ 1, 2 }} }},\n", 20'000) + "}"}) {
    BinaryPacker packer;
    BOOST_TEST(3 * parse(source_of(text), SourceForm::file, &packer).arena.size() <
               parse(source_of(text)).arena.size());
  }
  BOOST_TEST(
      compile(parse(source_of("return {" + repeated("{0},", 5000) + "}"))).main.code.size() == 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember

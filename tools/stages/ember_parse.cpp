// ember-parse: tokens to a syntax tree.
#include <unistd.h>

#include "common/stage.h"
#include "support/descriptor.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/binary_packer.h"
#include "syntax/formats/token_stream.h"
#include "syntax/parser.h"
#include "syntax/parser_trace.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-parse [FLAG...] [FILE]
Reads tokens from FILE or stdin, and writes the syntax tree.

  ember-lex f.ember | ember-parse --dot | dot -Tsvg > tree.svg
)";

ast::Chunk read_and_parse(Stage& stage, Packer* packer) {
  const auto tokens = read_tokens(stage.reader());
  ParserTrace trace(*tokens, [](std::string_view line) { write_all(STDERR_FILENO, line); });
  return parse(*tokens, packer, stage.line().has(Flag::trace_parser) ? &trace : nullptr);
}

int parse_tokens(Stage& stage) {
  const CommandLine& line = stage.line();
  BinaryPacker packer;
  const bool may_pack = stage.writer().is_binary() && !stage.writer().strips();
  const ast::Chunk chunk = line.has(Flag::reformat)
                               ? read_ast(stage.reader())
                               : read_and_parse(stage, may_pack ? &packer : nullptr);
  if (line.has(Flag::dot)) {
    stage.write_picture(ast_as_dot(chunk, stage.writer().strips()));
  } else if (line.has(Flag::lua)) {
    stage.write_picture(ast_as_lua(chunk));
  } else {
    write_ast(stage.writer(), chunk, KeptPositions::all, stage.annotations());
  }
  stage.finish();
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(
      argc, argv,
      {usage, file_flags | dump_flags | writer_flags | annotate_flags | parser_flags | tree_flags,
       parse_tokens});
}

// ember-parse: tokens to a syntax tree.
#include "common/stage.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/binary_packer.h"
#include "syntax/formats/token_stream.h"
#include "syntax/parser.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-parse [FLAG...] [FILE]
Reads tokens from FILE or stdin, and writes the syntax tree.

  ember-lex f.ember | ember-parse --dot | dot -Tsvg > tree.svg
)";

int parse_tokens(Stage& stage) {
  BinaryPacker packer;
  const bool may_pack = stage.writer().is_binary() && !stage.writer().strips();
  const ast::Chunk chunk = stage.line().has(Flag::reformat)
                               ? read_ast(stage.reader())
                               : parse(*read_tokens(stage.reader()), may_pack ? &packer : nullptr);
  if (stage.line().has(Flag::dot)) {
    stage.write_picture(ast_as_dot(chunk, stage.writer().strips()));
  } else {
    write_ast(stage.writer(), chunk);
  }
  stage.finish();
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(argc, argv, {usage, file_flags | dump_flags | writer_flags, parse_tokens});
}

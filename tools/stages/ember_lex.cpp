// ember-lex: source to tokens.
#include "common/stage.h"
#include "syntax/formats/token_stream.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-lex [FLAG...] [FILE]
Reads Lua source from FILE or stdin, and writes its tokens, one to a line.

  ember-lex f.ember | sed 's/+/*/' | ember-parse | ember-interp
)";

int lex_source(Stage& stage) {
  const CommandLine& line = stage.line();
  if (line.has(Flag::dot)) usage_error("--dot draws an AST or bytecode, not tokens");
  if (line.has(Flag::reformat)) {
    write_tokens(stage.writer(), *read_tokens(stage.reader()));
    stage.finish();
  }
  stage.input().refuse_to_overwrite(line.value(Flag::output_file));
  const auto path = line.value(Flag::chunk_name);
  const auto source = std::make_shared<Source>(
      Source{path ? "@" + *path : stage.input().chunk_name(), stage.input().read_all()});
  reject_failed_stream(*source->text);
  require_stream_kind(detect_stream(*source->text).kind, StreamKind::source);
  lex(stage.writer(), source);
  stage.finish();
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(argc, argv,
                     {usage, file_flags | dump_flags | writer_flags | lexer_flags, lex_source});
}

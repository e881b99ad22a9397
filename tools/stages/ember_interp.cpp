// ember-interp: runs a syntax tree by walking it.
#include "common/runner.h"
#include "syntax/formats/ast_stream.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-interp [FLAG...] [FILE [ARG...]]
Reads a syntax tree from FILE or stdin, and runs it by walking the tree.

  ember-lex f.ember | ember-parse | ember-interp
)";

int run_tree(Stage& stage) {
  ast::Chunk chunk = read_program(stage, read_ast);
  RunOptions options = prepare_run(stage, *chunk.source);
  options.instruction_trace_descriptor = trace_descriptor(stage.line());
  return conclude_run(stage.line(), run(std::move(chunk), options));
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(argc, argv,
                     {usage, script_flags | runner_flags | vm_flags | file_flags, run_tree, true});
}

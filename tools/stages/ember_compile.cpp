// ember-compile: a syntax tree to bytecode.
#include "bytecode/binary.h"
#include "bytecode/bytecode_stream.h"
#include "bytecode/graph.h"
#include "common/stage.h"
#include "compiler/compiler.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/binary_packer.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-compile [FLAG...] [FILE]
Reads a syntax tree from FILE or stdin, and writes bytecode.

  ember-lex f.ember | ember-parse | ember-compile --binary -o f.embc
)";

Program read_and_compile(Stage& stage) {
  BinaryPacker tree_packer;
  PrototypePacker prototype_packer;
  return compile_in_pieces(
      tree_packer, [&] { return read_packed_ast(stage.reader(), &tree_packer); },
      [&](Prototype& function) {
        if (stage.writer().strips()) strip(function, KeepLines::yes);
        if (stage.writer().is_binary()) prototype_packer.pack(function);
      },
      stage.line().has(Flag::no_optimize) ? Optimize::no : Optimize::yes);
}

int compile_tree(Stage& stage) {
  const CommandLine& line = stage.line();
  Program program =
      line.has(Flag::reformat) ? read_bytecode(stage.reader()) : read_and_compile(stage);
  if (line.has(Flag::dot)) {
    if (stage.writer().strips()) strip(program.main, KeepLines::yes);
    stage.write_picture(control_flow_graph(program, stage.writer().strips()));
  } else {
    write_bytecode(stage.writer(), program, stage.annotations());
  }
  stage.finish();
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(
      argc, argv,
      {usage, file_flags | dump_flags | writer_flags | annotate_flags | optimizer_flags,
       compile_tree});
}

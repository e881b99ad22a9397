// As in a pipeline, a stage works from its input alone: a tree's source need not be Lua.
#include "explore/stages.h"

#include "bytecode/bytecode_stream.h"
#include "engine/any_chunk.h"
#include "support/text.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/token_stream.h"

namespace ember::tools {
namespace {

std::string as_json(auto write) {
  std::string json;
  StreamWriter writer(json, StreamForm::json);
  write(writer);
  return json;
}

}  // namespace

Stages run_stages(std::string_view bytes, const std::string& chunk_name, Optimize optimize) {
  reject_failed_stream(bytes);
  Stages stages;
  AnyChunk chunk = read_any_chunk(bytes, chunk_name, SourceForm::file, SourceBecomes::tree);
  if (const auto* tree = std::get_if<ast::Chunk>(&chunk)) {
    const StreamKind kind = detect_stream(bytes).kind;
    if (kind == StreamKind::source) {
      stages.tokens = as_json([&](StreamWriter& writer) { lex(writer, tree->source); });
    } else if (kind == StreamKind::tokens) {
      StreamReader reader(bytes, chunk_name);
      stages.tokens =
          as_json([&](StreamWriter& writer) { write_tokens(writer, *read_tokens(reader)); });
    }
    stages.tree = as_json([&](StreamWriter& writer) {
      write_ast(writer, *tree, KeptPositions::all, Annotations::included);
    });
    stages.program = compile(*tree, optimize);
  } else {
    stages.program = std::get<Program>(std::move(chunk));
  }
  stages.bytecode = as_json(
      [&](StreamWriter& writer) { write_bytecode(writer, stages.program, Annotations::included); });
  return stages;
}

std::string opcodes_as_json() {
  std::string json;
  for (const OpcodeDescription& opcode : opcode_descriptions) {
    append_formatted(json, R"({}"{}":)", json.empty() ? "{" : ",\n", opcode.name);
    append_json_string(json, opcode.summary);
  }
  return json + '}';
}

}  // namespace ember::tools

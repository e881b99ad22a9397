// Chooses the form of a tree's stream, and resolves a tree that has been read.
#include "syntax/formats/ast_stream.h"

#include <utility>

#include "syntax/formats/ast_forms.h"
#include "syntax/resolver.h"

namespace ember {

void write_ast(StreamWriter& writer, const ast::Chunk& chunk, KeptPositions kept,
               Annotations annotations) {
  writer.begin(StreamKind::ast, chunk.source);
  const Aliases aliases(*chunk.main->body, writer.strips());
  switch (writer.form()) {
    case StreamForm::text: write_ast_text(writer, *chunk.main->body, aliases, annotations); break;
    case StreamForm::binary: write_ast_binary(writer, *chunk.main->body, aliases, kept); break;
    case StreamForm::json: write_ast_json(writer, chunk, aliases, annotations); break;
  }
  writer.finish();
}

ast::Chunk read_ast(StreamReader& reader) { return read_packed_ast(reader, nullptr); }

ast::Chunk read_packed_ast(StreamReader& reader, Packer* packer) {
  ast::Chunk chunk;
  chunk.packer = packer;
  chunk.source = reader.begin(StreamKind::ast);
  chunk.main = chunk.arena.make<ast::Function>();
  switch (reader.form()) {
    case StreamForm::text: chunk.main->body = read_ast_text(reader, chunk); break;
    case StreamForm::binary: chunk.main->body = read_ast_binary(reader, chunk); break;
    case StreamForm::json: chunk.main->body = read_ast_json(reader, chunk); break;
  }
  reader.finish();
  chunk.main->has_varargs = true;
  chunk.main->span.end = chunk.main->body->span.end;

  std::vector<Diagnostic> errors = resolve(chunk);
  if (!errors.empty()) throw DiagnosticError(std::move(errors.front()));
  return chunk;
}

}  // namespace ember

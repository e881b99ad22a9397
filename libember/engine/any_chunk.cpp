// Picks the reader by how the bytes begin.
#include "engine/any_chunk.h"

#include "bytecode/bytecode_stream.h"
#include "compiler/compiler.h"
#include "stdlib/loading.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/binary_packer.h"
#include "syntax/formats/token_stream.h"

namespace ember {

AnyChunk read_any_chunk(std::string_view bytes, std::string name, SourceForm form,
                        SourceBecomes wanted) {
  const bool is_file = form == SourceForm::file;
  if (is_file && file_body(bytes).starts_with('\033')) bytes = file_body(bytes);
  const StreamKind kind =
      is_file || bytes.starts_with('\033') ? detect_stream(bytes).kind : StreamKind::source;
  if (kind == StreamKind::source) {
    const auto source = std::make_shared<const Source>(Source{std::move(name), std::string(bytes)});
    if (wanted == SourceBecomes::tree) return parse(source, form);
    BinaryPacker packer;
    const auto read = [&] { return parse(source, form, &packer); };
    return compile_in_pieces(packer, std::cref(read));
  }
  StreamReader reader(bytes, std::move(name));
  try {
    if (kind == StreamKind::ast) return read_ast(reader);
    if (kind == StreamKind::tokens && is_file) return parse(*read_tokens(reader));
    return read_bytecode(reader);
  } catch (const UpstreamFailure& failure) {
    reader.fail(failure.what());
  }
}

}  // namespace ember

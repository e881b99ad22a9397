// Feeds the readers of tokens and of trees. An input is tried as it is, which reaches the text and
// JSON readers, and as the body of each binary stream, which gets its checksums here. Whatever tree
// comes of it must compile to bytecode that verifies.
#include <cstdint>

#include "bytecode/verifier.h"
#include "compiler/compiler.h"
#include "engine/any_chunk.h"
#include "support/stream_writer.h"

namespace ember {
namespace {

std::string framed(StreamKind kind, std::string_view body) {
  std::string bytes;
  StreamWriter writer(bytes, StreamForm::binary);
  writer.begin(kind, nullptr);
  writer.write(body);
  writer.finish();
  return bytes;
}

std::optional<Program> compiled(std::string_view bytes) {
  try {
    const AnyChunk chunk = read_any_chunk(bytes, "=input", SourceForm::file);
    const auto* tree = std::get_if<ast::Chunk>(&chunk);
    return tree != nullptr ? std::optional(compile(*tree)) : std::nullopt;
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind == DiagnosticKind::internal) throw;
    return std::nullopt;
  }
}

}  // namespace
}  // namespace ember

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ember;
  const std::string input(reinterpret_cast<const char*>(data), size);
  for (const std::string& bytes :
       {input, framed(StreamKind::tokens, input), framed(StreamKind::ast, input)}) {
    if (const auto program = compiled(bytes)) verify(*program);
  }
  return 0;
}

// Feeds the two bytecode readers, and runs whatever the verifier accepts. An input is a listing if
// it begins as one, and otherwise the body of a binary stream, which gets its checksums here.
#include <cstdint>

#include <cstdlib>

#include "bytecode/bytecode_stream.h"
#include "run_chunk.h"

namespace ember {
namespace {

std::string written(const Program& program, StreamForm form) {
  std::string bytes;
  StreamWriter writer(bytes, form);
  write_bytecode(writer, program);
  return bytes;
}

std::optional<Program> accepted(std::string_view input) {
  std::string framed;
  if (!input.starts_with("ember ")) {
    StreamWriter writer(framed, StreamForm::binary);
    writer.begin(StreamKind::bytecode, nullptr);
    writer.write(input);
    writer.finish();
    input = framed;
  }
  try {
    return load_bytecode(input, "=input");
  } catch (const DiagnosticError&) {
    return std::nullopt;
  }
}

void check_round_trip(const Program& program) {
  const Program listed = load_bytecode(written(program, StreamForm::text), "=listing");
  const Program copy = load_bytecode(written(listed, StreamForm::binary), "=binary");
  if (written(copy, StreamForm::text) != written(listed, StreamForm::text)) std::abort();
}

}  // namespace
}  // namespace ember

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto program = ember::accepted({reinterpret_cast<const char*>(data), size})) {
    ember::check_round_trip(*program);
    ember::run_chunk(ember::written(*program, ember::StreamForm::binary), ember::Runner::vm);
  }
  return 0;
}

// Feeds the two bytecode readers, and runs whatever the verifier accepts. An input is a listing if
// it begins as one, and otherwise the body of a binary stream, which gets its checksums here.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "bytecode/bytecode_stream.h"
#include "ember/engine.h"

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

void run(const Program& program) {
  Engine engine({.limits = {.instructions = 50'000, .memory = 8 << 20, .depth = 300}, .seed = 1});
  engine.capture_output([](std::string_view) {});
  try {
    engine.evaluate(written(program, StreamForm::binary));
  } catch (const Error& error) {
    if (error.kind == ErrorKind::internal) throw;
    error.render();
  }
}

}  // namespace
}  // namespace ember

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  [[maybe_unused]] static const auto* no_input = std::freopen("/dev/null", "r", stdin);
  if (const auto program = ember::accepted({reinterpret_cast<const char*>(data), size})) {
    ember::check_round_trip(*program);
    ember::run(*program);
  }
  return 0;
}

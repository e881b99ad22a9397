// ember-vm: runs bytecode.
#include "bytecode/bytecode_stream.h"
#include "runner.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-vm [FLAG...] [FILE [ARG...]]
Reads bytecode from FILE or stdin, verifies it and runs it.

  ember-vm --max-instructions 1e7 f.embc
)";

int run_bytecode(Stage& stage) {
  Program program = read_bytecode(stage.reader());
  const RunOptions options = prepare_run(stage, *program.source);
  return conclude_run(stage.line(), run(std::move(program), options));
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(
      argc, argv, {usage, script_flags | runner_flags | vm_flags | file_flags, run_bytecode, true});
}

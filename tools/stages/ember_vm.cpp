// ember-vm: runs bytecode.
#include <unistd.h>

#include "bytecode/bytecode_stream.h"
#include "common/runner.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-vm [FLAG...] [FILE [ARG...]]
Reads bytecode from FILE or stdin, verifies it and runs it.

  ember-vm --max-instructions 1e7 f.embc
)";

int trace_descriptor(const CommandLine& line) {
  const auto path = line.value(Flag::output_file);
  if (!line.has(Flag::trace)) {
    if (path) usage_error("-o names the file for --trace, which was not given");
    return -1;
  }
  return !path ? STDERR_FILENO : *path == "-" ? STDOUT_FILENO : open_for_writing(*path);
}

int run_bytecode(Stage& stage) {
  Program program = read_program(stage, read_bytecode);
  RunOptions options = prepare_run(stage, *program.source);
  options.instruction_trace_descriptor = trace_descriptor(stage.line());
  return conclude_run(stage.line(), run(std::move(program), options));
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(
      argc, argv, {usage, script_flags | runner_flags | vm_flags | file_flags, run_bytecode, true});
}

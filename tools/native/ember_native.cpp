// ember-native: runs bytecode as ember-vm does, and lists what the JIT made of it. It is an
// executable of its own so that no other has to load the disassembler's shared library.
#include <unistd.h>

#include "bytecode/bytecode_stream.h"
#include "common/runner.h"
#include "native/native_listing.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-native [FLAG...] [FILE [ARG...]]
Runs bytecode from FILE or stdin, then lists the IR and x86-64 of its hot code.

  ember compile f.ember | ember-native --jit-threshold 10
)";

// A script can have code compiled without end, and the listing is outside its memory budget.
constexpr std::size_t max_listing_size = std::size_t{64} << 20;

int run_and_list(Stage& stage) {
  const CommandLine& line = stage.line();
  stage.input().refuse_to_overwrite(line.value(Flag::output_file));
  Program program = read_program(stage, read_bytecode);
  RunOptions options = prepare_run(stage, *program.source);

  std::string text;
  std::size_t left_out = 0;
  options.on_compiled = [&](const jit::Listing& listing) {
    if (text.size() < max_listing_size) {
      text += native_listing(listing);
    } else {
      ++left_out;
    }
  };
  const RunResult result = run(std::move(program), options);

  if (text.empty()) text = "nothing was compiled: see --jit-threshold and --trace-jit\n";
  if (left_out != 0) append_formatted(text, "{} more pieces are not listed\n", left_out);
  if (const std::string path = line.value(Flag::output_file).value_or("-"); path != "-") {
    replace_file(path, text);
  } else {
    write_all(STDOUT_FILENO, text);
  }
  return conclude_run(line, result);
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(argc, argv,
                     {usage, script_flags | runner_flags | file_flags, run_and_list, true});
}

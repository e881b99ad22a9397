// ember-runtime: the part of every compiled executable that is the same. It runs the bundle that
// ember-link attached to its file, and leaves every argument to the script.
#include "bytecode/bytecode_stream.h"
#include "common/freed_pages.h"
#include "common/pipeline.h"
#include "common/runner.h"
#include "common/tool.h"
#include "link/bundle.h"

namespace ember::tools {
namespace {

int run_bundle(CommandLine& line, const Words& words) {
  std::optional<Bundle> bundle = read_bundle(InputFile("/proc/self/exe").descriptor());
  if (!bundle) {
    usage_error(
        "this executable holds no program",
        "`ember compile --executable` makes one; cutting or stripping it removes the program");
  }
  line.take_flags(bundle->flags, script_flags);
  keep_freed_pages();
  RunOptions options = read_run_flags(line);
  options.modules = std::move(bundle->modules);
  options.script_path = own_executable();
  options.script_name = words[0];
  options.arguments.assign(words.begin() + 1, words.end());
  return conclude_run(line, run(load_bytecode(bundle->main, "=executable"), options));
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  CommandLine line;
  return run_tool(line, [&] { return run_bundle(line, {argv, argv + argc}); });
}

// ember-vm: runs bytecode.
#include <algorithm>

#include "bytecode/bytecode_stream.h"
#include "common/measurements.h"
#include "common/runner.h"
#include "common/tool.h"
#include "engine/session.h"
#include "recorder/recorder.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-vm [FLAG...] [FILE [ARG...]]
Reads bytecode from FILE or stdin, verifies it and runs it.

  ember-vm --max-instructions 1e7 f.embc
)";

int run_bytecode(Stage& stage) {
  Program program = read_program(stage, read_bytecode);
  RunOptions options = prepare_run(stage, *program.source);
  options.instruction_trace_descriptor = trace_descriptor(stage.line());
  if (stage.line().has(Flag::json)) {
    if (!stage.line().has(Flag::trace))
      usage_error("--json is a form of --trace, which was not given");
    options.on_created = [](Session& session) {
      start_recording(session, [&traces = session.state().traces](std::string_view step) {
        traces.write_instruction(step);
        return true;
      });
    };
  }
  const CommandLine& line = stage.line();
  const Measurements measurements({line.value(Flag::profile), line.value(Flag::profile_heap),
                                   line.value(Flag::coverage), line.has(Flag::perf_map)},
                                  options);
  RunResult result = run(std::move(program), options);
  try {
    measurements.finish();
  } catch (const DiagnosticError& error) {
    // The script's own error must still be shown.
    result.status = std::max(result.status, report(line, error.diagnostic));
  }
  return conclude_run(line, result);
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(
      argc, argv,
      {usage, script_flags | runner_flags | vm_flags | file_flags | json_flags | measure_flags,
       run_bytecode, true});
}

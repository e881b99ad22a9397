// ember-explore: writes one web page that shows every stage of a program, and a run of it.
#include <unistd.h>

#include <limits>

#include "common/runner.h"
#include "explore/page.h"
#include "explore/recording.h"
#include "explore/stages.h"
#include "support/descriptor.h"
#include "support/limit.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-explore [FLAG...] [FILE [ARG...]]
Runs source or a dump, and writes a page that shows each stage and each step.

  ember-explore -o f.html f.ember
)";

std::uint64_t max_steps(const CommandLine& line) {
  const auto text = line.value(Flag::max_steps);
  if (!text) return default_max_steps;
  return parse_limit(spelling(Flag::max_steps), *text, LimitUnit::count)
      .value_or(std::numeric_limits<std::uint64_t>::max());
}

int explore(Stage& stage) {
  const CommandLine& line = stage.line();
  const std::string path = line.value(Flag::output_file).value_or("-");
  if (!line.has(Flag::output_file) && isatty(STDOUT_FILENO) != 0) {
    usage_error("the page needs a file", "name one with `-o FILE.html`");
  }
  const std::uint64_t steps = max_steps(line);
  stage.input().refuse_to_overwrite(line.value(Flag::output_file));
  const Stages stages = within_memory_budget(line, [&] {
    return run_stages(stage.input().read_all(), stage.input().chunk_name(),
                      line.has(Flag::no_optimize) ? Optimize::no : Optimize::yes);
  });
  const Recording recording =
      record(stages.program, prepare_run(stage, *stages.program.source), steps);

  const std::string page = make_page({{"tokens", stages.tokens},
                                      {"tree", stages.tree},
                                      {"bytecode", stages.bytecode},
                                      {"opcodes", opcodes_as_json()},
                                      {"machine", recording.machine_code},
                                      {"run", recording.run}});
  path == "-" ? write_all(STDOUT_FILENO, page) : replace_file(path, page);
  return conclude_run(line, recording.result);
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  constexpr FlagGroups flags =
      script_flags | runner_flags | file_flags | optimizer_flags | explore_flags;
  return Stage::main(argc, argv, {usage, flags, explore, true});
}

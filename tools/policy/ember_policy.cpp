// ember-policy: judges documents by policies, and exits with 0 only if every one passed.
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "common/files.h"
#include "common/freed_pages.h"
#include "common/input_flags.h"
#include "common/script_options.h"
#include "common/tool.h"
#include "policy/judge.h"
#include "policy/progress_line.h"
#include "policy/reports/report.h"
#include "policy/test_run.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember::tools {
namespace {

using namespace ember::policy;

constexpr FlagGroups flags = general_flags | policy_flags | budget_flags | document_flags;
constexpr std::string_view usage = R"(usage: ember policy [FLAG...] POLICY DOCUMENT...

Judges JSON, JSON Lines, YAML and TOML documents by policies written in Lua.
POLICY is a script or a folder of them. A DOCUMENT is a file, a folder or `-`.
A policy reads `input`, and calls `deny(message, table, key)` or `warn`. A run
has no permissions, 1G of memory, and 1e8 instructions plus 20 for each byte.
The status is 0 only if every policy ran to its end and denied nothing.

  ember policy policies/ manifests/
  helm template chart | ember policy policies/ - --format github
  ember policy --test policies/
)";

Options read_options(const CommandLine& line) {
  Options options;
  read_script_flags(line, options.session);
  if (line.has(Flag::max_instructions)) options.instructions_per_byte = 0;
  options.format = given_input_format(line);
  options.combines = line.has(Flag::combine);
  options.read_document = [most_bytes = options.session.budgets.memory](const std::string& path) {
    return read_document_text(path, most_bytes);
  };
  return options;
}

std::size_t thread_count(const CommandLine& line) {
  constexpr Integer most_threads = 1024;
  const Integer cores = std::clamp<Integer>(std::thread::hardware_concurrency(), 1, most_threads);
  const Integer count = read_integer(line, Flag::jobs).value_or(cores);
  if (count < 1 || count > most_threads) usage_error("--jobs is out of range");
  return static_cast<std::size_t>(count);
}

void check_operands(const CommandLine& line) {
  const Words& operands = line.operands;
  if (operands.empty()) usage_error("no policies", "name a script or a folder, then the documents");
  if (operands[0] == "-") usage_error("a policy cannot come from stdin");
  if (line.has(Flag::test)) {
    if (operands.size() > 1) usage_error("--test takes no documents", "each test gives its own");
    if (line.has(Flag::combine)) usage_error("--test does not go with --combine");
  } else if (operands.size() == 1) {
    usage_error("no documents", "name files or folders after the policy, or `-` for stdin");
  }
  if (std::ranges::count(line.values(Flag::data), "-") > 0 &&
      std::ranges::count(operands, "-") > 0) {
    usage_error("a document and --data cannot both come from stdin");
  }
}

PolicySet read_policies(const CommandLine& line, const Options& options) {
  return {line.operands[0], line.has(Flag::test),
          [most_bytes = options.session.budgets.memory](const std::string& path) {
            const InputFile file(path);
            return std::make_shared<Source>(Source{file.chunk_name(), file.read_all(most_bytes)});
          }};
}

SharedData read_data(const CommandLine& line, Options options) {
  options.format.reset();  // That is the documents'.
  return read_shared_data(find_files(line.values(Flag::data)).files, options);
}

Report judge_operands(const CommandLine& line, const PolicySet& set, const SharedData& data,
                      const Options& options) {
  const FoundFiles found =
      find_files({line.operands.begin() + 1, line.operands.end()}, line.values(Flag::exclude));
  if (found.files.size() == found.empty_folders) {
    usage_error(formatted("no documents in '{}'", line.operands[1]),
                "a folder's documents end in .json, .jsonl, .ndjson, .yaml, .yml or .toml");
  }
  Workers workers(thread_count(line));
  Progress progress;
  const ProgressLine shown(progress, found.files.size());
  Report report =
      judge({set, set.policies, found.files, data.documents}, options, workers, progress);
  if (report.judgements.empty()) usage_error("no documents: every one that was given is empty");
  report.excluded = found.excluded;
  report.other_files = found.other_files;
  return report;
}

int run(const CommandLine& line) {
  check_operands(line);
  const auto format = report_format_named(line.value(Flag::format).value_or("human"));
  if (!format) usage_error("--format must be human, json, github, sarif or junit");
  keep_freed_pages();
  const Options options = read_options(line);
  const PolicySet set = read_policies(line, options);
  if (set.policies.empty() && set.failures.empty()) {
    usage_error(formatted("no policies in '{}'", line.operands[0]),
                "a policy ends in .ember, .lua or .embc; `_NAME` and `NAME_test` are not policies");
  }

  const SharedData data = read_data(line, options);
  Report report = !data.failures.empty() ? Report{.judgements = data.failures}
                  : line.has(Flag::test) ? run_tests(set, data.documents, options)
                                         : judge_operands(line, set, data, options);
  report.judgements.insert(report.judgements.begin(), set.failures.begin(), set.failures.end());
  report.fails_on_warning = line.has(Flag::fail_on_warn);
  write_all(STDERR_FILENO, render_printouts(report));
  write_all(STDOUT_FILENO, render(report, *format, render_options(line, STDOUT_FILENO).color));
  return report.passed() ? 0 : 1;
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  CommandLine line;
  return run_tool(line, [&] {
    line.take_all({argv + 1, argv + argc}, flags);
    return answer_help(line, usage, flags) ? 0 : run(line);
  });
}

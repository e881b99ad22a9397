// Gets a script ready to run from a stage's command line.
#include "common/runner.h"

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "common/deadline.h"
#include "common/freed_pages.h"
#include "common/input_flags.h"
#include "common/interrupts.h"
#include "common/script_options.h"
#include "common/tool.h"
#include "support/descriptor.h"
#include "support/render.h"

namespace ember::tools {
namespace {

// A stream says which file it came from, and `require` may read beside that file. Since a stream
// can lie, a path outside the working folder counts only if that source file really is there.
std::string recorded_path(const Source& source) {
  if (!source.name.starts_with('@')) return "";
  std::string path = source.name.substr(1);
  if (!path.starts_with('/') && path.find("..") == std::string::npos) return path;
  const bool is_source = path.ends_with(".ember") || path.ends_with(".lua");
  if (!is_source || path.find('\0') != std::string::npos || access(path.c_str(), R_OK) != 0)
    return "";
  const InputFile file(path);
  struct stat status{};
  const bool may_match = source.text && fstat(file.descriptor(), &status) == 0 &&
                         S_ISREG(status.st_mode) &&
                         std::cmp_equal(status.st_size, source.text->size());
  return may_match && source.text == file.read_all() ? path : "";
}

}  // namespace

RunOptions read_run_flags(const CommandLine& line) {
  RunOptions options;
  read_script_flags(line, options);
  const std::string format = line.value(Flag::output).value_or("text");
  if (format != "text" && format != "json") usage_error("--output must be text or json");
  options.output_json = format == "json";
  given_input_format(line);  // A bad one is an error even if nothing is read.
  if (line.has(Flag::input)) {
    options.read_input = [&line](std::uint64_t room) { return read_input_flag(line, room); };
  }
  if (const auto timeout = options.budgets.timeout) {
    options.on_budgets_started = [&line, timeout] {
      start_deadline_timer(*timeout, render(timeout_error(), render_options(line, STDERR_FILENO)));
    };
  }
  options.on_interruptible = [](Session* session) {
    allow_script_to_stop();
    send_interrupts_to(session);
  };
  return options;
}

std::string script_path(const Stage& stage, const Source& source) {
  const std::string path = stage.line().value(Flag::script_name).value_or(stage.input_path());
  return path.empty() ? recorded_path(source) : path;
}

RunOptions prepare_run(Stage& stage, const Source& source) {
  keep_freed_pages();
  const CommandLine& line = stage.line();
  stage.input().close();
  RunOptions options = read_run_flags(line);
  options.script_path = script_path(stage, source);
  options.arguments = line.operands;
  options.leading_words =
      line.has(Flag::started_by) ? line.values(Flag::started_by) : stage.leading_words();
  if (line.value(Flag::input) == "-" && stage.reads_stdin()) {
    usage_error("the script and --input cannot both come from stdin");
  }
  return options;
}

int trace_descriptor(const CommandLine& line) {
  const auto path = line.value(Flag::output_file);
  if (!line.has(Flag::trace)) {
    if (path) usage_error("-o names the file for --trace, which was not given");
    return -1;
  }
  return !path ? STDERR_FILENO : *path == "-" ? STDOUT_FILENO : open_for_writing(*path);
}

int conclude_run(const CommandLine& line, const RunResult& result) {
  if (result.diagnostic) {
    if (result.error_line_is_open || result.output_line_is_open) {
      end_open_line(line, result.error_line_is_open ? STDERR_FILENO : STDOUT_FILENO);
    }
    report(line, with_input_help(line, *result.diagnostic));
  }
  if (line.has(Flag::stats)) write_all(STDERR_FILENO, format_statistics(result.statistics));
  end_if_interrupted();
  return result.status;
}

}  // namespace ember::tools

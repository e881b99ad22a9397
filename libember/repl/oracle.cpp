// Forks once for each backend, and compares results, output, errors and the state left behind.
#include "repl/oracle.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "repl/display.h"
#include "repl/fingerprint.h"
#include "support/descriptor.h"
#include "support/excerpt.h"
#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr std::size_t max_output_shown = 10'000;

// What one backend did. It crosses the pipe as its members, separated by NULs.
struct Side {
  std::string failure;  // The kind of error, or empty.
  std::string shown;    // The results, or the error's message.
  std::string output;
  std::string fingerprint;

  std::array<std::string*, 4> members() { return {&failure, &shown, &output, &fingerprint}; }
  bool ran_out() const { return failure.ends_with("budget") || failure == "interrupted"; }
  std::string text() const { return failure.empty() ? shown : formatted("error: {}", shown); }
};

Side run_here(ReplEvaluator& evaluator, const CompiledEntry& compiled) {
  Side side;
  State& state = evaluator.session().state();
  Fingerprint fingerprint(state);
  std::string output;
  evaluator.session().library_options().output = [&](std::string_view text) {
    output += text.substr(0, max_output_shown - output.size());
    fingerprint.add_text(text);
  };
  const auto finish_fingerprint = [&] {
    state.meter.reset(Meter::unlimited);
    fingerprint.add(state.globals);
    for (const auto& [name, local] : evaluator.locals()) fingerprint.add(*local.upvalue->location);
    side.fingerprint = std::to_string(fingerprint.finish());
  };
  const Completion end = evaluator.run(compiled, [&](std::size_t slot) {
    Thread& thread = evaluator.session().thread();
    side.shown = slot == thread.size() ? "no value" : display_values(thread, slot);
    for (; slot < thread.size(); ++slot) fingerprint.add(thread.at(slot));
    finish_fingerprint();
  });
  if (end.diagnostic) {
    side.failure = kind_name(end.diagnostic->kind);
    side.shown = printable(lua_message(*end.diagnostic));
  } else if (end.exit) {
    side.shown = formatted("os.exit({})", end.exit->status);
  }
  if (!end.succeeded()) evaluator.inspect(finish_fingerprint);
  side.output = printable(output);
  if (!output.empty() && !output.ends_with('\n')) side.output += '\n';
  return side;
}

[[noreturn]] void be_the_child(ReplEvaluator& evaluator, const CompiledEntry& compiled,
                               BackendKind backend, int report) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);  // The input is the REPL's.
  if (backend == BackendKind::walker) evaluator.session().walk_everything();
  Side side = run_here(evaluator, compiled);
  for (const std::string* member : side.members())
    write_all(report, {member->c_str(), member->size() + 1});
  _exit(0);
}

Side run_in_child(ReplEvaluator& evaluator, const CompiledEntry& compiled, BackendKind backend) {
  std::fflush(nullptr);  // Or the child could write what is buffered a second time.
  std::array<int, 2> ends = {-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) be_the_child(evaluator, compiled, backend, ends[1]);
  const int error = errno;
  std::string report;
  close(ends[1]);
  if (child > 0) read_rest(ends[0], report);
  close(ends[0]);
  if (child < 0)
    throw DiagnosticError({.message = formatted("cannot fork: {}", std::strerror(error))});

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  Side side;
  if (status != 0 || report.empty()) {
    side.failure = kind_name(DiagnosticKind::internal);
    side.shown = "the backend died of a fault";
    return side;
  }
  std::size_t offset = 0;
  for (std::string* member : side.members()) {
    *member = report.c_str() + offset;
    offset += member->size() + 1;
  }
  return side;
}

}  // namespace

std::string compare_backends(ReplEvaluator& evaluator, const CompiledEntry& compiled) {
  const Side vm = run_in_child(evaluator, compiled, BackendKind::vm);
  const auto interrupted = [](const Side& side) { return side.failure == "interrupted"; };
  const Side walker = interrupted(vm) ? vm : run_in_child(evaluator, compiled, BackendKind::walker);
  if (interrupted(walker)) return "\nerror: interrupted\n";

  // One backend counts instructions and the other nodes, so they never stop at the same point.
  if (vm.ran_out() && vm.failure == walker.failure)
    return formatted("both failed: {}\n", vm.failure);
  const bool look_alike = vm.text() == walker.text() && vm.output == walker.output;
  if (look_alike && vm.failure == walker.failure && vm.fingerprint == walker.fingerprint) {
    if (vm.failure.empty()) return formatted("{}{} (both backends agree)\n", vm.output, vm.shown);
    return formatted("{}both failed: {}\n  {}\n", vm.output, vm.failure, vm.shown);
  }
  std::string text = "DIVERGENCE\n";
  for (const auto& [name, side] : {std::pair{"vm:", &vm}, {"walker:", &walker}}) {
    append_formatted(text, "  {:<7} {}\n", name, side->text());
    if (vm.output != walker.output) {
      append_formatted(text, "          after printing {}\n", quoted_string(side->output));
    }
  }
  if (look_alike)
    text += "note: they differ in what is not shown, or in the variables they leave\n";
  if (vm.ran_out() || walker.ran_out()) {
    text +=
        "note: the backends spend budgets at different rates; try again with higher `.limits`\n";
  }
  return text;
}

}  // namespace ember

// Reports, exit codes and the last line of defence against Ember's own faults.
#include "common/tool.h"

#include <sysexits.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <new>

#include "common/files.h"
#include "common/help.h"
#include "support/descriptor.h"
#include "support/format.h"
#include "support/stream.h"

namespace ember::tools {
namespace {

std::optional<ErrorFormat> error_format(const CommandLine& line) {
  const std::string name = line.value(Flag::error_format).value_or("human");
  if (name == "human") return ErrorFormat::human;
  if (name == "json") return ErrorFormat::json;
  if (name == "github") return ErrorFormat::github;
  return std::nullopt;
}

void write_error(std::string_view text) {
  try {
    write_all(STDERR_FILENO, text);
  } catch (const DiagnosticError&) {
    return;  // When stderr itself fails there is nobody left to tell.
  }
}

void on_fault(int signal_number) {
  for (const char* part :
       {"internal error: Ember died of a fault (SIG", sigabbrev_np(signal_number), ")\n"}) {
    [[maybe_unused]] const ssize_t count = write(STDERR_FILENO, part, std::strlen(part));
  }
  _exit(EX_SOFTWARE);
}

void set_up_signals() {
  // A closed pipe ends a tool quietly, even if its parent ignores the signal; a file that grows
  // past its limit is a failed write like any other.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);

  // The handler has its own stack, since the fault may be that the usual one ran out.
  static std::array<char, std::size_t{64} * 1024> handler_stack;
  const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
  struct sigaction action{};
  action.sa_handler = on_fault;
  action.sa_flags = SA_ONSTACK;
  if (stack_t current{}; sigaltstack(nullptr, &current) == 0 && current.ss_flags == SS_DISABLE) {
    sigaltstack(&stack, nullptr);
  } else {
    return;  // A sanitizer is watching, and its report says more.
  }
  for (const int fault : fault_signals) sigaction(fault, &action, nullptr);
}

}  // namespace

RenderOptions render_options(const CommandLine& line, int descriptor) {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool refused = line.has(Flag::no_color) || (no_color != nullptr && *no_color != '\0') ||
                       (terminal != nullptr && std::strcmp(terminal, "dumb") == 0);
  return {error_format(line).value_or(ErrorFormat::human), !refused && isatty(descriptor) != 0};
}

int report(const CommandLine& line, const Diagnostic& diagnostic) {
  write_error(render(diagnostic, render_options(line, STDERR_FILENO)));
  return exit_status(diagnostic.kind);
}

void end_open_line(const CommandLine& line, int descriptor) {
  const bool is_for_programs = error_format(line) != ErrorFormat::human;
  if (is_for_programs && is_same_file(descriptor, STDERR_FILENO)) write_error("\n");
}

bool is_ignored(int signal_number) {
  struct sigaction current{};
  return sigaction(signal_number, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

void end_by_signal(int signal_number) {
  std::signal(signal_number, SIG_DFL);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_UNBLOCK, &all, nullptr);
  std::raise(signal_number);
  _exit(128 + signal_number);  // The first process of a container cannot signal itself.
}

bool answer_help(const CommandLine& line, std::string_view usage, FlagGroups groups) {
  if (!error_format(line)) usage_error("--error-format must be human, json or github");
  const bool wants_help = line.has(Flag::help) || line.has(Flag::help_all);
  if (wants_help) {
    const auto length = line.has(Flag::help_all) ? HelpLength::whole : HelpLength::one_screen;
    write_all(STDOUT_FILENO, help_text(usage, groups, length));
  } else if (line.has(Flag::version)) {
    write_all(STDOUT_FILENO, formatted("{} {}\n", program_invocation_short_name, EMBER_VERSION));
  }
  return wants_help || line.has(Flag::version);
}

int run_tool(const CommandLine& line, const std::function<int()>& work) {
  set_up_signals();
  try {
    return work();
  } catch (const UpstreamFailure& failure) {
    return failure.status;
  } catch (const DiagnosticError& error) {
    return report(line, error.diagnostic);
  } catch (const std::bad_alloc&) {
    return report(line, {.kind = DiagnosticKind::memory_budget, .message = "not enough memory"});
  } catch (const std::exception& error) {
    return report(line, {.kind = DiagnosticKind::internal, .message = error.what()});
  }
}

}  // namespace ember::tools

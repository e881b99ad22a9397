// Starts stages, waits for them, and works out what their endings mean.
#include "common/pipeline.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "common/tool.h"
#include "support/diagnostic.h"
#include "support/format.h"

namespace ember::tools {
namespace {

[[noreturn]] void internal_error(std::string message, std::string help = {}) {
  throw DiagnosticError(
      {.kind = DiagnosticKind::internal, .message = std::move(message), .help = std::move(help)});
}

[[noreturn]] void cannot_start(const Words& words, int error) {
  internal_error(formatted("cannot start {}: {}", words[0], std::strerror(error)),
                 error == ENOENT ? "Ember's executables must stay together in one folder" : "");
}

std::vector<char*> argument_vector(const Words& words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

void hand_over(int descriptor, int target) {
  if (descriptor == target) {
    fcntl(descriptor, F_SETFD, 0);
  } else if (descriptor >= 0) {
    dup2(descriptor, target);
  }
}

void hold_back_interrupts(bool holds) {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &interrupt, nullptr);
}

// posix_spawn would do, except that it cannot tie the child's life to the driver's.
[[gnu::noinline]] pid_t start(const Command& command, int input, int output) {
  const std::vector<char*> arguments = argument_vector(command.words);
  const pid_t driver = getpid();
  volatile int error = 0;
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != driver) _exit(EX_SOFTWARE);
    hold_back_interrupts(false);
    hand_over(input, command.input_descriptor);
    hand_over(output, STDOUT_FILENO);
    execv(arguments[0], arguments.data());
    error = errno;
    _exit(EX_SOFTWARE);
  }
  if (child < 0 || error != 0) cannot_start(command.words, child < 0 ? errno : error);
  return child;
}

std::vector<pid_t> start_all(const Pipeline& pipeline, int input) {
  std::vector<pid_t> children;
  for (const Command& command : pipeline) {
    std::array<int, 2> ends = {-1, -1};
    if (&command != &pipeline.back() && pipe2(ends.data(), O_CLOEXEC) != 0) {
      cannot_start(command.words, errno);
    }
    children.push_back(start(command, input, ends[1]));
    if (&command != &pipeline.front()) close(input);
    if (ends[1] >= 0) close(ends[1]);
    input = ends[0];
  }
  return children;
}

// Leaves Ctrl-C to the stage that runs the script, which the driver must outlive.
void pass_interrupts_to(pid_t stage) {
  static std::atomic<pid_t> target;
  target = stage;
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* origin, void*) {
    const int error = errno;
    // One from the terminal has gone to every stage already.
    if (origin->si_code != SI_KERNEL) sigqueue(target, SIGINT, {});
    errno = error;
  };
  if (!is_ignored(SIGINT)) sigaction(SIGINT, &action, nullptr);
}

// Returns the status that a shell gives to a command that died of the signal.
int report_death(const CommandLine& line, const Command& command, int signal) {
  if (signal == SIGINT) end_by_signal(SIGINT);
  const std::string name = command.words[0].substr(command.words[0].rfind('/') + 1);
  const std::string cause = formatted("signal {} ({})", signal, strsignal(signal));
  end_open_line(line, STDERR_FILENO);  // Nobody knows where its output stopped.
  if (std::ranges::count(fault_signals, signal) != 0) {
    internal_error(formatted("{} died of {}", name, cause));
  }
  report(line, {.kind = DiagnosticKind::interrupted,
                .message = formatted("{} was killed by {}", name, cause)});
  return 128 + signal;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::strchr("_-+=.,/:@%", byte) != nullptr;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string text = "'";
  for (const char byte : word) text += byte == '\'' ? "'\\''" : std::string(1, byte);
  return text + "'";
}

}  // namespace

std::string own_executable() {
  std::array<char, PATH_MAX> buffer;
  const ssize_t size = readlink("/proc/self/exe", buffer.data(), buffer.size());
  if (size < 0) internal_error(formatted("cannot find this executable: {}", std::strerror(errno)));
  return {buffer.data(), static_cast<std::size_t>(size)};
}

std::string sibling_executable(std::string_view name) {
  const std::string own_path = own_executable();
  return formatted("{}/{}", own_path.substr(0, own_path.rfind('/')), name);
}

int spare_descriptor(int taken) {
  const auto is_spare = [&](int descriptor) {
    return descriptor != taken && fcntl(descriptor, F_GETFD) != 0;
  };
  for (int descriptor = 9; descriptor > STDERR_FILENO; --descriptor) {
    if (is_spare(descriptor)) return descriptor;
  }
  int descriptor = 10;
  while (!is_spare(descriptor)) ++descriptor;
  return descriptor;
}

int run_pipeline(const CommandLine& line, const Pipeline& pipeline, int input) {
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the exit statuses would be lost.
  hold_back_interrupts(true);     // The script may be running before the driver runs again.
  const std::vector<pid_t> children = start_all(pipeline, input);
  if (pipeline.back().runs_script) pass_interrupts_to(children.back());
  hold_back_interrupts(false);
  int result = 0;
  bool was_interrupted = false;
  for (std::size_t index = 0; index < children.size(); ++index) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(children[index], &status, 0));
    if (WIFEXITED(status)) {
      if (result == 0) result = WEXITSTATUS(status);
    } else if (WTERMSIG(status) == SIGINT && index + 1 < children.size()) {
      // It may have done its work already, and then the script must get to close its files.
      was_interrupted = true;
    } else if (const int signal = WTERMSIG(status); signal != SIGPIPE) {
      return report_death(line, pipeline[index], signal);
    } else if (index + 1 == children.size()) {
      raise(SIGPIPE);  // Whoever read the output has had enough.
      return 1;
    }
  }
  if (was_interrupted && result != 0) end_by_signal(SIGINT);
  return result;
}

int run_users_program(const std::string& command, const Words& arguments, int input) {
  Words words = {"/bin/sh", "-c", command + " \"$@\"", "sh"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const pid_t child = start({std::move(words)}, input, -1);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void replace_process(const Words& words) {
  execv(words[0].c_str(), argument_vector(words).data());
  cannot_start(words, errno);
}

std::string shell_text(const Pipeline& pipeline) {
  std::string text;
  for (const Command& command : pipeline) {
    if (!text.empty()) text += " |";
    for (const std::string& word : command.words) {
      append_formatted(text, "{}{}", text.empty() ? "" : " ", shell_word(word));
    }
  }
  const int program = pipeline.back().input_descriptor;
  if (program == STDIN_FILENO) return text + "\n";
  return formatted("{{ {0} {1}<&0 <&{2} {2}<&-; }} {2}<&0\n", text, program,
                   spare_descriptor(program));
}

}  // namespace ember::tools

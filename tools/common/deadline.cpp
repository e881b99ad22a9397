// The handler for SIGALRM, which can reach nothing but globals, and allocates nothing.
#include "common/deadline.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <tuple>
#include <vector>

namespace ember::tools {
namespace {

// The signal repeats, since one that comes just before a wait begins does not end that wait.
constexpr std::chrono::microseconds tick{20'000};
// After this, the script is stuck in a C module, or its output in a full pipe.
constexpr int ticks_to_stop = std::chrono::seconds(1) / tick;

std::atomic<int> ticks_left;

struct Deadline {
  std::string message;
  // A shell that starts `>(tee log)` and then becomes this process leaves it such a child.
  std::vector<pid_t> inherited_children;
};
// Never destroyed, since the signal goes on coming while `exit` destroys globals.
Deadline* deadline;

template <typename Visit>
void for_each_child(const Visit& visit) {
  std::array<char, 4096> text;
  const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  const char* end = text.data() + std::max<ssize_t>(read(file, text.data(), text.size()), 0);
  close(file);
  // Each number is followed by a space, unless it was cut short.
  for (const char* next = text.data(); next < end; ++next) {
    pid_t child = 0;
    next = std::from_chars(next, end, child).ptr;
    if (next < end && child > 0) visit(child);
  }
}

// It reaps nothing, since `system` or `pclose` is waiting to.
bool kill_if_running(pid_t child) {
  siginfo_t ended{};
  const auto has_ended = [&](int flags) {
    return waitid(P_PID, child, &ended, WEXITED | WNOWAIT | flags) != 0 || ended.si_pid != 0;
  };
  return !has_ended(WNOHANG) && kill(child, SIGKILL) == 0 && has_ended(0);
}

// Commands share this process's group, to read the terminal, so they cannot be killed as a group.
void kill_commands() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // The children of each become this process's own.
  for (bool has_killed = true; has_killed;) {
    has_killed = false;
    for_each_child([&](pid_t child) {
      if (std::ranges::count(deadline->inherited_children, child) > 0) return;
      has_killed |= kill_if_running(child);
    });
  }
}

void on_tick(int /*signal*/) {
  const int error = errno;
  kill_commands();
  if (ticks_left-- <= 0) {
    const std::string& message = deadline->message;
    pollfd errors{STDERR_FILENO, POLLOUT, 0};  // That may be the full pipe.
    if (poll(&errors, 1, 0) > 0) std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  }
  errno = error;
}

}  // namespace

void start_deadline_timer(std::chrono::nanoseconds timeout, std::string last_words) {
  if (deadline == nullptr) deadline = new Deadline;  // The explorer runs a script twice.
  deadline->message = std::move(last_words);
  for_each_child([](pid_t child) { deadline->inherited_children.push_back(child); });
  struct sigaction action{};  // Without SA_RESTART, so that a blocked read gives up.
  action.sa_handler = on_tick;
  sigaction(SIGALRM, &action, nullptr);
  sigaddset(&action.sa_mask, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  const auto first = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
  const itimerval timer{.it_interval = {0, tick.count()},
                        .it_value = {first / 1'000'000, first % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void allow_script_to_stop() { ticks_left = ticks_to_stop; }

}  // namespace ember::tools

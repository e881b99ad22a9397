// The handler for SIGINT, which can reach nothing but globals.
#include "common/interrupts.h"

#include <atomic>
#include <chrono>
#include <csignal>

#include "common/tool.h"
#include "engine/session.h"
#include "stdlib/library.h"

namespace ember::tools {
namespace {

using Clock = std::chrono::steady_clock;

// A signal to a whole process group comes twice: directly, and passed on by the driver.
constexpr std::chrono::milliseconds echo_time{50};

std::atomic<Session*> target;
std::atomic<bool> interrupted;
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is a constant.
constinit std::atomic<Clock::time_point> last_interrupt;

void on_interrupt(int /*signal*/, siginfo_t* origin, void* /*context*/) {
  const Clock::time_point now = Clock::now();
  if (now - last_interrupt.load() < echo_time) return;
  Session* session = target;
  // The direct one may have come during `os.execute`, which left it to the command.
  const bool is_passed_on = origin->si_code == SI_QUEUE;
  if (is_passed_on && session != nullptr &&
      now - echo_time < session->environment().command_ended.load()) {
    return;
  }
  if (interrupted.exchange(true)) end_by_signal(SIGINT);
  last_interrupt = now;
  if (session != nullptr) session->state().meter.request_interrupt_error();
}

}  // namespace

void send_interrupts_to(Session* session) {
  if (session != nullptr) interrupted = false;
  if (target.exchange(session) != nullptr || is_ignored(SIGINT)) return;
  struct sigaction action{};  // Without SA_RESTART, so that a blocked read gives up.
  action.sa_sigaction = on_interrupt;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
}

void end_if_interrupted() {
  if (interrupted) end_by_signal(SIGINT);
}

}  // namespace ember::tools

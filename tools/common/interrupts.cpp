// The handler for SIGINT, which can reach nothing but globals.
#include "common/interrupts.h"

#include <atomic>
#include <chrono>
#include <csignal>

#include "common/tool.h"
#include "engine/session.h"

namespace ember::tools {
namespace {

using Clock = std::chrono::steady_clock;

// A signal to a whole process group comes twice: directly, and passed on by the driver.
constexpr std::chrono::milliseconds echo_time{50};

std::atomic<Session*> target;
std::atomic<bool> interrupted;
std::atomic<Clock::time_point> last_interrupt;

void on_interrupt(int /*signal*/) {
  const Clock::time_point now = Clock::now();
  if (now - last_interrupt.load() < echo_time) return;
  if (interrupted.exchange(true)) end_by_signal(SIGINT);
  last_interrupt = now;
  if (Session* session = target) session->state().meter.request_interrupt_error();
}

}  // namespace

void send_interrupts_to(Session* session) {
  if (session != nullptr) interrupted = false;
  if (target.exchange(session) != nullptr || is_ignored(SIGINT)) return;
  struct sigaction action{};  // Without SA_RESTART, so that a blocked read gives up.
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
}

void end_if_interrupted() {
  if (interrupted) end_by_signal(SIGINT);
}

}  // namespace ember::tools

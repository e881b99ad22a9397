#include "profiler/timer.h"

#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>

#include "support/diagnostic.h"
#include "support/format.h"

namespace ember::profiler {
namespace {

ThreadTimer::Receiver receiver = nullptr;
struct sigaction host_action;

Interruption interruption_of([[maybe_unused]] const mcontext_t& machine) {
  Interruption where;
#if defined(__x86_64__)
  where.address = machine.gregs[REG_RIP];
  where.registers[0] = machine.gregs[REG_RDI];
  std::copy(machine.gregs, machine.gregs + REG_RSP, where.registers.begin() + 1);
#elif defined(__aarch64__)
  where.address = machine.pc;
  std::ranges::copy(machine.regs, where.registers.begin());
#endif
  return where;
}

void on_signal(int number, siginfo_t* origin, void* context) {
  if (origin->si_code == SI_TIMER && origin->si_value.sival_ptr == &host_action) {
    const int saved_errno = errno;
    // The kernel looks at the timer only at its own ticks, and counts the periods in between.
    receiver(interruption_of(static_cast<ucontext_t*>(context)->uc_mcontext),
             1 + static_cast<std::uint64_t>(origin->si_overrun));
    errno = saved_errno;
  } else if (host_action.sa_handler != SIG_DFL && host_action.sa_handler != SIG_IGN) {
    // The host has a profiler of its own.
    (host_action.sa_flags & SA_SIGINFO) != 0 ? host_action.sa_sigaction(number, origin, context)
                                             : host_action.sa_handler(number);
  }
}

// It is never removed, since a signal may still be on its way when the last timer has gone.
void install_handler(ThreadTimer::Receiver given) {
  receiver = given;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, &host_action);
}

}  // namespace

std::shared_ptr<ThreadTimer> ThreadTimer::of_this_thread(Receiver given) {
  thread_local std::weak_ptr<ThreadTimer> running;
  std::shared_ptr<ThreadTimer> timer = running.lock();
  if (timer) return timer;
  static std::once_flag installed;
  std::call_once(installed, install_handler, given);
  running = timer = std::make_shared<ThreadTimer>();
  return timer;
}

ThreadTimer::ThreadTimer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event.sigev_value.sival_ptr = &host_action;  // Any address that tells these signals from others.
  event._sigev_un._tid = gettid();             // glibc has no other name for it before 2.41.
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0) {
    throw DiagnosticError(
        {.kind = DiagnosticKind::usage,
         .message = formatted("cannot start the profiler's timer: {}", std::strerror(errno))});
  }
  constexpr timespec millisecond{0, 1'000'000};
  constexpr itimerspec period{millisecond, millisecond};
  timer_settime(timer_, 0, &period, nullptr);
}

}  // namespace ember::profiler

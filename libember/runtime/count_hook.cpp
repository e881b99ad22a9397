// Handing the countdown of a hook to the meter, and taking it back.
#include "runtime/count_hook.h"

#include <algorithm>

namespace ember {
namespace {

// Below this count a hook is called exactly on time, as a debugger that steps by it would want.
constexpr std::int32_t least_sleeping_count = 100;
// Falling asleep and waking cost about as much as watching this many instructions.
constexpr std::int32_t shortest_sleep = 8;

}  // namespace

void let_hook_sleep_if_idle(Thread& thread) {
  const Hook& hook = thread.hook;
  if (hook.count < least_sleeping_count || hook.countdown < shortest_sleep || hook.on_call ||
      hook.on_return || hook.on_line) {
    return;
  }
  thread.hooked = false;
  thread.state.meter.set_alarm(hook.countdown - 1);
}

void wake_hook(Thread& thread) {
  assert(has_sleeping_hook(thread));
  Meter& meter = thread.state.meter;
  Hook& hook = thread.hook;
  // The alarm is gone if a halt or a host switched threads while the hook slept.
  const std::int64_t left = meter.has_alarm() ? meter.until_alarm() + 1 : 1;
  hook.countdown =
      static_cast<std::int32_t>(std::clamp<std::int64_t>(left, 2 - hook.count, hook.count));
  meter.clear_alarm();
  thread.hooked = true;
}

bool count_toward_hook(Hook& hook) {
  if (hook.count == 0 || --hook.countdown > 0) return false;
  // An event that comes late brings the next one nearer, so that on average none is.
  hook.countdown += hook.count;
  return true;
}

}  // namespace ember

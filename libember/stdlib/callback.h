// A function that the library calls over and over, such as the order of a `sort`.
#pragma once

#include "runtime/state.h"

namespace ember {

// Does what `thread.call(slot, 1)` does. Compiled code and bytecode that has run before need none
// of the layers between that and the backend, unless the fuel has run out: a task may pause there.
[[gnu::always_inline]] inline void call_back(Thread& thread, std::size_t slot) {
  const Value& function = thread.at(slot);
  if (!function.is_closure() || !function.as_closure()->code->is_quick ||
      thread.state.speculating || thread.state.meter.fuel < 0 || !thread.backend->runs_bytecode)
      [[unlikely]] {
    return thread.call(slot, 1);
  }
  if (!thread.try_call(slot, 1)) [[unlikely]]
    raise_pending_error(thread);
}

}  // namespace ember

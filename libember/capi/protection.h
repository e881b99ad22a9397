// Protected mode, for `lua_pcall` and `lua_load`.
#pragma once

#include "capi/stack.h"

namespace ember {

// After an error: runs the handler, closes variables, and leaves the error value in the
// checkpoint's slot. Gives the status. It throws again what no script may catch.
int recover_for_c(Thread& thread, const Thread::Checkpoint& start,
                  std::optional<std::size_t> handler_slot);

// Runs `work`, which fails by giving false or by throwing, and gives the C API's status. The thread
// must be current, and the call `guarded`.
template <typename Work>
[[gnu::always_inline]] inline int protect_current(Thread& thread, std::size_t slot,
                                                  std::optional<std::size_t> handler_slot,
                                                  Work work) {
  const Thread::Checkpoint start = thread.checkpoint(slot);
  try {
    if (work()) [[likely]]
      return LUA_OK;
  } catch (const ScriptError&) {  // NOLINT(bugprone-empty-catch): State::error has it.
  } catch (...) {
    keep_exception(thread.state);
  }
  return recover_for_c(thread, start, handler_slot);
}

// The same for any thread, from anywhere.
template <typename Work>
int protect(Thread& thread, std::size_t slot, std::optional<std::size_t> handler_slot, Work work) {
  int status = LUA_OK;
  run_on(thread, slot, [&] { status = protect_current(thread, slot, handler_slot, work); });
  return status;
}

}  // namespace ember

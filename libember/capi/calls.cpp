// Calling functions from C, with and without protection and continuations.
#include "capi/protection.h"
#include "capi/stack.h"

using namespace ember;

namespace {

static_assert(static_cast<int>(CallStatus::yielded) == LUA_YIELD &&
              static_cast<int>(CallStatus::runtime_error) == LUA_ERRRUN &&
              static_cast<int>(CallStatus::memory_error) == LUA_ERRMEM &&
              static_cast<int>(CallStatus::handler_error) == LUA_ERRERR &&
              all_results == LUA_MULTRET);

bool may_continue(const Thread& thread, lua_KFunction function) {
  return function != nullptr && thread.state.current == &thread && thread.is_yieldable();
}

void call_continuably(Thread& thread, const Continuation& continuation, bool is_protected) {
  const std::optional<Outcome> outcome = guarded(lua_state_of(thread), [&] {
    return call_with_continuation(thread, continuation, is_protected);
  });
  if (outcome) escape(thread.state, *outcome);
}

// False after an error, with the frames intact.
bool try_call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  const int asked = results_to_ask_for(thread, wanted);
  if (!thread.try_call(slot, asked, frame_flags)) [[unlikely]]
    return false;
  if (asked != wanted) adjust_results(thread, slot, wanted);
  return true;
}

std::size_t callee_slot(const Thread& thread, int argument_count) {
  assert(argument_count >= 0 && argument_count < thread.top - thread.frame->base);
  return thread.size() - argument_count - 1;
}

// Whether the call needs nothing of the two functions below.
bool is_plain_call(const Thread& thread, int wanted, lua_KFunction function) {
  return function == nullptr && wanted <= Thread::spare_slots && thread.state.current == &thread &&
         thread.state.meter.fuel >= 0;
}

[[gnu::noinline]] void call_in_general(Thread& thread, std::size_t slot, int wanted,
                                       lua_KContext context, lua_KFunction function) {
  allow_finalizers(thread);
  if (may_continue(thread, function))
    return call_continuably(thread, {function, context, slot, wanted}, false);
  run_on(thread, slot, [&] {
    if (!try_call(thread, slot, wanted, 0)) raise_pending_error(thread);
  });
}

[[gnu::noinline]] int protected_call_in_general(Thread& thread, const Continuation& call) {
  allow_finalizers(thread);
  if (may_continue(thread, call.function)) {
    call_continuably(thread, call, true);
    return LUA_OK;
  }
  return protect(thread, call.slot, call.handler_slot,
                 [&] { return try_call(thread, call.slot, call.wanted, Frame::called_protected); });
}

}  // namespace

int ember::recover_for_c(Thread& thread, const Thread::Checkpoint& start,
                         std::optional<std::size_t> handler_slot) {
  State& state = thread.state;
  if (state.escaping_exception) {
    if (state.landing == nullptr) thread.abandon(start);  // The host is next to see it.
    std::rethrow_exception(std::exchange(state.escaping_exception, {}));
  }
  if (handler_slot && state.current == &thread) thread.run_message_handler(*handler_slot);
  thread.recover(start, handler_slot);
  return static_cast<int>(status_of(state.error));
}

void lua_callk(lua_State* handle, int argument_count, int wanted, lua_KContext context,
               lua_KFunction function) {
  Thread& thread = thread_of(handle);
  const std::size_t slot = callee_slot(thread, argument_count);
  if (!is_plain_call(thread, wanted, function)) [[unlikely]]
    return call_in_general(thread, slot, wanted, context, function);
  if (!guarded(handle, [&] { return thread.try_call(slot, wanted); })) [[unlikely]]
    raise_in_c(thread);
}

int lua_pcallk(lua_State* handle, int argument_count, int wanted, int handler, lua_KContext context,
               lua_KFunction function) {
  Thread& thread = thread_of(handle);
  const std::size_t slot = callee_slot(thread, argument_count);
  const auto handler_slot = handler != 0 ? std::optional(slot_at(thread, handler)) : std::nullopt;
  if (!is_plain_call(thread, wanted, function)) [[unlikely]]
    return protected_call_in_general(thread, {function, context, slot, wanted, handler_slot});
  return guarded(handle, [&] {
    return protect_current(thread, slot, handler_slot,
                           [&] { return thread.try_call(slot, wanted, Frame::called_protected); });
  });
}

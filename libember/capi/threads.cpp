// Threads, and resuming and yielding from C.
#include "capi/stack.h"
#include "runtime/coroutine.h"

using namespace ember;

namespace {

using Status = Thread::Status;

// A C hook has no frame of its own.
bool is_in_hook(const Thread& thread) {
  return thread.hook.hooked_depth != 0 && std::cmp_equal(thread.hook.hooked_depth, thread.depth());
}

// The continuation of a C function that named none: it returns the values that it was resumed with.
int return_new_values(lua_State* handle, int /*status*/, lua_KContext old_count) {
  return lua_gettop(handle) - static_cast<int>(old_count);
}

bool has_yielded(const Thread& thread) {
  return thread.status == Status::suspended && thread.depth() > 0;
}

// Null if it can be resumed. A host may even resume the main thread, while that runs nothing.
const char* reason_not_to_resume(const Thread& coroutine, int argument_count) {
  const Thread& resumer = *coroutine.state.current;
  if (!has_yielded(coroutine)) {
    const bool is_idle = coroutine.depth() == 0 && coroutine.status != Status::normal;
    if (coroutine.status != Status::dead && !is_idle)
      return "cannot resume non-suspended coroutine";
    if (coroutine.failed || !is_idle || std::cmp_equal(coroutine.size() - 1, argument_count)) {
      return "cannot resume dead coroutine";
    }
  }
  return resumer.is_nested_too_deeply() ? "C stack overflow" : nullptr;
}

Transfer resume(Thread& coroutine, int argument_count) {
  Thread& resumer = *coroutine.state.current;
  const Status resumer_status = resumer.status;
  const bool was_resumable = std::exchange(coroutine.resumable, true);
  coroutine.started = has_yielded(coroutine);
  coroutine.wrapped = false;
  coroutine.status = Status::running;
  if (&resumer != &coroutine) switch_into(resumer, coroutine);

  const Transfer transfer = coroutine.backend->resume(coroutine, argument_count);

  coroutine.started = true;
  coroutine.resumable = was_resumable;
  if (transfer.kind == Transfer::Kind::failed) record_failure(coroutine);
  const bool yielded = transfer.kind == Transfer::Kind::yielded;
  if (&resumer != &coroutine) {
    switch_out_of(coroutine, yielded ? Status::suspended : Status::dead);
    resumer.status = resumer_status;
  } else if (transfer.kind != Transfer::Kind::returned) {
    coroutine.status = yielded ? Status::suspended : Status::dead;
  }
  return transfer;
}

// False, with State::error set, if the thread had failed or fails now.
bool reset(Thread& thread) {
  Thread& running = *thread.state.current;
  if (&thread != &running) return close_coroutine(running, thread);
  return close_stack(thread);
}

}  // namespace

lua_State* lua_newthread(lua_State* handle) {
  return lua_state_of(
      *push_new(handle, [&](State& /*state*/) { return new_empty_coroutine(thread_of(handle)); }));
}

int lua_status(lua_State* handle) {
  const Thread& thread = thread_of(handle);
  if (thread.failed)
    return thread.error_kind == DiagnosticKind::memory_budget ? LUA_ERRMEM : LUA_ERRRUN;
  return has_yielded(thread) ? LUA_YIELD : LUA_OK;
}

int lua_isyieldable(lua_State* handle) {
  const Thread& thread = thread_of(handle);
  return is_in_hook(thread) ? thread.hook.may_yield : thread.is_yieldable();
}

int lua_resume(lua_State* handle, lua_State* /*from*/, int argument_count, int* result_count) {
  Thread& coroutine = thread_of(handle);
  State& state = coroutine.state;
  assert(argument_count <= lua_gettop(handle));
  if (const char* reason = reason_not_to_resume(coroutine, argument_count)) {
    coroutine.top -= argument_count;
    lua_pushstring(handle, reason);
    return LUA_ERRRUN;
  }
  const Transfer transfer = guarded(handle, [&] { return resume(coroutine, argument_count); });
  if (transfer.kind == Transfer::Kind::failed)
    push(coroutine, std::exchange(state.error.value, {}));
  if (result_count != nullptr) {
    *result_count = transfer.kind == Transfer::Kind::yielded ? transfer.count : lua_gettop(handle);
  }
  return lua_status(handle);
}

int lua_yieldk(lua_State* handle, int count, lua_KContext context, lua_KFunction function) {
  Thread& thread = thread_of(handle);
  assert(count <= lua_gettop(handle));
  if (thread.state.current != &thread || lua_isyieldable(handle) == 0) [[unlikely]] {
    guarded(handle, [&] { refuse_yield(thread); });
    raise_in_c(thread);
  }
  if (is_in_hook(thread)) {
    assert(count == 0 && function == nullptr);
    thread.hook.wants_yield = true;
    return 0;
  }
  // Slots are closed when C code returns, so with any marked there must be some to return to.
  if (function == nullptr && thread.has_variable_to_close(slot_at(thread, 1))) {
    function = return_new_values;
    context = lua_gettop(handle) - count;
  }
  if (function != nullptr) {
    guarded(handle, [&] { set_continuation(thread, thread.depth(), {function, context}); });
  }
  escape(thread.state, yield_coroutine(thread, count));
}

int lua_resetthread(lua_State* handle) {
  Thread& thread = thread_of(handle);
  if (guarded(handle, [&] { return reset(thread); })) return LUA_OK;
  push(thread, std::exchange(thread.state.error.value, {}));
  return static_cast<int>(status_of(thread.state.error));
}

int lua_closethread(lua_State* handle, lua_State* /*from*/) { return lua_resetthread(handle); }

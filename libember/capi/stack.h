// What every function of the C API needs: to find the value at an index, to push one, and to keep
// Ember's exceptions out of C code. Start here to read this folder, then runtime/c_function.h.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_set>

#include "capi/lua_headers.h"
#include "runtime/c_function.h"

namespace ember {

class Host;

// What the C API keeps for each State.
class CApi final : public Resource {
public:
  void trace(Marker& marker) override;

  Host* host = nullptr;  // Null unless the C API made the state.
  lua_CFunction panic = nullptr;
  lua_Alloc allocator = nullptr;  // Null for the default one.
  void* allocator_data = nullptr;
  String* memory_message = nullptr;       // Made while there was memory for it, if there is a host.
  Table* stand_ins = nullptr;             // See `lua_tocfunction`.
  std::unordered_set<std::string> names;  // That the debug interface has handed out.
};

CApi& make_c_api(State& state);
// It never collects.
inline CApi& c_api_of(State& state) {
  return state.c_api != nullptr ? static_cast<CApi&>(*state.c_api) : make_c_api(state);
}

// Indices.

// What an index with no value reads as.
inline constexpr Value no_value;
inline bool is_none(const Value& value) { return &value == &no_value; }

// The reference is good until the next push or call.
[[gnu::always_inline]] inline const Value& value_at(Thread& thread, int index) {
  if (index > 0) {
    const Value* place = thread.frame->base + (index - 1);
    return place < thread.top ? *place : no_value;
  }
  if (index > LUA_REGISTRYINDEX) [[likely]] {
    assert(index < 0 && -index <= thread.top - thread.frame->base);
    return thread.top[index];
  }
  if (index == LUA_REGISTRYINDEX) return thread.state.registry_value;
  const Value& function = thread.frame->function();
  const int upvalue = LUA_REGISTRYINDEX - index - 1;
  return function.is_native() && upvalue < function.as_native()->value_count
             ? function.as_native()->values()[upvalue]
             : no_value;
}
[[gnu::always_inline]] inline const Value& value_at(lua_State* handle, int index) {
  return value_at(thread_of(handle), index);
}

// For an index that is no pseudo-index.
inline std::size_t slot_at(const Thread& thread, int index) {
  assert(index != 0 && index > LUA_REGISTRYINDEX);
  return (index > 0 ? thread.frame->base + (index - 1) : thread.top + index) - thread.stack;
}

// For a valid index, other than the registry's.
inline void store_at(Thread& thread, int index, const Value& value) {
  auto& place = const_cast<Value&>(value_at(thread, index));
  assert(!is_none(place) && index != LUA_REGISTRYINDEX);
  place = value;
  thread.state.heap.barrier(
      index < LUA_REGISTRYINDEX ? thread.frame->function().as_object() : &thread, value);
}

// The C API's LUA_T... for a tag.
inline int type_code(Tag tag) {
  static constexpr std::array<std::int8_t, tag_count> codes = {
      LUA_TNIL,    LUA_TBOOLEAN, LUA_TBOOLEAN,  LUA_TNUMBER,   LUA_TNUMBER,   LUA_TLIGHTUSERDATA,
      LUA_TSTRING, LUA_TTABLE,   LUA_TFUNCTION, LUA_TFUNCTION, LUA_TUSERDATA, LUA_TTHREAD};
  return codes[static_cast<std::size_t>(tag)];
}

// Errors.

// Leaves the C code that called the API, with State::error or State::escaping_exception. Where
// nothing can catch an error, it panics.
[[noreturn]] void raise_in_c(Thread& thread);
// In a `catch`: keeps the exception in State::escaping_exception, or makes a script error of it.
void keep_exception(State& state);

// Runs whatever may throw. It must not call the C API, and its caller must own nothing.
template <typename Work>
[[gnu::always_inline]] inline auto guarded(lua_State* handle, Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const ScriptError&) {  // NOLINT(bugprone-empty-catch): State::error has it.
  } catch (...) {
    keep_exception(thread_of(handle).state);
  }
  raise_in_c(thread_of(handle));
}

// Makes a thread current while `work` runs. After an error, its stack is cut back to `slot`.
void run_on_other_thread(Thread& thread, std::size_t slot, const std::function<void()>& work);

// As `guarded`, for work that may call functions or raise errors on the thread. C code may use any
// thread, where the runtime expects the current one.
template <typename Work>
[[gnu::always_inline]] inline void run_on(Thread& thread, std::size_t slot, Work work) {
  guarded(lua_state_of(thread), [&] {
    if (thread.state.current == &thread) [[likely]]
      return work();
    run_on_other_thread(thread, slot, std::ref(work));
  });
}

// Runs a hook, reader, writer or warning function on the current thread, and throws its errors.
template <typename Callback>
void call_back(State& state, Callback callback) {
  Thread& thread = *state.current;
  ++thread.unyieldable_calls;
  const Outcome outcome = run_c_code(thread, [&callback](Thread& /*thread*/) {
    callback();
    return 0;
  });
  if (outcome.action == Outcome::Action::raise) raise_pending_error(thread);
  --thread.unyieldable_calls;
}

// Pushing.

// A thread that is not running needs the write barrier.
[[gnu::always_inline]] inline bool can_push(const Thread& thread, const Value& value) {
  return thread.top < thread.stack_limit && !(value.is_object() && thread.needs_barrier);
}
// Gives the value's type code.
int push_slowly(Thread& thread, Value value);

// The stack grows as needed, so no push can overflow it.
[[gnu::always_inline]] inline int push_giving_type(Thread& thread, const Value& value) {
  if (!can_push(thread, value)) [[unlikely]]
    return push_slowly(thread, value);
  *thread.top++ = value;
  return type_code(value.tag);
}

[[gnu::always_inline]] inline void push(Thread& thread, const Value& value) {
  push_giving_type(thread, value);
}

void run_due_finalizers(Thread& thread);

// C code may make garbage for a long time and run no instruction. So, as in Lua, finalizers may run
// in the functions that make objects.
[[gnu::always_inline]] inline void allow_finalizers(Thread& thread) {
  if (thread.state.meter.fuel < 0) [[unlikely]]
    run_due_finalizers(thread);
}

// Pushes the object that `make` gives, and gives it too.
template <typename Make>
[[gnu::always_inline]] inline auto* push_new(lua_State* handle, Make make) {
  Thread& thread = thread_of(handle);
  auto* object = guarded(handle, [&] { return make(thread.state); });
  push(thread, object);
  allow_finalizers(thread);
  return object;
}

}  // namespace ember

// Moving values about on the stack, and to-be-closed slots.
#include "capi/stack.h"

#include <algorithm>

#include "runtime/coroutine.h"
#include "runtime/heap/marker.h"

namespace ember {
namespace {

void close_slots_from(Thread& thread, std::size_t level) {
  run_on(thread, level, [&] {
    while (thread.has_variable_to_close(level)) {
      const std::size_t slot = thread.size();
      thread.push_close_call({});
      thread.call(slot, 0);
    }
  });
}

[[gnu::noinline]] void resize_slowly(Thread& thread, std::size_t size) {
  if (thread.has_variable_to_close(size)) close_slots_from(thread, size);
  while (thread.size() < size) push(thread, {});
  thread.set_size(size);
}

}  // namespace

void CApi::trace(Marker& marker) {
  marker.mark_object(memory_message);
  marker.mark_object(stand_ins);
}

CApi& make_c_api(State& state) {
  auto made = std::make_unique<CApi>();
  CApi& api = *made;
  state.heap.adopt(std::move(made), sizeof(CApi));
  state.c_api = &api;
  return api;
}

[[gnu::noinline]] int push_slowly(Thread& thread, Value value) {
  guarded(lua_state_of(thread), [&] { thread.push(value); });
  thread.state.heap.remember(&thread);
  return type_code(value.tag);
}

void run_due_finalizers(Thread& thread) {
  guarded(lua_state_of(thread), [&] {
    thread.state.run_finalizers();
    thread.state.charge(0);
  });
}

}  // namespace ember

using namespace ember;

int lua_gettop(lua_State* handle) {
  const Thread& thread = thread_of(handle);
  return static_cast<int>(thread.top - thread.frame->base);
}

int lua_absindex(lua_State* handle, int index) {
  return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(handle) + index + 1;
}

void lua_settop(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  Value* top = index >= 0 ? thread.frame->base + index : thread.top + (index + 1);
  assert(top >= thread.frame->base);
  if (top > thread.top || thread.to_close_count != 0) [[unlikely]]
    return resize_slowly(thread, top - thread.stack);
  thread.top = top;
}

void lua_pushvalue(lua_State* handle, int index) {
  push(thread_of(handle), value_at(handle, index));
}

void lua_rotate(lua_State* handle, int index, int places) {
  const Thread& thread = thread_of(handle);
  Value* first = &thread.at(slot_at(thread, index));
  Value* last = thread.top - 1;
  assert(first <= last && std::abs(places) <= thread.top - first);
  // These two are `lua_insert` and `lua_remove`, mostly over a value or two.
  if (places == 1) {
    for (; first != last; ++first) std::swap(*first, *last);
  } else if (places == -1) {
    for (; first != last; ++first) std::swap(first[0], first[1]);
  } else {
    std::rotate(first, places >= 0 ? thread.top - places : first - places, thread.top);
  }
}

void lua_copy(lua_State* handle, int from, int to) {
  store_at(thread_of(handle), to, value_at(handle, from));
}

int lua_checkstack(lua_State* handle, int count) {
  Thread& thread = thread_of(handle);
  if (count > Thread::max_values - lua_gettop(handle)) return 0;
  if (thread.stack_limit - thread.top >= count) return 1;
  return guarded(handle, [&] { return succeeds([&] { thread.reserve(count); }) ? 1 : 0; });
}

void lua_xmove(lua_State* from, lua_State* to, int count) {
  Thread& destination = thread_of(to);
  assert(&thread_of(from).state == &destination.state && count <= lua_gettop(from));
  if (from == to) return;
  guarded(from, [&] { destination.reserve(count); });
  move_values(thread_of(from), destination, count);
  destination.state.heap.remember(&destination);
}

void lua_toclose(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  const std::size_t slot = slot_at(thread, index);
  assert(!thread.has_variable_to_close(slot));
  run_on(thread, thread.size(), [&] { thread.mark_to_close(slot); });
}

void lua_closeslot(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  const std::size_t slot = slot_at(thread, index);
  close_slots_from(thread, slot);
  thread.at(slot) = Value();
}

// Functions as values: C closures, and loading and dumping chunks.
#include <algorithm>
#include <utility>

#include "capi/protection.h"
#include "capi/stack.h"
#include "stdlib/loading.h"

using namespace ember;

namespace {

// The library's functions are not C functions, but C code may ask for their addresses. Each that it
// asks about is given one of these stand-ins, which calls it. CApi::stand_ins maps both ways.
constexpr int stand_in_count = 256;

int return_everything(lua_State* handle, int /*status*/, lua_KContext /*context*/) {
  return lua_gettop(handle);
}

[[gnu::noinline]] int call_stood_in_for(lua_State* handle, int number) {
  Thread& thread = thread_of(handle);
  const Table* stand_ins = c_api_of(thread.state).stand_ins;
  push(thread, stand_ins != nullptr ? stand_ins->get_item(number) : Value());
  lua_insert(handle, 1);
  lua_callk(handle, lua_gettop(handle) - 1, LUA_MULTRET, 0, return_everything);
  return lua_gettop(handle);
}

template <int Number>
int stand_in(lua_State* handle) {
  return call_stood_in_for(handle, Number);
}

// A table of the addresses would have to be relocated at every start.
template <int... Indices>
lua_CFunction stand_in_numbered(Integer number, std::integer_sequence<int, Indices...> /*all*/) {
  lua_CFunction found = nullptr;
  ((found = number == Indices + 1 ? stand_in<Indices + 1> : found), ...);
  return found;
}

lua_CFunction stand_in_for(State& state, Native* native) {
  CApi& api = c_api_of(state);
  if (api.stand_ins == nullptr) {
    api.stand_ins = new_table(state);
    state.heap.remember(&api);
  }
  const Value known = api.stand_ins->get(state, native);
  const Integer number = known.is_nil() ? api.stand_ins->length + 1 : known.as_integer();
  const lua_CFunction function =
      stand_in_numbered(number, std::make_integer_sequence<int, stand_in_count>());
  if (known.is_nil() && function != nullptr) {
    api.stand_ins->set_item(state, number, native);
    api.stand_ins->set(state, native, Value::integer(number));
    set_light_c_function(state, function, native);
  }
  return function;
}

std::string read_chunk(lua_State* handle, lua_Reader reader, void* data) {
  std::string chunk;
  while (true) {
    const char* piece = nullptr;
    std::size_t size = 0;
    call_back(thread_of(handle).state, [&] { piece = reader(handle, data, &size); });
    if (piece == nullptr || size == 0) return chunk;
    chunk.append(piece, size);
  }
}

[[gnu::noinline]] void push_new_function(lua_State* handle, lua_CFunction function,
                                         int upvalue_count) {
  Thread& thread = thread_of(handle);
  push_new(handle, [&](State& state) {
    if (upvalue_count == 0) return light_c_function(state, function);
    Native* closure = new_c_closure(state, function, upvalue_count);
    thread.top -= upvalue_count;
    std::copy_n(thread.top, upvalue_count, closure->values());
    return closure;
  });
}

}  // namespace

void lua_pushcclosure(lua_State* handle, lua_CFunction function, int upvalue_count) {
  Thread& thread = thread_of(handle);
  assert(upvalue_count >= 0 && upvalue_count <= std::min(255, lua_gettop(handle)));
  Native* known = upvalue_count == 0 ? find_light_c_function(thread.state, function) : nullptr;
  known != nullptr ? push(thread, known) : push_new_function(handle, function, upvalue_count);
}

lua_CFunction lua_tocfunction(lua_State* handle, int index) {
  const Value value = value_at(handle, index);
  if (!value.is_native()) return nullptr;
  if (value.as_native()->c_function != nullptr) return value.as_native()->c_function;
  return guarded(handle, [&] { return stand_in_for(thread_of(handle).state, value.as_native()); });
}

int lua_load(lua_State* handle, lua_Reader reader, void* data, const char* name, const char* mode) {
  Thread& thread = thread_of(handle);
  bool is_valid = true;
  const int status = protect(thread, thread.size(), std::nullopt, [&] {
    const std::string chunk = read_chunk(handle, reader, data);
    is_valid = load_chunk({thread, thread.size(), 0}, chunk, name != nullptr ? name : "?",
                          mode != nullptr ? mode : "bt");
    return true;
  });
  allow_finalizers(thread);
  return status == LUA_OK && !is_valid ? LUA_ERRSYNTAX : status;
}

int lua_dump(lua_State* handle, lua_Writer writer, void* data, int strip) {
  const Value function = value_at(handle, -1);
  if (!function.is_closure()) return 1;
  return guarded(handle, [&] {
    const std::string chunk = function.as_closure()->code->dump(strip != 0);
    int status = 0;
    call_back(thread_of(handle).state,
              [&] { status = writer(handle, chunk.data(), chunk.size(), data); });
    return status;
  });
}

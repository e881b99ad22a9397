// The auxiliary library's checks of a C function's arguments, and its errors. Each check has the
// right type as a quick case, and leaves conversions to the basic API.
#include <cstdarg>
#include <cstring>

#include "capi/stack.h"
#include "runtime/inspect.h"
#include "stdlib/debug_library.h"

using namespace ember;

namespace {

[[noreturn, gnu::cold]] void reject_type(lua_State* handle, int number, int type) {
  luaL_typeerror(handle, number, lua_typename(handle, type));
  __builtin_unreachable();
}

[[gnu::noinline]] lua_Number convert_to_float(lua_State* handle, int number) {
  int is_number = 0;
  const lua_Number converted = lua_tonumberx(handle, number, &is_number);
  if (is_number == 0) reject_type(handle, number, LUA_TNUMBER);
  return converted;
}

[[gnu::noinline]] lua_Integer convert_to_integer(lua_State* handle, int number) {
  int is_integer = 0;
  const lua_Integer converted = lua_tointegerx(handle, number, &is_integer);
  if (is_integer != 0) return converted;
  if (lua_isnumber(handle, number) == 0) reject_type(handle, number, LUA_TNUMBER);
  return luaL_argerror(handle, number, "number has no integer representation");
}

[[gnu::noinline]] const char* convert_to_text(lua_State* handle, int number, std::size_t* length) {
  const char* text = lua_tolstring(handle, number, length);
  if (text == nullptr) reject_type(handle, number, LUA_TSTRING);
  return text;
}

}  // namespace

// Errors.

void luaL_where(lua_State* handle, int level) {
  const Frame* frame = thread_of(handle).frame_at_level(level);
  push_new(handle, [&](State& state) {
    return new_string(state,
                      current_line(frame) > 0 ? position_prefix(frame_location(*frame)) : "");
  });
}

int luaL_error(lua_State* handle, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(handle, format, arguments);
  va_end(arguments);
  Thread& thread = thread_of(handle);
  guarded(handle, [&] { set_error_message(thread, thread.pop().as_string()->view(), 1); });
  raise_in_c(thread);
}

int luaL_argerror(lua_State* handle, int number, const char* message) {
  Thread& thread = thread_of(handle);
  if (thread.depth() == 0) return luaL_error(handle, "bad argument #%d (%s)", number, message);
  return guarded(handle, [&]() -> int {
    const auto first_slot = static_cast<std::size_t>(thread.frame->base - thread.stack);
    NativeCall(thread, first_slot, 0)
        .argument_error(number, message != nullptr ? message : "(null)");
  });
}

int luaL_typeerror(lua_State* handle, int number, const char* expected) {
  const int type = lua_type(handle, number);
  const char* actual = type == LUA_TLIGHTUSERDATA ? "light userdata" : lua_typename(handle, type);
  if (luaL_getmetafield(handle, number, "__name") == LUA_TSTRING) actual = lua_tostring(handle, -1);
  return luaL_argerror(handle, number,
                       lua_pushfstring(handle, "%s expected, got %s", expected, actual));
}

void luaL_traceback(lua_State* handle, lua_State* traced, const char* message, int level) {
  const auto heading = message != nullptr ? std::optional<std::string_view>(message) : std::nullopt;
  push_new(handle,
           [&](State& state) { return traceback_text(state, thread_of(traced), heading, level); });
}

// Arguments.

void luaL_checkany(lua_State* handle, int number) {
  if (is_none(value_at(handle, number))) luaL_argerror(handle, number, "value expected");
}

void luaL_checktype(lua_State* handle, int number, int type) {
  const Value& value = value_at(handle, number);
  if ((is_none(value) ? LUA_TNONE : type_code(value.tag)) != type)
    reject_type(handle, number, type);
}

lua_Number luaL_checknumber(lua_State* handle, int number) {
  const Value& value = value_at(handle, number);
  return value.is_number() ? value.number_as_float() : convert_to_float(handle, number);
}

lua_Integer luaL_checkinteger(lua_State* handle, int number) {
  const Value& value = value_at(handle, number);
  return value.is_integer() ? value.as_integer() : convert_to_integer(handle, number);
}

const char* luaL_checklstring(lua_State* handle, int number, std::size_t* length) {
  const Value& value = value_at(handle, number);
  if (!value.is_string() || (value.as_string()->flags & String::shares_bytes) != 0) [[unlikely]]
    return convert_to_text(handle, number, length);
  if (length != nullptr) *length = value.as_string()->length;
  return value.as_string()->bytes;
}

lua_Number luaL_optnumber(lua_State* handle, int number, lua_Number otherwise) {
  return value_at(handle, number).is_nil() ? otherwise : luaL_checknumber(handle, number);
}

lua_Integer luaL_optinteger(lua_State* handle, int number, lua_Integer otherwise) {
  return value_at(handle, number).is_nil() ? otherwise : luaL_checkinteger(handle, number);
}

const char* luaL_optlstring(lua_State* handle, int number, const char* otherwise,
                            std::size_t* length) {
  if (!value_at(handle, number).is_nil()) return luaL_checklstring(handle, number, length);
  if (length != nullptr) *length = otherwise != nullptr ? std::strlen(otherwise) : 0;
  return otherwise;
}

int luaL_checkoption(lua_State* handle, int number, const char* otherwise,
                     const char* const names[]) {
  const char* name = otherwise != nullptr ? luaL_optstring(handle, number, otherwise)
                                          : luaL_checkstring(handle, number);
  for (int position = 0; names[position] != nullptr; ++position) {
    if (std::strcmp(names[position], name) == 0) return position;
  }
  return luaL_argerror(handle, number, lua_pushfstring(handle, "invalid option '%s'", name));
}

void* luaL_testudata(lua_State* handle, int number, const char* type_name) {
  State& state = thread_of(handle).state;
  const Value value = value_at(handle, number);
  Table* metatable = state.metatable_of(value);
  if (metatable == nullptr) return nullptr;
  const Value wanted = guarded(handle, [&] { return state.registry->get_named(state, type_name); });
  if (!is_same_value(wanted, metatable)) return nullptr;
  return value.is_userdata() ? value.as_userdata()->block : lua_touserdata(handle, number);
}

void* luaL_checkudata(lua_State* handle, int number, const char* type_name) {
  void* block = luaL_testudata(handle, number, type_name);
  if (block == nullptr) luaL_typeerror(handle, number, type_name);
  return block;
}

void luaL_checkstack(lua_State* handle, int count, const char* message) {
  if (lua_checkstack(handle, count) != 0) return;
  if (message == nullptr) luaL_error(handle, "stack overflow");
  luaL_error(handle, "stack overflow (%s)", message);
}

void luaL_checkversion_(lua_State* handle, lua_Number version, std::size_t number_sizes) {
  if (number_sizes != LUAL_NUMSIZES)
    luaL_error(handle, "core and library have incompatible numeric types");
  if (version != lua_version(handle)) {
    luaL_error(handle, "version mismatch: app. needs %f, Lua core provides %f", version,
               lua_version(handle));
  }
}

// Reading values from the stack, pushing them, and Lua's operators on them.
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <limits>

#include "capi/stack.h"
#include "runtime/operations.h"
#include "runtime/raw_userdata.h"
#include "support/format.h"
#include "support/numeral.h"
#include "support/utf8.h"

using namespace ember;

namespace {

static_assert(std::is_same_v<lua_Number, double> && sizeof(lua_Integer) == sizeof(Integer));

// Nil unless the value is a number, or a string that reads as one.
[[gnu::noinline]] Value as_number(lua_State* handle, const Value& value) {
  return guarded(handle, [&] { return to_number(thread_of(handle).state, value); });
}

[[gnu::noinline]] lua_Number convert_to_float(lua_State* handle, const Value& value,
                                              int* is_number) {
  const Value number = as_number(handle, value);
  if (is_number != nullptr) *is_number = number.is_nil() ? 0 : 1;
  return number.is_nil() ? 0 : number.number_as_float();
}

[[gnu::noinline]] lua_Integer convert_to_integer(lua_State* handle, const Value& value,
                                                 int* is_integer) {
  const auto integer = guarded(handle, [&] { return to_integer(thread_of(handle).state, value); });
  if (is_integer != nullptr) *is_integer = integer ? 1 : 0;
  return integer.value_or(0);
}

[[gnu::noinline]] const char* convert_to_text(lua_State* handle, int index, std::size_t* length) {
  Thread& thread = thread_of(handle);
  Value value = value_at(thread, index);
  if (value.is_number()) {
    value = guarded(handle, [&] { return join_values(thread.state, {&value, 1}); });
    store_at(thread, index, value);
  }
  if (length != nullptr) *length = value.is_string() ? value.as_string()->length : 0;
  if (!value.is_string()) return nullptr;
  return guarded(handle, [&] { return c_string(thread.state, value.as_string()); });
}

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the caller has started the list.
void append_conversion(std::string& text, char option, std::va_list& arguments, Thread& thread) {
  NumeralBuffer buffer;
  switch (option) {
    case '%': text += '%'; break;
    case 'c': text += static_cast<char>(va_arg(arguments, int)); break;
    case 'd': text += format_integer(va_arg(arguments, int), buffer); break;
    case 'I': text += format_integer(va_arg(arguments, lua_Integer), buffer); break;
    case 'f': text += format_float(va_arg(arguments, lua_Number), buffer); break;
    case 'U': append_utf8(text, static_cast<std::uint32_t>(va_arg(arguments, long))); break;
    case 'p':
      text.append(buffer.data(),
                  std::snprintf(buffer.data(), buffer.size(), "%p", va_arg(arguments, void*)));
      break;
    case 's': {
      const char* string = va_arg(arguments, const char*);
      text += string != nullptr ? string : "(null)";
      break;
    }
    default:
      raise_error(thread,
                  formatted("invalid option '%{}' to 'lua_pushfstring'", std::string(1, option)));
  }
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

String* format_string(Thread& thread, std::string_view format, std::va_list& arguments) {
  std::string text;
  for (std::size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    append_conversion(text, percent + 1 < format.size() ? format[percent + 1] : '\0', arguments,
                      thread);
    format.remove_prefix(percent + 2);
  }
  return new_string(thread.state, text.append(format));
}

}  // namespace

// Reading.

int lua_type(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  return is_none(value) ? LUA_TNONE : type_code(value.tag);
}

const char* lua_typename(lua_State* /*handle*/, int type) {
  static constexpr std::array<const char*, LUA_NUMTYPES + 1> names = {
      "no value", "nil",   "boolean",  "userdata", "number",
      "string",   "table", "function", "userdata", "thread"};
  return names[type - LUA_TNONE];
}

int lua_isnumber(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  return value.is_number() || (value.is_string() && !as_number(handle, value).is_nil());
}

int lua_isstring(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  return value.is_string() || value.is_number();
}

int lua_isinteger(lua_State* handle, int index) { return value_at(handle, index).is_integer(); }

int lua_iscfunction(lua_State* handle, int index) { return value_at(handle, index).is_native(); }

int lua_isuserdata(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  return value.is_userdata() || value.tag == Tag::light_userdata;
}

int lua_toboolean(lua_State* handle, int index) { return value_at(handle, index).is_truthy(); }

lua_Number lua_tonumberx(lua_State* handle, int index, int* is_number) {
  const Value& value = value_at(handle, index);
  if (!value.is_number()) [[unlikely]]
    return convert_to_float(handle, value, is_number);
  if (is_number != nullptr) *is_number = 1;
  return value.number_as_float();
}

lua_Integer lua_tointegerx(lua_State* handle, int index, int* is_integer) {
  const Value& value = value_at(handle, index);
  if (!value.is_integer()) [[unlikely]]
    return convert_to_integer(handle, value, is_integer);
  if (is_integer != nullptr) *is_integer = 1;
  return value.as_integer();
}

const char* lua_tolstring(lua_State* handle, int index, std::size_t* length) {
  const Value& value = value_at(handle, index);
  if (!value.is_string() || (value.as_string()->flags & String::shares_bytes) != 0) [[unlikely]]
    return convert_to_text(handle, index, length);
  if (length != nullptr) *length = value.as_string()->length;
  return value.as_string()->bytes;
}

lua_Unsigned lua_rawlen(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  if (value.is_table()) return value.as_table()->length;
  if (value.is_string()) return value.as_string()->length;
  return value.is_userdata() ? value.as_userdata()->block_size : 0;
}

void* lua_touserdata(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  if (value.is_userdata()) return value.as_userdata()->block;
  return value.tag == Tag::light_userdata ? reinterpret_cast<void*>(value.payload) : nullptr;
}

lua_State* lua_tothread(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  return value.is_thread() ? lua_state_of(*value.as_thread()) : nullptr;
}

const void* lua_topointer(lua_State* handle, int index) {
  return address_of(value_at(handle, index));
}

// Pushing.

void lua_pushnil(lua_State* handle) { push(thread_of(handle), {}); }

void lua_pushboolean(lua_State* handle, int truth) {
  push(thread_of(handle), Value::boolean(truth != 0));
}

void lua_pushinteger(lua_State* handle, lua_Integer number) {
  push(thread_of(handle), Value::integer(number));
}

void lua_pushnumber(lua_State* handle, lua_Number number) {
  push(thread_of(handle), Value::floating(number));
}

void lua_pushlightuserdata(lua_State* handle, void* pointer) {
  push(thread_of(handle), Value::light_userdata(reinterpret_cast<std::uintptr_t>(pointer)));
}

int lua_pushthread(lua_State* handle) {
  Thread& thread = thread_of(handle);
  push(thread, &thread);
  return &thread == thread.state.main_thread;
}

const char* lua_pushlstring(lua_State* handle, const char* bytes, std::size_t length) {
  const std::string_view text(length != 0 ? bytes : "", length);
  return push_new(handle, [&](State& state) { return new_string(state, text); })->bytes;
}

const char* lua_pushstring(lua_State* handle, const char* text) {
  if (text != nullptr) return lua_pushlstring(handle, text, std::strlen(text));
  lua_pushnil(handle);
  return nullptr;
}

const char* lua_pushvfstring(lua_State* handle, const char* format, std::va_list arguments) {
  // Only a copy can be passed by reference on every system.
  std::va_list rest;
  va_copy(rest, arguments);
  const String* string =
      push_new(handle, [&](State& state) { return format_string(*state.current, format, rest); });
  va_end(rest);
  return string->bytes;
}

const char* lua_pushfstring(lua_State* handle, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const char* text = lua_pushvfstring(handle, format, arguments);
  va_end(arguments);
  return text;
}

std::size_t lua_stringtonumber(lua_State* handle, const char* text) {
  const std::size_t length = std::strlen(text);
  const auto number = guarded(handle, [&] { return parse_number({text, length}); });
  if (!number) return 0;
  push(thread_of(handle), Value::number(*number));
  return length + 1;
}

// Userdata.

void* lua_newuserdatauv(lua_State* handle, std::size_t size, int user_value_count) {
  return push_new(handle,
                  [&](State& state) {
                    if (size > std::size_t{std::numeric_limits<std::ptrdiff_t>::max()}) {
                      raise_error(*state.current, "memory allocation error: block too big");
                    }
                    return new_raw_userdata(state, size, user_value_count);
                  })
      ->block;
}

int lua_getiuservalue(lua_State* handle, int index, int number) {
  assert(value_at(handle, index).is_userdata());
  const std::span<Value> values = value_at(handle, index).as_userdata()->user_values();
  if (number > 0 && number <= std::ssize(values)) {
    return push_giving_type(thread_of(handle), values[number - 1]);
  }
  lua_pushnil(handle);
  return LUA_TNONE;
}

int lua_setiuservalue(lua_State* handle, int index, int number) {
  Thread& thread = thread_of(handle);
  assert(value_at(thread, index).is_userdata());
  Userdata* userdata = value_at(thread, index).as_userdata();
  const Value value = thread.pop();
  const std::span<Value> values = userdata->user_values();
  if (number <= 0 || number > std::ssize(values)) return 0;
  values[number - 1] = value;
  thread.state.heap.barrier(userdata, value);
  return 1;
}

// Operators.

void lua_arith(lua_State* handle, int operation) {
  static_assert(static_cast<int>(Arithmetic::bit_not) == LUA_OPBNOT &&
                static_cast<int>(Arithmetic::modulo) == LUA_OPMOD);
  Thread& thread = thread_of(handle);
  const std::size_t slot = slot_at(thread, operation >= LUA_OPUNM ? -1 : -2);
  run_on(thread, slot, [&] {
    const Value result =
        arithmetic(thread, static_cast<Arithmetic>(operation), thread.at(slot), thread.top[-1]);
    thread.at(slot) = result;
    thread.set_size(slot + 1);
  });
}

int lua_rawequal(lua_State* handle, int first, int second) {
  const Value& left = value_at(handle, first);
  const Value& right = value_at(handle, second);
  if (is_none(left) || is_none(right)) return 0;
  if (left.tag > Tag::string) return left.tag == right.tag && left.payload == right.payload;
  return guarded(handle, [&] { return raw_equal(thread_of(handle).state, left, right); });
}

int lua_compare(lua_State* handle, int first, int second, int operation) {
  Thread& thread = thread_of(handle);
  const Value& left = value_at(thread, first);
  const Value& right = value_at(thread, second);
  if (is_none(left) || is_none(right)) return 0;
  const auto compare = operation == LUA_OPEQ ? equal : operation == LUA_OPLT ? less : less_equal;
  bool holds = false;
  run_on(thread, thread.size(), [&] { holds = compare(thread, left, right); });
  return holds;
}

void lua_concat(lua_State* handle, int count) {
  if (count == 0) lua_pushlstring(handle, "", 0);
  if (count < 2) return;
  Thread& thread = thread_of(handle);
  const std::size_t slot = slot_at(thread, -count);
  run_on(thread, slot, [&] { concatenate(thread, slot); });
  allow_finalizers(thread);
}

void lua_len(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  const Value value = value_at(thread, index);
  if (value.is_table() && value.as_table()->metatable == nullptr) {
    return push(thread, Value::integer(value.as_table()->length));
  }
  run_on(thread, thread.size(), [&] { thread.push(length_of(thread, value)); });
}

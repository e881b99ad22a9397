// The debug interface: frames, variables, upvalues and hooks.
#include <algorithm>

#include "capi/stack.h"
#include "runtime/count_hook.h"
#include "runtime/inspect.h"

using namespace ember;

namespace {

// Frames move, so the private member of a lua_Debug holds a depth.
void set_frame(lua_Debug& record, const Thread& thread, const Frame& frame) {
  record.i_ci = reinterpret_cast<CallInfo*>(&frame - thread.frames);
}

const Frame& frame_of(const lua_Debug& record, const Thread& thread) {
  const auto depth = reinterpret_cast<std::uintptr_t>(record.i_ci);
  assert(depth > 0 && depth <= thread.depth());
  return thread.frames[depth];
}

// Names in code do not end in a NUL. This copy lasts as long as the state.
const char* c_name(State& state, std::string_view name) {
  return c_api_of(state).names.emplace(name).first->c_str();
}

const Code* code_of(const Value& function) {
  return function.is_closure() ? function.as_closure()->code : nullptr;
}

void describe_source(lua_Debug& record, const Code* code) {
  const std::string_view name = source_name(code);
  record.source = name.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it is whole.
  record.srclen = name.size();
  record.short_src[short_source_name(name).copy(record.short_src, LUA_IDSIZE - 1)] = '\0';
  record.linedefined = code != nullptr ? static_cast<int>(code->first_line) : -1;
  record.lastlinedefined = code != nullptr ? static_cast<int>(code->last_line) : -1;
  record.what = code == nullptr ? "C" : code->first_line == 0 ? "main" : "Lua";
}

// False for an unknown option. The frame may be null.
bool describe(lua_Debug& record, char option, Thread& thread, const Frame* frame,
              const Value& function) {
  const Code* code = code_of(function);
  switch (option) {
    case 'S': describe_source(record, code); return true;
    case 'l': record.currentline = static_cast<int>(current_line(frame)); return true;
    case 't':
      record.istailcall =
          static_cast<char>(frame != nullptr && (frame->flags & Frame::tail_called) != 0);
      return true;
    case 'u':
      record.nups = static_cast<unsigned char>(visible_upvalue_count(function));
      record.nparams = code != nullptr ? code->parameter_count : 0;
      record.isvararg = static_cast<char>(code == nullptr || code->has_varargs);
      return true;
    case 'n': {
      const Origin origin = frame != nullptr ? function_origin(thread, *frame) : Origin{};
      record.name = origin.kind != OriginKind::none ? c_name(thread.state, origin.name) : nullptr;
      record.namewhat = c_name(thread.state, origin_word(origin.kind));
      return true;
    }
    case 'r': {
      const bool transfers = is_transferring(thread, frame);
      record.ftransfer = static_cast<unsigned short>(transfers ? thread.hook.first_transferred : 0);
      record.ntransfer = static_cast<unsigned short>(transfers ? thread.hook.transferred_count : 0);
      return true;
    }
    default: return option == 'f' || option == 'L';
  }
}

Value active_lines(State& state, const Code* code) {
  if (code == nullptr) return {};
  Table* lines = new_table(state);
  const Pin pin(state.heap, lines);
  for (const std::uint32_t line : code->active_lines()) {
    if (line != 0) lines->set_item(state, line, Value::boolean(true));
  }
  return lines;
}

// Null if the function has no such upvalue.
Value* find_upvalue(const Value& function, int number) {
  if (!function.is_function() || number < 1 || number > visible_upvalue_count(function))
    return nullptr;
  return function.is_closure() ? function.as_closure()->upvalues()[number - 1]->location
                               : &function.as_native()->values()[number - 1];
}

const char* name_of_upvalue(lua_State* handle, const Value& function, int number) {
  if (function.is_native()) return "";
  return guarded(handle, [&] {
    return c_name(thread_of(handle).state, upvalue_name(*function.as_closure(), number - 1));
  });
}

int event_code(HookEvent event) {
  switch (event) {
    case HookEvent::call: return LUA_HOOKCALL;
    case HookEvent::tail_call: return LUA_HOOKTAILCALL;
    case HookEvent::return_from: return LUA_HOOKRET;
    case HookEvent::line: return LUA_HOOKLINE;
    case HookEvent::count: break;
  }
  return LUA_HOOKCOUNT;
}

void call_c_hook(Thread& thread, HookEvent event, int line) {
  lua_Debug record{};
  record.event = event_code(event);
  record.currentline = line > 0 ? line : -1;
  set_frame(record, thread, *thread.frame);
  thread.hook.may_yield =
      thread.is_yieldable() && (event == HookEvent::line || event == HookEvent::count);
  const lua_Hook function = thread.hook.c_function;
  call_back(thread.state, [&] { function(lua_state_of(thread), &record); });
}

// What `lua_gethook` gives for a hook that a script set. Passed to `lua_sethook`, it brings that
// hook back.
void script_hook(lua_State* /*handle*/, lua_Debug* /*record*/) {}

}  // namespace

int lua_getstack(lua_State* handle, int level, lua_Debug* record) {
  const Thread& thread = thread_of(handle);
  const Frame* frame = thread.frame_at_level(level);
  if (frame == nullptr) return 0;
  set_frame(*record, thread, *frame);
  return 1;
}

int lua_getinfo(lua_State* handle, const char* what, lua_Debug* record) {
  Thread& thread = thread_of(handle);
  const std::string_view options = what;
  const bool is_on_top = options.starts_with('>');
  const Frame* frame = is_on_top ? nullptr : &frame_of(*record, thread);
  const Value function = is_on_top ? thread.pop() : frame->function();
  assert(function.is_function());
  return guarded(handle, [&] {
    const Pin pin(thread.state.heap, function);
    bool are_valid = true;
    for (const char option : options.substr(is_on_top ? 1 : 0)) {
      are_valid &= describe(*record, option, thread, frame, function);
    }
    if (options.find('f') != std::string_view::npos) thread.push(function);
    if (options.find('L') != std::string_view::npos)
      thread.push(active_lines(thread.state, code_of(function)));
    thread.state.heap.remember(&thread);
    return are_valid ? 1 : 0;
  });
}

const char* lua_getlocal(lua_State* handle, const lua_Debug* record, int number) {
  Thread& thread = thread_of(handle);
  return guarded(handle, [&]() -> const char* {
    if (record == nullptr) {
      const Code* code = code_of(thread.top[-1]);
      const std::string_view name =
          code != nullptr && number > 0 ? code->local_name(nullptr, number - 1) : "";
      return name.empty() ? nullptr : c_name(thread.state, name);
    }
    const Variable variable = find_variable(thread, frame_of(*record, thread), number);
    if (variable.place == nullptr) return nullptr;
    thread.push(*variable.place);
    return c_name(thread.state, variable.name);
  });
}

const char* lua_setlocal(lua_State* handle, const lua_Debug* record, int number) {
  Thread& thread = thread_of(handle);
  return guarded(handle, [&]() -> const char* {
    const Variable variable = find_variable(thread, frame_of(*record, thread), number);
    if (variable.place == nullptr) return nullptr;
    set_variable(thread, variable, Value(thread.top[-1]));
    thread.pop();
    return c_name(thread.state, variable.name);
  });
}

const char* lua_getupvalue(lua_State* handle, int index, int number) {
  const Value function = value_at(handle, index);
  const Value* place = find_upvalue(function, number);
  if (place == nullptr) return nullptr;
  push(thread_of(handle), *place);
  return name_of_upvalue(handle, function, number);
}

const char* lua_setupvalue(lua_State* handle, int index, int number) {
  Thread& thread = thread_of(handle);
  const Value function = value_at(thread, index);
  Value* place = find_upvalue(function, number);
  // A library function relies on its values.
  if (place == nullptr || (function.is_native() && function.as_native()->c_function == nullptr))
    return nullptr;
  const Value value = thread.top[-1];
  if (function.is_closure()) {
    guarded(handle,
            [&] { function.as_closure()->upvalues()[number - 1]->overwrite(thread.state, value); });
  } else {
    *place = value;
    thread.state.heap.barrier(function.as_native(), value);
  }
  thread.pop();
  return name_of_upvalue(handle, function, number);
}

void* lua_upvalueid(lua_State* handle, int index, int number) {
  const Value function = value_at(handle, index);
  Value* place = find_upvalue(function, number);
  if (place == nullptr || function.is_native()) return place;
  return function.as_closure()->upvalues()[number - 1];
}

void lua_upvaluejoin(lua_State* handle, int first_index, int first_number, int second_index,
                     int second_number) {
  const Value first = value_at(handle, first_index);
  const Value second = value_at(handle, second_index);
  assert(first.is_closure() && find_upvalue(first, first_number) != nullptr);
  assert(second.is_closure() && find_upvalue(second, second_number) != nullptr);
  guarded(handle, [&] {
    first.as_closure()->join_upvalue(thread_of(handle).state, first_number - 1,
                                     second.as_closure()->upvalues()[second_number - 1]);
  });
}

// Hosts call this from signal handlers, so it only stores. The backend finds the hook by itself.
void lua_sethook(lua_State* handle, lua_Hook function, int mask, int count) {
  Thread& thread = thread_of(handle);
  Hook& hook = thread.hook;
  if (function == nullptr) mask = 0;
  thread.hooked = false;
  thread.state.call_c_hook = call_c_hook;
  hook.c_function = mask != 0 && function != script_hook ? function : nullptr;
  hook.on_call = (mask & LUA_MASKCALL) != 0;
  hook.on_return = (mask & LUA_MASKRET) != 0;
  hook.on_line = (mask & LUA_MASKLINE) != 0;
  hook.count = hook.countdown = (mask & LUA_MASKCOUNT) != 0 ? std::max(count, 0) : 0;
  thread.hooked = has_hook(thread);
  if (thread.hooked) thread.state.meter.request_interpreter();
}

lua_Hook lua_gethook(lua_State* handle) {
  const Thread& thread = thread_of(handle);
  if (thread.hook.c_function != nullptr) return thread.hook.c_function;
  return has_hook(thread) ? script_hook : nullptr;
}

int lua_gethookmask(lua_State* handle) {
  const Hook& hook = thread_of(handle).hook;
  return (hook.on_call ? LUA_MASKCALL : 0) | (hook.on_return ? LUA_MASKRET : 0) |
         (hook.on_line ? LUA_MASKLINE : 0) | (hook.count > 0 ? LUA_MASKCOUNT : 0);
}

int lua_gethookcount(lua_State* handle) { return thread_of(handle).hook.count; }

int lua_setcstacklimit(lua_State* /*handle*/, unsigned /*limit*/) {
  return Thread::max_native_depth;
}

// The `debug` table: variables, upvalues and hooks. Even with permission, nothing here can reach
// what a library function relies on, so a script cannot crash Ember through it.
#include "stdlib/debug_library.h"

#include <limits>

#include "runtime/count_hook.h"
#include "runtime/inspect.h"
#include "runtime/operations.h"
#include "stdlib/access.h"
#include "stdlib/base_library.h"
#include "stdlib/loading.h"
#include "support/format.h"

namespace ember {
namespace {

void check_permission(const NativeCall& call) {
  const Access access(call);
  if (!access.may_debug()) access.check_debug(formatted("debug.{}", call.self().name));
}

template <NativeFunction Function>
Outcome guarded(NativeCall call) {
  check_permission(call);
  call.state().charge(4);
  return Function(call);
}

// Local variables.

const Frame& check_frame(const NativeCall& call, const Thread& thread, int number) {
  const Frame* frame = thread.frame_at_level(call.check_integer(number));
  if (frame == nullptr) call.argument_error(number, "level out of range");
  return *frame;
}

Outcome name_result(const NativeCall& call, std::string_view name) {
  call.state().charge_bytes(name.size());
  return call.text_result(name);
}

// The name, then the value.
Outcome variable_result(const NativeCall& call, std::string_view name, Value value) {
  call.push(value);
  name_result(call, name);
  call.push(value);
  return Outcome::values(2);
}

// Without permission it shows no variable, but still tells whether the level exists: modules ask
// that to learn whether they are the main program.
Outcome get_local(NativeCall call) {
  call.state().charge(4);
  const bool may_show = Access(call).may_debug();
  const auto [thread, first] = ThreadArgument(call);
  const Integer number = call.check_integer(first + 1);
  if (call.at(first).is_function()) {
    const Code* code = call.at(first).is_closure() ? call.at(first).as_closure()->code : nullptr;
    if (!may_show || code == nullptr || number < 1 || number > code->parameter_count) {
      return call.result({});
    }
    const std::string_view name = code->local_name(nullptr, static_cast<int>(number - 1));
    return name.empty() ? call.result({}) : name_result(call, name);
  }
  const Frame& frame = check_frame(call, thread, first);
  const Variable variable = may_show ? find_variable(thread, frame, number) : Variable{};
  if (variable.place == nullptr) return call.result({});
  return variable_result(call, variable.name, *variable.place);
}

Outcome set_local(NativeCall call) {
  const auto [thread, first] = ThreadArgument(call);
  call.check_integer(first);
  const Integer number = call.check_integer(first + 1);
  const Frame& frame = check_frame(call, thread, first);
  const Value value = call.check_any(first + 2);
  const Variable variable = find_variable(thread, frame, number);
  if (variable.place == nullptr || frame.code() == nullptr) return call.result({});

  set_variable(thread, variable, value);
  return name_result(call, variable.name);
}

// Upvalues.

// The index that argument `number + 1` gives into the function in argument `number`, if it has one.
std::optional<int> check_upvalue(const NativeCall& call, int number) {
  const Integer position = call.check_integer(number + 1);
  const int count = visible_upvalue_count(call.check_function(number));
  if (position < 1 || position > count) return {};
  return static_cast<int>(position - 1);
}

Outcome get_upvalue(NativeCall call) {
  const std::optional<int> index = check_upvalue(call, 1);
  if (!index) return Outcome::values(0);
  if (call.at(1).is_native())
    return variable_result(call, "", call.at(1).as_native()->values()[*index]);
  Closure& closure = *call.at(1).as_closure();
  return variable_result(call, upvalue_name(closure, *index),
                         *closure.upvalues()[*index]->location);
}

Outcome set_upvalue(NativeCall call) {
  const Value value = call.check_any(3);
  const std::optional<int> index = check_upvalue(call, 1);
  if (!index) return Outcome::values(0);
  if (call.at(1).is_native()) {
    Native& native = *call.at(1).as_native();
    if (native.c_function == nullptr) return Outcome::values(0);  // The library relies on its own.
    native.values()[*index] = value;
    call.state().heap.barrier(&native, value);
    return call.text_result("");
  }
  Closure& closure = *call.at(1).as_closure();
  closure.upvalues()[*index]->overwrite(call.state(), value);
  return name_result(call, upvalue_name(closure, *index));
}

Outcome upvalue_identity(NativeCall call) {
  const std::optional<int> index = check_upvalue(call, 1);
  if (!index) return call.result({});
  Heap& heap = call.state().heap;
  const Value function = call.at(1);
  // A native function's values are not objects of their own, so they borrow its number.
  return call.result(Value::light_userdata(
      function.is_closure()
          ? heap.serial_number(function.as_closure()->upvalues()[*index])
          : heap.serial_number(function.as_native()) | static_cast<Unsigned>(*index + 1) << 48));
}

Outcome join_upvalues(NativeCall call) {
  const std::optional<int> target = check_upvalue(call, 1);
  if (!target) call.argument_error(2, "invalid upvalue index");
  const std::optional<int> source = check_upvalue(call, 3);
  if (!source) call.argument_error(4, "invalid upvalue index");
  for (const int number : {1, 3}) {
    if (!call.at(number).is_closure()) call.argument_error(number, "Lua function expected");
  }
  call.at(1).as_closure()->join_upvalue(call.state(), *target,
                                        call.at(3).as_closure()->upvalues()[*source]);
  return Outcome::values(0);
}

// Hooks.

Outcome set_hook(NativeCall call) {
  const auto [thread, first] = ThreadArgument(call);
  Hook hook;
  if (call.is_absent(first)) {
    if (!Access(call).may_debug()) return Outcome::values(0);
  } else {
    check_permission(call);
    const std::string_view events = call.check_string(first + 1)->view();
    hook.function = call.check_function(first);
    call.state().charge_bytes(events.size());
    hook.on_call = events.find('c') != std::string_view::npos;
    hook.on_return = events.find('r') != std::string_view::npos;
    hook.on_line = events.find('l') != std::string_view::npos;
    hook.count = hook.countdown = static_cast<std::int32_t>(std::clamp<Integer>(
        call.optional_integer(first + 2, 0), 0, std::numeric_limits<std::int32_t>::max()));
  }
  thread.set_hook(hook);
  return Outcome::values(0);
}

Outcome get_hook(NativeCall call) {
  const Thread& thread = ThreadArgument(call).thread;
  if (!has_hook(thread) || !Access(call).may_debug()) return call.result({});
  const Hook& hook = thread.hook;
  call.push(hook.c_function != nullptr ? new_string(call.state(), "external hook") : hook.function);
  call.push_text(formatted("{}{}{}", hook.on_call ? "c" : "", hook.on_return ? "r" : "",
                           hook.on_line ? "l" : ""));
  call.push(Value::integer(hook.count));
  return Outcome::values(3);
}

// The rest.

Outcome get_any_metatable(NativeCall call) {
  if (!Access(call).may_debug()) return get_metatable(call);
  Table* metatable = call.state().metatable_of(call.check_any(1));
  return call.result(metatable != nullptr ? Value(metatable) : Value());
}

// It needs no permission for what `setmetatable` could do as well.
Outcome set_any_metatable(NativeCall call) {
  const Value object = call[1];
  if (!object.is_table() || !call.state().metamethod(object, Metamethod::metatable).is_nil()) {
    check_permission(call);
  }
  Table* metatable = check_metatable(call, 2);
  call.state().set_metatable(call.at(1), metatable);
  return call.result(call.at(1));
}

Outcome get_registry(NativeCall call) { return call.result(call.state().registry); }

// Null unless argument 1 is a userdata that has such a value.
Value* find_user_value(const NativeCall& call, Integer number) {
  if (!call[1].is_userdata()) return nullptr;
  const std::span<Value> values = call.at(1).as_userdata()->user_values();
  return static_cast<Unsigned>(number) - 1 < values.size() ? &values[number - 1] : nullptr;
}

Outcome get_user_value(NativeCall call) {
  const Value* place = find_user_value(call, call.optional_integer(2, 1));
  if (place == nullptr) return call.result({});
  call.push(*place);
  call.push(Value::boolean(true));
  return Outcome::values(2);
}

Outcome set_user_value(NativeCall call) {
  Value* place = find_user_value(call, call.optional_integer(3, 1));
  if (!call[1].is_userdata()) call.type_error(1, "userdata");
  const Value value = call.check_any(2);
  if (place == nullptr) return call.result({});
  *place = value;
  call.state().heap.barrier(call.at(1).as_userdata(), value);
  return call.result(call.at(1));
}

Outcome set_native_stack_limit(NativeCall call) {
  call.check_integer(1);
  return call.result(Value::integer(Thread::max_native_depth));
}

// Runs lines from the standard input until one says "cont".
Outcome interact(NativeCall call) {
  Thread& thread = call.thread();
  State& state = call.state();
  File input(File::Kind::standard, stdin);
  File& errors = *environment_of(call).standard_error;
  for (const std::size_t slot = thread.size();; thread.set_size(slot)) {
    errors.write(state, "lua_debug> ");
    const Value line = input.read_line(state, false);
    if (line.is_nil() || line.as_string()->view() == "cont") return Outcome::values(0);
    call.push(line);
    if (load_chunk(call, line.as_string()->view(), "=(debug command)") &&
        thread.protected_call(slot + 1, 0)) {
      continue;
    }
    call.push(to_string(thread, thread.top[-1]));
    errors.write(state, thread.top[-1].as_string()->view());
    errors.write(state, "\n");
  }
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"debug", guarded<interact>},
    {"gethook", get_hook},
    {"getinfo", get_info},
    {"getlocal", get_local},
    {"getmetatable", get_any_metatable},
    {"getregistry", guarded<get_registry>},
    {"getupvalue", guarded<get_upvalue>},
    {"getuservalue", guarded<get_user_value>},
    {"setcstacklimit", guarded<set_native_stack_limit>},
    {"sethook", set_hook},
    {"setlocal", guarded<set_local>},
    {"setmetatable", set_any_metatable},
    {"setupvalue", guarded<set_upvalue>},
    {"setuservalue", guarded<set_user_value>},
    {"traceback", traceback},
    {"upvalueid", guarded<upvalue_identity>},
    {"upvaluejoin", guarded<join_upvalues>},
});

}  // namespace

void open_debug_library(Thread& thread, Environment& /*environment*/) {
  push_library(thread, functions);
}

}  // namespace ember

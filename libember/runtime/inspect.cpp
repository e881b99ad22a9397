// Questions about frames: where they are, and what they are called.
#include "runtime/inspect.h"

#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

// Calls `visit(name, value)` for each field with a string key, until it gives true.
template <typename Visit>
bool any_named_field(State& state, Table& table, Visit visit) {
  Integer position = 0;
  Value key;
  Value value;
  while (table.advance(state, position, key, value)) {
    state.charge(1);
    if (key.is_string() && visit(excerpt_of(key.as_string()->view()), value)) return true;
  }
  return false;
}

// Where a frame's own slots end: at the function that it is calling, as first placed.
const Value* end_of_slots(const Thread& thread, const Frame& frame) {
  if (&frame == thread.frame) return thread.top;
  const Frame& callee = (&frame)[1];
  const Code* code = callee.code();
  const bool was_moved = code != nullptr && code->has_varargs;
  return was_moved ? callee.varargs() - code->parameter_count - 1 : callee.base - 1;
}

}  // namespace

Location frame_location(const Frame& frame) {
  const Code* code = frame.code();
  return code != nullptr ? Location{code->source, code->current_span(frame)} : Location{};
}

std::string position_prefix(const Location& location) {
  if (location.source == nullptr) return {};
  const Integer line = location.span.line != 0 ? Integer{location.span.line} : -1;
  return formatted("{}:{}: ", short_source_name(location.source->name), line);
}

Origin function_origin(const Thread& thread, const Frame& frame) {
  if ((frame.flags & Frame::called_as_hook) != 0) return {OriginKind::hook, "?", {}};
  if ((frame.flags & Frame::called_as_finalizer) != 0) return {OriginKind::metamethod, "__gc", {}};
  const Frame* caller = &frame - 1;
  if ((frame.flags & Frame::tail_called) != 0 || caller == thread.frames) return {};
  if (is_transferring(thread, caller)) return {OriginKind::hook, "?", {}};  // By a C hook.
  const Code* code = caller->code();
  return code != nullptr ? code->callee_origin(*caller) : Origin{};
}

std::string library_function_name(State& state, const Value& function) {
  const Value wanted = function;
  const Value loaded = state.registry->get_named(state, "_LOADED");
  std::string result;
  if (!loaded.is_table()) return result;
  any_named_field(state, *loaded.as_table(), [&](std::string_view module, const Value& exports) {
    if (is_same_value(exports, wanted)) result = module;
    if (!exports.is_table()) return !result.empty();
    return any_named_field(state, *exports.as_table(), [&](auto name, const Value& value) {
      if (!is_same_value(value, wanted)) return false;
      result = module == "_G" ? std::string(name) : formatted("{}.{}", module, name);
      return true;
    });
  });
  return result;
}

std::string_view source_name(const Code* code) {
  if (code == nullptr) return "=[C]";
  return code->source != nullptr ? std::string_view(code->source->name) : "=?";
}

Integer current_line(const Frame* frame) {
  const Code* code = frame != nullptr ? frame->code() : nullptr;
  const std::uint32_t line = code != nullptr ? code->current_span(*frame).line : 0;
  return line != 0 ? Integer{line} : -1;
}

bool is_transferring(const Thread& thread, const Frame* frame) {
  return thread.hook.hooked_depth != 0 && frame == thread.frames + thread.hook.hooked_depth;
}

Variable find_variable(const Thread& thread, const Frame& frame, Integer number) {
  const Code* code = frame.code();
  if (number < 0) {
    if (number < -frame.vararg_count) return {};
    return {"(vararg)", frame.varargs() - number - 1};
  }
  if (number == 0 || number > end_of_slots(thread, frame) - frame.base) return {};
  Value* place = frame.base + number - 1;
  if (code == nullptr) return {"(C temporary)", place};
  thread.state.charge_values(code->extent());  // Finding a name may look through all of it.
  const std::string_view name = code->local_name(&frame, static_cast<int>(number - 1));
  return {name.empty() ? "(temporary)" : name, place};
}

void set_variable(Thread& thread, const Variable& variable, const Value& value) {
  State& state = thread.state;
  *variable.place = value;
  // The collector takes the frames well below the top to be unchanged.
  if (value.is_object()) state.heap.keep_alive(value.as_object());
  for (Upvalue* open = thread.open_upvalues; open != nullptr && open->location >= variable.place;
       open = open->open.next) {
    state.charge(1);
    if (open->location == variable.place) open->overwrite(state, value);
  }
  if (thread.backend != nullptr) thread.backend->debugger_intervened(thread);
}

int visible_upvalue_count(const Value& function) {
  if (function.is_closure()) return function.as_closure()->upvalue_count;
  Native& native = *function.as_native();
  if (native.c_function != nullptr) return native.value_count;
  int count = 0;
  while (count < native.value_count && !native.values()[count].is_userdata() &&
         !native.values()[count].is_table()) {
    ++count;
  }
  return count;
}

std::string_view upvalue_name(const Closure& closure, int index) {
  const std::string_view name = closure.code->upvalue_name(index);
  return name.empty() ? "(no name)" : name;
}

}  // namespace ember

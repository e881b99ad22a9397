// Making natives, and changing upvalues behind compiled code's back.
#include "runtime/function.h"

#include <algorithm>

#include "runtime/state.h"
#include "runtime/watch.h"

namespace ember {
namespace {

template <typename Type>
void end_assumption(State& state, Type& object) {
  if ((object.flags & Type::assumed_constant) == 0) return;
  object.flags &= ~Type::assumed_constant;
  state.watch_listener->watched_object_changed(&object);
}

}  // namespace

Value::Value(Userdata* userdata) : Value(Tag::userdata, address(static_cast<Object*>(userdata))) {}

void Userdata::set_metatable(State& state, Table* new_metatable) {
  metatable = new_metatable;
  state.heap.remember(this);
  if (!state.metamethod_in(new_metatable, Metamethod::gc).is_nil()) {
    state.heap.mark_for_finalization(this);
  }
}

void Upvalue::overwrite(State& state, const Value& value) {
  // Loading gives a fresh upvalue its first value this way, and that is no assignment.
  if (!location->is_nil() || (flags & assumed_constant) != 0) stop_being_constant(state);
  set(state, value);
}

void Upvalue::stop_being_constant(State& state) {
  flags |= tampered;
  end_assumption(state, *this);
}

void Closure::join_upvalue(State& state, int index, Upvalue* upvalue) {
  if (upvalues()[index] != nullptr) {
    end_assumption(state, *this);
    upvalue->stop_being_constant(state);  // This closure may assign to it.
  }
  upvalues()[index] = upvalue;
  state.heap.remember(this);
}

Native* new_native(State& state, NativeFunction function, const char* name, Intrinsic intrinsic,
                   int value_count) {
  auto* native = new (state.heap.allocate(sizeof(Native) + value_count * sizeof(Value)))
      Native(function, name, intrinsic, static_cast<std::uint8_t>(value_count));
  std::fill_n(native->values(), value_count, Value());
  return native;
}

}  // namespace ember

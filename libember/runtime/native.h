// How library and host functions see their arguments and give their results.
//
//     Outcome repeat(NativeCall call) {
//       String* text = call.check_string(1);
//       ...
//       return call.result(new_string(call.state(), ...));
//     }
//
// Arguments stay where the caller put them, and are numbered from 1 as in error messages.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "runtime/state.h"

namespace ember {

// What a native function asks its backend to do next. Functions such as `pcall` and `yield` only
// ask, so they are written once, and the VM carries them out without C++ recursion or exceptions.
struct Outcome {
  enum class Action : std::uint8_t {
    return_values,
    raise,
    call,
    protect,
    protect_with_handler,
    resume,
    yield,
    wait,  // Pause the running task until the host answers; see running_task.h.
    // For C functions; see c_function.h.
    proceed,  // Call the frame's continuation.
    recover,  // Catch State::error for the frame at depth `count`, then proceed.
  };

  // Return the top `count` values.
  static Outcome values(int count) { return {Action::return_values, 0, count}; }
  // Raise State::error, after one of the set_error functions.
  static Outcome raise() { return {Action::raise, 0, 0}; }
  // Call the function below the top `count` values, yieldably, and return `wanted` of its results.
  // Whatever else the frame holds is dropped.
  static Outcome call(int count, int wanted) {
    return {Action::call, static_cast<std::int16_t>(wanted), count};
  }
  // The rest of `pcall`: call argument 1 with the arguments after it.
  static Outcome protect() { return {Action::protect, 0, 0}; }
  // The rest of `xpcall`, once the handler is argument 1 and the function argument 2.
  static Outcome protect_with_handler() { return {Action::protect_with_handler, 0, 0}; }
  // For `resume` and `yield`, see coroutine.h.

  Action action;
  std::int16_t wanted;
  int count;
};

class NativeCall {
public:
  NativeCall(Thread& thread, std::size_t first_slot, int count)
      : thread_(&thread), first_slot_(static_cast<std::uint32_t>(first_slot)), count_(count) {}

  Thread& thread() const { return *thread_; }
  State& state() const { return thread_->state; }
  Native& self() const { return *thread_->at(first_slot_ - 1).as_native(); }

  int count() const { return count_; }
  bool has(int number) const { return number <= count_; }
  bool is_absent(int number) const { return !has(number) || at(number).is_nil(); }
  std::size_t slot(int number) const { return first_slot_ + static_cast<std::size_t>(number) - 1; }
  // Only for an argument that is there.
  Value& at(int number) const {
    assert(number >= 1 && slot(number) < thread_->size());
    return thread_->at(slot(number));
  }
  // Nil for a missing argument.
  Value operator[](int number) const { return has(number) ? at(number) : Value(); }

  // These convert as Lua does, and raise its errors. `check_string` replaces a number in place.
  Value check_any(int number) const {
    if (!has(number)) argument_error(number, "value expected");
    return at(number);
  }
  Integer check_integer(int number) const {
    return holds(number, Tag::integer) ? at(number).as_integer() : convert_integer(number);
  }
  double check_float(int number) const {
    return holds(number, Tag::floating) ? at(number).as_float()
                                        : check_number(number).number_as_float();
  }
  Value check_number(int number) const {
    return has(number) && at(number).is_number() ? at(number) : convert_number(number);
  }
  String* check_string(int number) const {
    return holds(number, Tag::string) ? at(number).as_string() : convert_string(number);
  }
  Table* check_table(int number) const {
    if (!holds(number, Tag::table)) type_error(number, "table");
    return at(number).as_table();
  }
  Value check_function(int number) const {
    if (!has(number) || !at(number).is_function()) type_error(number, "function");
    return at(number);
  }
  Integer optional_integer(int number, Integer otherwise) const {
    return is_absent(number) ? otherwise : check_integer(number);
  }
  std::string_view optional_text(int number, std::string_view otherwise) const {
    return is_absent(number) ? otherwise : check_string(number)->view();
  }

  // "bad argument #N to 'name' (MESSAGE)", and the same with "TYPE expected, got ...".
  [[noreturn]] void argument_error(int number, std::string_view message) const;
  [[noreturn]] void type_error(int number, std::string_view expected) const;
  // Raises MESSAGE at the caller's position.
  [[noreturn]] void fail(std::string_view message) const { raise_error(*thread_, message, 1); }

  void push(Value value) const { thread_->push(value); }
  void push_text(std::string_view text) const { push(new_string(state(), text)); }
  Outcome result(Value value) const {
    push(value);
    return Outcome::values(1);
  }
  Outcome text_result(std::string_view text) const { return result(new_string(state(), text)); }

private:
  bool holds(int number, Tag tag) const { return has(number) && at(number).tag == tag; }
  Integer convert_integer(int number) const;
  Value convert_number(int number) const;
  String* convert_string(int number) const;

  Thread* thread_;
  std::uint32_t first_slot_;
  int count_;
};

// The pieces of a native call, for backends. The frame is already pushed.
inline Outcome invoke_native(Thread& thread) {
  Value* base = thread.frame->base;
  return base[-1].as_native()->function(
      {thread, static_cast<std::size_t>(base - thread.stack), static_cast<int>(thread.top - base)});
}
// The two ends of a `protect` outcome. Between them, call the function in the checkpoint's slot.
Thread::Checkpoint begin_protection(Thread& thread, bool has_handler);
int end_protection(Thread& thread, const Thread::Checkpoint& start, bool has_handler,
                   bool succeeded);
// The start of a `call` outcome: moves the call down to the frame's base, and gives its slot.
std::size_t begin_final_call(Thread& thread, int argument_count);
// Carries out an outcome by C++ recursion, and returns how many results are on top.
int complete_outcome(Thread& thread, Outcome outcome);
// Puts `pcall`'s first result before the others, which start at `slot`, and returns their count.
int finish_protected_call(Thread& thread, std::size_t slot, bool succeeded);
// Hooks and the host trace. Call them only if the thread is hooked or that trace is on.
void observe_native_call(Thread& thread);
void observe_native_return(Thread& thread, int count);
// What comes before and after, for a call made by C++ recursion.
inline void enter_native(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  thread.state.charge(1);
  thread.push_frame(slot, wanted);
  thread.frame->flags = frame_flags;
  if (thread.hooked || thread.state.traces.host) observe_native_call(thread);
}
inline void leave_native(Thread& thread, int count) {
  if (thread.hooked || thread.state.traces.host) observe_native_return(thread, count);
  thread.pop_frame(count);
}

}  // namespace ember

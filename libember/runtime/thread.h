// A thread of execution, in the Lua manual's sense: the main one or a coroutine. It has a stack of
// values and a stack of frames, both of which grow, and so move.
//
// A Value* into the stack is therefore good only until the next push, reserve or call; keep a slot
// number instead. The collector sees the stack from the bottom up to `top`.
#pragma once

#include <cassert>
#include <cstddef>
#include <optional>

#include "runtime/backend.h"
#include "runtime/function.h"
#include "support/diagnostic.h"

struct lua_Debug;

namespace ember {

// As a number of wanted results.
inline constexpr int all_results = -1;

struct Frame {
  static constexpr std::uint16_t tail_called = 1;
  static constexpr std::uint16_t called_as_hook = 2;
  static constexpr std::uint16_t called_as_finalizer = 4;
  static constexpr std::uint16_t called_protected = 8;  // By C++ or C that catches its errors.
  static constexpr std::uint16_t yielded_in_hook = 16;  // Its next instruction has had its hooks.
  // For a C function; see c_function.h. With the second, its continuation also takes errors.
  static constexpr std::uint16_t has_continuation = 32;
  static constexpr std::uint16_t catches_errors = 64;
  static constexpr std::uint16_t first_backend_flag = 128;
  static constexpr std::uint16_t traced = 0x8000;  // See Thread::unchanged_frame_count.

  const Value& function() const { return base[-1]; }
  // Null for a native function.
  Code* code() const { return function().is_closure() ? function().as_closure()->code : nullptr; }
  // They sit just below the function, which was copied up with its parameters to make room.
  Value* varargs() const { return base - 1 - vararg_count; }

  Value* base;  // The first argument, and the first local variable.
  // These two mean something only to the backend that runs the frame. Null until it sets them.
  const void* position;   // What the frame is running.
  const void* return_to;  // What runs when it returns; null if that is the C++ caller.
  std::int16_t wanted;
  std::uint16_t flags;
  std::int32_t vararg_count;  // Zero unless the function is a script's, and has `...`.
};
static_assert(sizeof(Frame) == 32);

enum class HookEvent : std::uint8_t { call, tail_call, return_from, line, count };

struct Hook {
  bool has_events() const { return on_call || on_return || on_line || count > 0; }

  Value function;
  // If set, it is called in place of `function`, on the hooked frame and with none of its own.
  void (*c_function)(lua_State*, lua_Debug*) = nullptr;
  bool on_call = false;
  bool on_return = false;
  bool on_line = false;
  bool running = false;      // Hooks are off while one runs.
  bool may_yield = false;    // The running `c_function` may ask for a yield,
  bool wants_yield = false;  // and has. The backend yields once the instruction's hooks are done.
  std::int32_t count = 0;    // Instructions between count events; 0 for none.
  std::int32_t countdown = 0;
  // The values that a call or return event hands over, as `debug.getinfo` numbers them.
  std::int32_t hooked_depth = 0;  // Of the frame that the running hook was called for, or zero.
  std::int32_t first_transferred = 0;
  std::int32_t transferred_count = 0;
};

class Thread : public Object {
public:
  enum class Status : std::uint8_t { suspended, running, normal, dead };
  // The most values that one call may pass or return.
  static constexpr int max_values = 999'900;
  // Nested resumes and calls from C++. A message handler may go further, to report that.
  static constexpr int max_native_depth = 200;
  static constexpr int handler_native_depth = 20;
  // The stack always has this many slots beyond `stack_limit`.
  static constexpr int spare_slots = 8;
  // A collection never lowers `stack_limit` to within this many slots of the top.
  static constexpr int kept_slots = 512;

  explicit Thread(State& state) : Object(ObjectKind::thread), state(state) {}

  // The value stack.
  std::size_t size() const { return static_cast<std::size_t>(top - stack); }
  Value& at(std::size_t slot) const { return stack[slot]; }
  // Only downwards, or over slots that have been reserved and written.
  void set_size(std::size_t slots) {
    assert(slots <= stack_capacity);
    top = stack + slots;
  }
  void push(Value value) {
    if (top >= stack_limit) [[unlikely]]
      return push_slowly(value);
    *top++ = value;
  }
  Value pop() {
    assert(top > stack);
    return *--top;
  }
  // Makes room for `count` values to be written above the top, before the next allocation.
  void reserve(std::size_t count) {
    if (stack_limit - top < static_cast<std::ptrdiff_t>(count)) [[unlikely]]
      grow_stack(count);
  }

  // Frames. The one at index 0 stands for no function.
  std::size_t depth() const { return static_cast<std::size_t>(frame - frames); }
  // Level 0 is the running function, 1 its caller. Null past the end.
  Frame* frame_at_level(Integer level) const {
    return level >= 0 && static_cast<std::size_t>(level) < depth() ? frame - level : nullptr;
  }
  // Pushes a frame for the function in `slot`. Raises "stack overflow" past the depth budget.
  void push_frame(std::size_t slot, int wanted) {
    if (frame == last_frame) [[unlikely]]
      grow_frames();
    *++frame = {stack + slot + 1, nullptr, nullptr, static_cast<std::int16_t>(wanted), 0, 0};
  }
  // Once a closure's frame is pushed, with its arguments up to the top: fills in missing
  // parameters, sets extra ones aside as varargs or drops them, and reserves `frame_size` slots.
  // The top is left after the parameters.
  void arrange_arguments(std::size_t frame_size);
  // Where the running function's caller put it, and so where its results go.
  Value* result_slot() const {
    const Code* code = frame->code();
    return code != nullptr && code->has_varargs ? frame->varargs() - code->parameter_count - 1
                                                : frame->base - 1;
  }
  // Moves the top `count` values to the result slot, adjusts them to the number wanted, and pops
  // the frame. The top is left after them.
  void pop_frame(int count);

  // Calls from C++: the callee is in `slot` and its arguments reach up to the top. The results
  // replace them, and the top follows. `call` counts against the limit of 200 nested re-entries and
  // cannot be yielded across. `call_yieldable` is for the tree walker, which has its own stacks.
  void call(std::size_t slot, int wanted, std::uint16_t frame_flags = 0);
  void call_yieldable(std::size_t slot, int wanted, std::uint16_t frame_flags = 0);
  // The same as `call`; on a script error it gives false, and throws nothing. The frames are
  // intact.
  bool try_call(std::size_t slot, int wanted, std::uint16_t frame_flags = 0) {
    if (is_nested_too_deeply()) [[unlikely]]
      return refuse_nested_call();
    ++unyieldable_calls;
    if (backend->try_call(*this, slot, wanted, frame_flags) != CallEnd::returned) [[unlikely]]
      return false;
    --unyieldable_calls;
    return true;
  }
  // The same as `call`; on a script error it gives false, with the error value alone in `slot`.
  bool protected_call(std::size_t slot, int wanted, std::uint16_t frame_flags = 0);
  // Applies `__call` until `slot` holds a function. False, with State::error set, if it never does.
  bool resolve_callee(std::size_t slot);

  // Catching errors in C++. Take a checkpoint; after a ScriptError, look at the intact frames, then
  // `recover`, which closes the variables from `slot` up and leaves the error value there. After a
  // Halt or ExitRequest, `abandon`, which runs no script code.
  struct Checkpoint {
    std::size_t slot;
    std::size_t depth;
    int unyieldable_calls;
    bool hook_running;
    bool handling_error;
  };
  Checkpoint checkpoint(std::size_t slot) const {
    return {slot, depth(), unyieldable_calls, hook.running, handling_error};
  }
  void recover(const Checkpoint& checkpoint, std::optional<std::size_t> handler_slot = {},
               bool yieldable = false);
  void abandon(const Checkpoint& checkpoint);
  // Pops frames and restores the counters, and nothing else.
  void unwind(const Checkpoint& checkpoint);
  // Replaces State::error's value with what the message handler in `slot` makes of it.
  void run_message_handler(std::size_t slot);

  // Upvalues and to-be-closed variables.
  Upvalue* capture(Value* variable);
  void close_upvalues(const Value* level) {
    if (open_upvalues != nullptr && open_upvalues->location >= level) close_upvalues_slowly(level);
  }
  // Raises Lua's error unless the value is nil, false, or has `__close`.
  void mark_to_close(std::size_t slot);
  bool has_variable_to_close(std::size_t level) const {
    return to_close_count > 0 && to_close[to_close_count - 1] >= level;
  }
  // Takes the newest variable off the list, and pushes its `__close`, its value and `error`.
  void push_close_call(Value error);
  // Leaves a scope normally: closes upvalues, then calls each `__close`, which may yield.
  void close_scope(std::size_t level);

  // Hooks. Backends test `hooked`, then the event's own switch in `hook`, then call `run_hook` with
  // the top above every live value. It does nothing while a hook is running.
  void set_hook(const Hook& new_hook);
  void run_hook(HookEvent event, int line = -1);
  // For call and return events: `count` values from `first` are being handed over.
  void run_transfer_hook(HookEvent event, const Value* first, int count);

  bool is_yieldable() const { return resumable && unyieldable_calls == 0; }
  int native_depth() const { return outer_depth + unyieldable_calls + continuable_calls; }
  // The C API can give a finished thread a new body, and then it can be resumed again.
  Status visible_status() const {
    const bool has_new_body = status == Status::dead && !failed && depth() == 0 && size() > 1;
    return has_new_body ? Status::suspended : status;
  }
  // Whether one more resume or unyieldable call would be too many.
  bool is_nested_too_deeply() const {
    return native_depth() >= max_native_depth + (handling_error ? handler_native_depth : 0);
  }
  // Gives back memory after a deep recursion. The stacks move.
  void shrink();
  // The same for a coroutine that is waiting or dead, which keeps only what its frames need.
  bool is_idle_and_outsize() const;
  void shrink_to_fit();

  // For the collector. A stack has no write barrier, but only its top frame runs. The second of
  // these flags every few frames, and a new frame in the place of one lacks the flag. So the first
  // can tell how many frames from the bottom, with their slots, are still as they were then.
  std::size_t unchanged_frame_count() const;
  void flag_traced_frames() const;

  void* extra_space = nullptr;  // For a host of the C API. It must be the first member.
  Status status = Status::suspended;
  bool resumable = true;  // All but the main thread.
  bool started = false;
  bool hooked = false;
  bool wrapped = false;         // The current resume came from `coroutine.wrap`.
  bool failed = false;          // Dead from an error, which is in `error` until it is closed.
  bool handling_error = false;  // A message handler is running, with some extra depth.
  DiagnosticKind error_kind = DiagnosticKind::runtime;  // Of `error`.
  // Calls in progress from C++ or C: those that a yield cannot cross, and those that it can.
  int unyieldable_calls = 0;
  int continuable_calls = 0;
  int outer_depth = 0;     // Resumes and such calls in the threads that are waiting on this one.
  int transfer_count = 0;  // How many values it last yielded or returned to C++.

  Value* top = nullptr;
  Value* stack_limit = nullptr;
  Frame* frame = nullptr;
  Frame* last_frame = nullptr;
  State& state;
  Upvalue* open_upvalues = nullptr;
  Value* stack = nullptr;
  Frame* frames = nullptr;
  std::uint32_t* to_close = nullptr;  // Slots, lowest first.
  std::uint32_t stack_capacity = 0;
  std::uint32_t frame_capacity = 0;
  std::uint32_t to_close_count = 0;
  std::uint32_t to_close_capacity = 0;

  Thread* resumer = nullptr;
  Backend* backend = nullptr;         // Runs this thread; a coroutine gets it at its first resume.
  Resource* backend_data = nullptr;   // Kept alive with the thread, and dropped when it is closed.
  Resource* continuations = nullptr;  // Null until a C function needs one; see c_function.h.
  Value error;
  Hook hook;

  void grow_stack(std::size_t count);
  void grow_frames();
  // The depth budget must allow that many more.
  void reserve_frames(std::size_t count);
  void update_depth_limit();

private:
  std::size_t last_flagged_frame() const;
  bool refuse_nested_call();
  void push_slowly(Value value);
  void move_stack(std::size_t capacity);
  void move_frames(std::size_t capacity);
  void close_upvalues_slowly(const Value* level);
};

Thread* new_thread(State& state);

}  // namespace ember

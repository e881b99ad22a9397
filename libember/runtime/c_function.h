// Running functions written for Lua's C API. The API itself is in capi/.
//
// Such a function is a Native like any other, but it cannot return an Outcome. To raise an error or
// to yield, it escapes: control goes straight to the landing that was set up just before it was
// called, which returns the Outcome for it. After a yield the C function is gone, so its frame goes
// on in a continuation: another C function that it named.
#pragma once

#include <cassert>
#include <csetjmp>
#include <optional>
#include <vector>

#include "runtime/heap/poison.h"
#include "runtime/native.h"

namespace ember {

// A lua_State* points into its Thread, just past the extra space.
inline constexpr std::ptrdiff_t lua_state_offset = 2 * sizeof(void*);
inline lua_State* lua_state_of(Thread& thread) {
  char* address = reinterpret_cast<char*>(&thread) + lua_state_offset;
  assert(address == reinterpret_cast<char*>(&thread.extra_space + 1));
  return reinterpret_cast<lua_State*>(address);
}
inline Thread& thread_of(lua_State* handle) {
  return *reinterpret_cast<Thread*>(reinterpret_cast<char*>(handle) - lua_state_offset);
}

// A C function with no upvalues is a value with no identity of its own, so each has one Native.
Native* light_c_function(State& state, CFunction function);
inline Value c_function_key(CFunction function) {
  return Value::light_userdata(reinterpret_cast<std::uintptr_t>(function));
}
// Null if it has not been made yet.
inline Native* find_light_c_function(const State& state, CFunction function) {
  if (state.c_functions == nullptr || !state.c_functions->is_dictionary()) return nullptr;
  const Entry* entry = state.c_functions->dictionary->find_by_payload(c_function_key(function));
  return entry != nullptr ? entry->value.as_native() : nullptr;
}
// Makes `native` the one that stands for the function.
void set_light_c_function(State& state, CFunction function, Native* native);
// Its upvalues are its values, and start out nil.
Native* new_c_closure(State& state, CFunction function, int upvalue_count);

// The compiler's own pair saves three words, where the C library's saves every register. But
// AddressSanitizer follows only the library's.
#if defined(__x86_64__) && !defined(EMBER_ADDRESS_SANITIZER)
using JumpBuffer = void* [5];
#define EMBER_SET_JUMP(buffer) __builtin_setjmp(buffer)
#define EMBER_LONG_JUMP(buffer) __builtin_longjmp(buffer, 1)
#else
using JumpBuffer = std::jmp_buf;
#define EMBER_SET_JUMP(buffer) _setjmp(buffer)
#define EMBER_LONG_JUMP(buffer) _longjmp(buffer, 1)
#endif

// Where running C code escapes to. State::landing is the innermost.
struct Landing {
  Thread* thread;
  Landing* outer;
  int unyieldable_calls;  // The thread's count when the C code was called.
  Outcome outcome;        // Set by `escape`.
  JumpBuffer registers;
};
// What `escape` throws in place of jumping, if State::escapes_by_exception.
struct Escape {};

// Leaves the running C code. If State::escaping_exception is set, its landing throws that.
[[noreturn]] void escape(State& state, Outcome outcome);

// The two rare ends of `run_c_code`. The second is called in a `catch`.
Outcome finish_escape(Landing& landing);
void translate_c_exception(Landing& landing);

// Runs C code, which gives a number of results, on the current thread.
template <typename Body>
[[gnu::noinline]] Outcome run_c_code(Thread& thread, Body body) {
  Landing landing;
  landing.thread = &thread;
  landing.outer = std::exchange(thread.state.landing, &landing);
  landing.unyieldable_calls = thread.unyieldable_calls;
  if (EMBER_SET_JUMP(landing.registers) == 0) [[likely]] {
    try {
      const int count = body(thread);
      landing.thread->state.landing = landing.outer;
      return Outcome::values(count);
    } catch (const Escape&) {  // NOLINT(bugprone-empty-catch): it ends as a jump does.
    } catch (...) {
      translate_c_exception(landing);
    }
  }
  return finish_escape(landing);
}

// The C API's numbers for how a call ended.
enum class CallStatus : std::uint8_t {
  ok,
  yielded,
  runtime_error,
  syntax_error,
  memory_error,
  handler_error,
};
CallStatus status_of(const PendingError& error);

using ContinuationFunction = int (*)(lua_State*, int status, std::intptr_t context);

// How a C function's frame goes on after a yield, or after a call that one interrupted.
struct Continuation {
  ContinuationFunction function;
  std::intptr_t context;
  std::size_t slot = 0;  // Of the function that it called, and so of the results or the error.
  int wanted = all_results;
  std::optional<std::size_t> handler_slot{};
  CallStatus status = CallStatus::yielded;
  std::size_t depth = 0;  // Of the frame.
};

// One for each depth at which a frame of the thread has waited. Frame::has_continuation tells
// whether that one is still in force.
class Continuations final : public Resource {
public:
  std::vector<Continuation> by_depth;  // Shallowest first.
};

// Gives the frame at `depth` a continuation, or finds the one that it has. Setting may collect.
void set_continuation(Thread& thread, std::size_t depth, Continuation continuation);
Continuation& continuation_at(const Thread& thread, std::size_t depth);
// Calls the running frame's continuation.
Outcome continue_c_function(Thread& thread);

// A call from the running C function of a yieldable thread, as `continuation` describes it. Gives
// nothing if it just returned. Otherwise the C function must escape with the outcome.
std::optional<Outcome> call_with_continuation(Thread& thread, const Continuation& continuation,
                                              bool is_protected);

// A backend gives only so many results by itself. Ask it for `results_to_ask_for`, and afterwards
// `adjust_results` to the number wanted.
inline int results_to_ask_for(Thread& thread, int wanted) {
  if (wanted <= Thread::spare_slots) [[likely]]
    return wanted;
  thread.reserve(wanted);
  return all_results;
}
inline void adjust_results(Thread& thread, std::size_t slot, int wanted) {
  if (wanted == all_results) return;
  while (thread.size() < slot + wanted) thread.push({});
  thread.set_size(slot + wanted);
}

}  // namespace ember

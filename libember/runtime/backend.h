// What the runtime needs from the layers above it. It names no backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/value.h"

namespace ember {

class Marker;
struct Frame;
struct Outcome;

// How many slots and frames a thread's stacks must have, from the bottom.
struct StackSizes {
  std::size_t slots;
  std::size_t frames;
};

// How a coroutine gave control back. Its `count` values are on top of its stack; after a failure
// there are none, its frames are intact, and the error is in State::error.
struct Transfer {
  enum class Kind : std::uint8_t { yielded, returned, failed };
  Kind kind;
  int count;
};

// How Backend::try_call ended.
enum class CallEnd : std::uint8_t {
  returned,
  failed,  // The frames are intact, and the error is in State::error.
  // These two come only within Thread::continuable_calls.
  returned_after_yield,
  suspended,  // The callee is yielding. When it returns, the caller's continuation will run.
};

class Backend {
public:
  virtual ~Backend() = default;

  // Runs the closure in stack slot `slot`, whose arguments reach up to the top. The results start
  // at `slot`, and the top follows them. A script error leaves as a ScriptError, frames intact.
  // A closure that this backend cannot run goes on to its code's own backend.
  virtual void call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) = 0;
  // The same for a native function. A backend with small C++ stacks finds it a larger one.
  virtual void call_native(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags);
  // The same for any value, but a script error is not thrown.
  virtual CallEnd try_call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags);
  // Calls the continuation of the running frame, on such a stack as `call_native` would use.
  virtual Outcome continue_native(Thread& thread);
  // Continues a coroutine, already made current, with `count` values on top of its stack. If it
  // has not `started`, its body is just below them.
  virtual Transfer resume(Thread& coroutine, int count) = 0;
  // Suspends a coroutine from inside a C++ call, handing over its top `count` values. Returns how
  // many values the next resume put on top.
  virtual int yield(Thread& coroutine, int count) = 0;
  // The thread's hook was set or cleared, or the debug library changed one of its variables.
  virtual void debugger_intervened(Thread& /*thread*/) {}
  // Marks whatever a thread's frames keep alive besides its stack.
  virtual void trace_frames(std::span<const Frame> /*frames*/, Marker& /*marker*/) {}
  // What a waiting thread's frames will use without checking, if the backend can tell.
  virtual std::optional<StackSizes> sizes_relied_on(const Thread& /*thread*/) const { return {}; }

  bool runs_bytecode = false;
};

// For a host of the C API, which has its own say in memory in place of a budget.
class MemoryPolicy {
public:
  virtual ~MemoryPolicy() = default;

  // Whether the heap may hold this many bytes more than it has in use.
  virtual bool admits(std::size_t bytes) = 0;
  // Raises the error for memory that cannot be had.
  [[noreturn]] virtual void refuse() = 0;
};

class Loader {
public:
  virtual ~Loader() = default;

  // Compiles source, or reads a binary chunk (one that begins with byte 27), and pushes a closure
  // whose upvalues are fresh and nil. Throws DiagnosticError for a bad chunk. A file may begin with
  // a byte order mark or a `#` line.
  virtual Closure* load(Thread& thread, std::string_view chunk, std::string_view chunk_name,
                        bool from_file) = 0;
};

}  // namespace ember
